"""A whole feature block in one file: how long a video lasts."""

import numpy as np

from vidlens.video.decode import duration_seconds


def measure(video):
    return np.array([duration_seconds(video)])
