"""Video files as sampled frames."""

import functools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from vidlens.video.container import Container
from vidlens.video.keyframes import Keyframes
from vidlens.video.levels import LEVEL_FRAMES, Levels
from vidlens.video.picture import Painter
from vidlens.video.seek import Playhead
from vidlens.video.sizing import Square, Within
from vidlens.video.source import Video
from vidlens.video.tracks import open_track

MILLISECOND = Fraction(1, 1000)
LONG_FRAMES = 1000  # a longer video is often read in pieces, so its reader is kept for the next one


class FilmReader:
    """Close it after use."""

    def __init__(self, video: Video) -> None:
        self.container = Container(video.path)
        try:
            self.track = track = open_track(self.container, video)
        except BaseException:
            self.container.close()
            raise
        self.playhead, self.keyframes = Playhead(track), Keyframes(track)
        self.duration_seconds = float((track.end - track.start) * self.container.tick)
        self.is_long = track.end - track.start > LONG_FRAMES * track.step or self.duration_seconds > 60

    def close(self) -> None:
        self.container.close()
        self.keyframes.close()

    def sample(
        self, count: int, positions: Sequence[int], sizing: Square | Within | None, exact: bool
    ) -> Iterator[tuple[np.ndarray, float]]:
        """The pixels and the time of each of the ascending `positions`."""
        targets = [self._target(count, position, exact) for position in positions]
        levels, paint, painted = self._levels, None, None
        for time, frame in self.playhead.frames(targets, more_to_come=self.is_long):
            paint = paint or Painter(frame, self.container.size, sizing, levels)
            if frame is not painted:
                painted, pixels = frame, paint(frame)
            yield pixels, float(max(0, time - self.track.start) * self.container.tick)

    def _target(self, count: int, position: int, exact: bool) -> int:
        start, length = self.track.start, self.track.end - self.track.start
        # Matroska rounds times to milliseconds, which must not put a middle just before its frame.
        slack = min(8 * count, length) if self.container.tick == MILLISECOND else 0  # 2 ms, or a quarter span
        middle = start + (length * (4 * position + 2) + slack) // (4 * count)
        if exact:
            return middle
        first, last = (start + math.ceil(Fraction(length * edge, count)) for edge in (position, position + 1))
        return self.keyframes.cheapest(first, middle, last)

    @functools.cached_property
    def _levels(self) -> Levels | None:
        """For 16-bit grey, in which thermal and scientific cameras store fewer bits."""
        if not (self.container.decoder.pix_fmt or "").startswith("gray16"):
            return None
        targets = [self._target(LEVEL_FRAMES, position, True) for position in range(LEVEL_FRAMES)]
        return Levels.of(frame.to_ndarray(format="gray16le") for _, frame in self.playhead.frames(targets))
