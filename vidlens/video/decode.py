"""Cutting frames from views."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby

import av
import numpy as np

from vidlens.compute.processes import offload
from vidlens.errors import UnreadableVideo
from vidlens.video.arrays import ArrayReader
from vidlens.video.film import FilmReader
from vidlens.video.images import ImageReader, is_picture
from vidlens.video.sizing import Square, Within, crop
from vidlens.video.source import Sample, Video

__all__ = ["Frames", "Square", "Within", "duration_seconds", "read_frames", "read_samples"]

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
    An augmented view needs a Square.
    Unless `exact`, a span may give a frame that is cheaper to decode: see `Keyframes.cheapest`.
    """
    sample = Sample(video, count, tuple(range(count) if positions is None else positions))
    return read_samples([sample], sizing, exact)[0]


def read_samples(
    samples: Sequence[Sample], sizing: Square | Within | None, exact: bool = True
) -> list[Frames]:
    """The frames of each. Neighbours that show one box of one video are decoded in one pass."""

    def one_pass(sample: Sample) -> tuple[Video, int, Square | Within | None]:
        video = sample.video
        clean = Video("", video.path, video.digest, box=video.box)
        return clean, sample.parts, _before_augmenting(video, sizing)

    read = []
    for (clean, count, decoded_size), neighbours in groupby(samples, one_pass):
        group = list(neighbours)
        positions = sorted({int(position) for sample in group for position in sample.positions})
        if not positions or positions[0] < 0 or positions[-1] >= count:
            raise ValueError(f"positions must be one or more of 0 to {count - 1}, not {positions}")
        frames = offload(_read_frames, clean, count, positions, decoded_size, exact)
        for augmentation, alike in groupby(group, lambda sample: sample.video.augmentation):
            rows = [np.searchsorted(positions, sample.positions) for sample in alike]
            pixels = frames.pixels[np.concatenate(rows)]
            if augmentation and isinstance(sizing, Square):
                from vidlens.video.augment import augment  # imports torch

                pixels = augment(pixels, augmentation, clean.content, sizing)
            parts = zip(np.split(pixels, np.cumsum([*map(len, rows)])[:-1]), rows, strict=True)
            read += [replace(frames, pixels=part, seconds=frames.seconds[row]) for part, row in parts]
    return read


def _before_augmenting(video: Video, sizing: Square | Within | None) -> Square | Within | None:
    """A random crop is taken from a larger frame."""
    kinds = video.augmentation.kinds if video.augmentation else ()
    if "augmix" in kinds and isinstance(sizing, Square):
        return Square(2 * sizing.side, sizing.short_side and 2 * sizing.short_side)
    return None if "crop" in kinds else sizing


def _read_frames(
    video: Video, count: int, ascending: Sequence[int], sizing: Square | Within | None, exact: bool
) -> Frames:
    with _opened(video) as reader:
        sampled = reader.sample(count, ascending, None if video.box else sizing, exact)
        if video.box:  # at the file's own resolution
            sampled = ((crop(pixels, video.box, sizing), seconds) for pixels, seconds in sampled)
        pixels, seconds = zip(*sampled, strict=True)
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
