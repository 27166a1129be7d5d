"""Sampling frames evenly in time."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import av
import numpy as np

from vidlens.compute.processes import offload
from vidlens.errors import UnreadableVideo
from vidlens.video.arrays import ArrayReader
from vidlens.video.film import FilmReader
from vidlens.video.images import ImageReader, is_picture
from vidlens.video.sizing import Square, Within
from vidlens.video.source import Video

__all__ = ["Frames", "Square", "Within", "duration_seconds", "read_frames"]

Reader = ArrayReader | FilmReader | ImageReader


@dataclass(frozen=True)
class Frames:
    pixels: np.ndarray  # (time, height, width, 3) uint8 RGB, upright, with square pixels
    seconds: np.ndarray  # (time,) from the start of the video
    duration_seconds: float


def read_frames(
    video: Video,
    count: int,
    positions: Sequence[int] | None = None,
    sizing: Square | Within | None = None,
    *,
    exact: bool = True,
) -> Frames:
    """Cut the video into `count` equal spans of time, and take the frame shown in the middle of each.

    `positions` keeps only those spans, in the order given. Without `sizing`, frames keep their size.
    Unless `exact`, a span may give a frame that is cheaper to decode: see `Keyframes.cheapest`.
    """
    positions = range(count) if positions is None else [int(position) for position in positions]
    if not positions or min(positions) < 0 or max(positions) >= count:
        raise ValueError(f"positions must be one or more of 0 to {count - 1}, not {positions}")
    return offload(_read_frames, video, count, positions, sizing, exact)


def _read_frames(
    video: Video, count: int, positions: Sequence[int], sizing: Square | Within | None, exact: bool
) -> Frames:
    ascending = sorted(set(positions))
    with _opened(video) as reader:
        sampled = dict(zip(ascending, reader.sample(count, ascending, sizing, exact), strict=True))
    pixels, seconds = zip(*(sampled[position] for position in positions), strict=True)
    return Frames(np.array(pixels, order="C"), np.array(seconds), reader.duration_seconds)


def duration_seconds(video: Video) -> float:
    """From the first frame to the end of the last, whatever the header says."""
    with _opened(video) as reader:
        return reader.duration_seconds


class _Kept(threading.local):
    """The last long video that this thread read. It stays open, so reading it in pieces costs one pass."""

    key: object = None
    reader: Reader | None = None


_kept = _Kept()


@contextmanager
def _opened(video: Video) -> Iterator[Reader]:
    key = os.getpid(), video.path.absolute(), video.digest  # a forked process must not share a position
    reader, _kept.reader = _kept.reader, None
    if reader and _kept.key != key:
        reader.close()
        reader = None
    was_kept = reader is not None
    try:
        with _reasons(video):
            reader = reader or _open(video)
            yield reader
            is_checked = was_kept and isinstance(reader, ImageReader) and reader.is_untouched()
        if not is_checked:
            video.check_unchanged()
        if reader.is_long:
            _kept.key, _kept.reader = key, reader
    finally:
        if reader and reader is not _kept.reader:
            reader.close()


def _open(video: Video) -> Reader:
    if video.path.suffix.lower() == ".npy" and not video.path.is_dir():
        return ArrayReader(video.path)
    return ImageReader(video.path) if video.path.is_dir() or is_picture(video.path) else FilmReader(video)


@contextmanager
def _reasons(video: Video) -> Iterator[None]:
    """Whatever goes wrong with one file skips only that file."""
    try:
        yield
    except UnreadableVideo:
        video.check_unchanged()  # a recording often lacks its index until it ends
        raise
    except av.FFmpegError as error:  # on damage, it may well say "Operation not permitted"
        raise UnreadableVideo(f"it may be damaged: FFmpeg cannot read it ({error.strerror})") from None
    except OSError as error:
        raise UnreadableVideo(f"it cannot be read ({error.strerror})") from None
