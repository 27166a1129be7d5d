"""The short windows of a long video that teach a model, and from which it makes a timeline."""

import numpy as np

from vidlens.features.footage import Footage
from vidlens.video.source import Video


def cut_windows(footage: Footage, length: int) -> tuple[list[Video], np.ndarray]:
    """Windows of `length` seconds, and (windows + 1,) the second from which each stands for the video.

    All the windows in which nothing changes between two changes are one: the middle of that stillness.
    """
    count, step = len(footage), -(-length // 3)
    middles = np.minimum(np.arange(count) // step * step + (step - 1) // 2, count - 1)
    starts = np.maximum(middles - (length - 1) // 2, 0)
    ends = np.minimum(middles + length // 2 + 1, count)
    frames = footage.rows[starts]
    still_from, still_until = (np.searchsorted(footage.rows, frames, side) for side in ("left", "right"))
    is_still = ends <= still_until
    middle = np.maximum((still_from + still_until - length) // 2, still_from)
    starts = np.where(is_still, middle, starts)
    ends = np.where(is_still, np.minimum(middle + length, still_until), ends)
    firsts = np.flatnonzero(np.diff(starts, prepend=-1) | np.diff(ends, prepend=-1))
    return [footage.part(starts[first], ends[first]) for first in firsts], np.append(firsts, count)
