"""Previews, and tables of videos."""

from dataclasses import replace

import av
import numpy as np

from tests.clips import random_clip, random_pixels
from tests.video.films import read
from vidlens.video.source import Span
from vidlens.video.tables import read_videos, write_videos
from vidlens.video.write import encode_video


def test_a_preview_of_odd_size_is_one_that_browsers_play(tmp_path):
    pixels = random_pixels(0, 8, 63)
    (path := tmp_path / "a.mp4").write_bytes(encode_video(pixels, 8, preview=True))
    with av.open(path) as file:
        assert file.streams.video[0].codec_context.pix_fmt == "yuv420p"
    assert np.median(np.abs(read(path).pixels[:, :63, :63] - pixels.astype(int))) <= 6


def test_a_table_keeps_spans(tmp_path):
    whole = random_clip(tmp_path / "a.mkv", 0)
    for videos in ([whole], [whole, replace(whole, name="part", span=Span(9, 2, 5))]):
        write_videos(tmp_path / "videos.parquet", videos)
        assert read_videos(tmp_path / "videos.parquet") == (videos, {})
