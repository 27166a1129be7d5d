"""Short, small copies of clips and moments, which live inside the page."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from vidlens.params.compute import ComputeParams
from vidlens.report.pictures import address, is_present, jpeg
from vidlens.store.cache import Arrays, as_array
from vidlens.video import decode
from vidlens.video.cached import map_views
from vidlens.video.source import Video
from vidlens.video.write import encode_video

FPS = 10
SIDE = 384
EXCERPTS, EXCERPT_FRAMES = 3, 20  # of anything longer, since sped-up motion misleads and decoding is slow


class Stretch(NamedTuple):
    video: Video
    seconds: tuple[float, float] | None = None  # start and end; None for all of it


def choose_frames(first: int, end: int) -> np.ndarray:
    """All from `first` up to `end`, or an excerpt from the middle of each equal part."""
    if end - first <= EXCERPTS * EXCERPT_FRAMES:
        return np.arange(first, end)
    middles = first + (np.arange(EXCERPTS) + 0.5) * (end - first) / EXCERPTS
    return (np.round(middles - EXCERPT_FRAMES / 2).astype(int)[:, None] + np.arange(EXCERPT_FRAMES)).ravel()


def _preview(video: Video, seconds: tuple[float, float] | None) -> Arrays:
    """H.264 in 4:2:0, which is what Chromium, Firefox and Safari all play."""
    duration = decode.duration_seconds(video)
    count = max(1, round(duration * FPS))
    first, end = (round(time / duration * count) for time in seconds or (0, duration))
    first = min(first, count - 1)
    positions = choose_frames(first, min(max(end, first + 1), count))
    pixels = decode.read_frames(video, count, positions.tolist(), decode.Within(SIDE)).pixels
    return {
        "mp4": as_array(encode_video(pixels, FPS, preview=True)),
        "poster": as_array(jpeg(pixels[len(pixels) // 2])),
        "starts": positions[::EXCERPT_FRAMES] * duration / count,
    }


def previews(stretches: Mapping[int, Stretch]) -> dict[int, dict[str, Any]]:
    """For those that can still be read; the page does without the others."""
    names = {
        number: video.name + (" from {:g} to {:g} s".format(*seconds) if seconds else "")
        for number, (video, seconds) in stretches.items()
        if is_present(video)
    }
    wanted = {name: stretches[number] for number, name in names.items()}
    done = map_views("previews", _preview, wanted, ComputeParams())
    return {
        number: {
            "mp4": address(item["mp4"].tobytes(), "video/mp4"),
            "poster": address(item["poster"].tobytes(), "image/jpeg"),
            "starts": item["starts"].round(2).tolist(),
            "excerpt": EXCERPT_FRAMES / FPS,
        }
        for number, name in names.items()
        if (item := done.get(name))
    }
