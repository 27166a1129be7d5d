"""A view: a video, a span of its time and a box of its picture. decode.py cuts it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from vidlens.errors import UnreadableVideo
from vidlens.store.digest import digest


class Span(NamedTuple):
    """A stretch of a video that is cut into `parts` equal parts of time."""

    parts: int
    start: int
    end: int  # the first part after it


class Box(NamedTuple):
    """In pixels of the picture as it is shown. What lies outside the picture is left out."""

    left: int
    top: int
    right: int
    bottom: int


class Augmentation(NamedTuple):
    """Random changes, the same for every frame. The number and the video's content decide them."""

    kinds: tuple[str, ...]  # see augment.py
    number: int


@dataclass(frozen=True, slots=True)
class Video:
    """Of a video file or a folder of frames. A clip, a window, a crop and an augmented copy are all views."""

    name: str  # what results call it; unique in a run, and never shown to a model
    path: Path
    digest: str  # stands for the file in cache keys and seeds
    span: Span | None = None
    box: Box | None = None
    augmentation: Augmentation | None = None

    @property
    def picture_key(self) -> tuple[object, ...]:
        """For the cache: all that decides its frame at any time."""
        return self.digest, self.box, self.augmentation

    @property
    def key(self) -> tuple[object, ...]:
        """The same with its span."""
        return *self.picture_key, self.span

    @property
    def content(self) -> str:
        """Equal for copies of one video, whatever their names and times."""
        return self.digest.partition("-")[0]

    @property
    def identity(self) -> str:
        """Equal for copies of one span and box of one video."""
        span = "@{}:{}-{}".format(*self.span) if self.span else ""
        return self.content + span + ("#{},{},{},{}".format(*self.box) if self.box else "")

    def augmented(self, kinds: tuple[str, ...], number: int) -> "Video":
        """Number 0 is the clean view."""
        return replace(self, augmentation=Augmentation(kinds, number)) if number else self

    def is_unchanged(self) -> bool:
        try:
            return digest(self.path).startswith(self.content)
        except FileNotFoundError:
            return False

    def check_unchanged(self) -> None:
        """Call after reading, so that no result is cached under the digest of other content."""
        if not self.is_unchanged():
            raise UnreadableVideo("it changed while vidlens was running, so it may still be being recorded")


class Sample(NamedTuple):
    """Some frames of a view."""

    video: Video
    parts: int  # the whole video is cut into this many equal parts of time
    positions: tuple[int, ...]  # and a frame is taken from each of these

    @classmethod
    def even(cls, video: Video, frames: int, finer: int = 1) -> "Sample":
        """Evenly over the view. The parts of its span are each cut into `finer`."""
        parts, start, end = (finer * value for value in video.span) if video.span else (frames, 0, frames)
        positions = (start + (2 * slot + 1) * (end - start) // (2 * frames) for slot in range(frames))
        return cls(video, parts, tuple(positions))

    def frames(self, slots: Iterable[int]) -> list["Sample"]:
        """Some of its frames, each by itself."""
        return [Sample(self.video, self.parts, (self.positions[slot],)) for slot in slots]
