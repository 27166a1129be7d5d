"""The cheapest frame that serves for a span of a video. The choice depends on the file alone."""

import bisect
import math
from collections.abc import Iterator

import av

from vidlens.video.container import Container
from vidlens.video.tracks import IndexedTrack, Track, earlier

SMALL_PIXELS = 1050 * 576  # up to widescreen PAL, no frame costs much
# From the middle of a span: half the usual interval between keyframes, in x264 and in MPEG-2 and MPEG-4.
LARGE_REACH_SECONDS, SMALL_REACH_SECONDS = 5, 0.25


class Keyframes:
    """Close it after use."""

    def __init__(self, track: Track) -> None:
        self.track = track
        self.scout: Container | None = None  # a second handle, so that decoding is not disturbed
        self.packets: Iterator[av.Packet] = iter(())
        self.times: list[int] = []  # of all the keyframes from `known_from` to `known_to`
        self.known_from = self.known_to = track.end

    def close(self) -> None:
        if self.scout:
            self.scout.close()

    def cheapest(self, start: int, middle: int, end: int) -> int:
        """The keyframe nearest the middle of the span.

        Without one in reach, a small video gives the middle, and a large one the first frame, which is the
        nearest after a keyframe.
        """
        track = self.track
        is_large = math.prod(track.container.size) > SMALL_PIXELS
        reach = int((LARGE_REACH_SECONDS if is_large else SMALL_REACH_SECONDS) / track.container.tick)
        start, end = max(start, middle - reach), min(end, middle + reach + 1)
        if is_large and isinstance(track, IndexedTrack):
            times = self._scout(track, start, end)
        else:
            times = track.keyframes(start, end)
        otherwise = min(start + track.step - 1, middle) if is_large else middle
        return min(times, key=lambda time: abs(time - middle), default=otherwise)

    def _scout(self, track: IndexedTrack, start: int, end: int) -> list[int]:
        """From the packets: an index may list only some keyframes, or give their times of decoding."""
        if start < self.known_from or track.has_keyframe(self.known_to, start):
            self._seek(track, start)
        while self.known_to < end:
            self._read(track)
        return self.times[bisect.bisect_left(self.times, start) : bisect.bisect_left(self.times, end)]

    def _seek(self, track: IndexedTrack, start: int) -> None:
        # These formats' headers say enough, and opening would otherwise cost a whole frame.
        self.scout = self.scout or Container(
            track.container.path, track.container.format not in ("mov", "matroska")
        )
        for time in earlier(start - track.delay, track.start - track.delay, track.step):
            self.packets, self.times, self.known_from = self.scout.seek(time), [], start
            if self._read(track) <= start:
                return

    def _read(self, track: IndexedTrack) -> int:
        """Note one more packet, and give its time."""
        if (packet := next(self.packets, None)) is None:
            self.known_to = track.end
            return track.end
        if (stamp := getattr(packet, track.clock)) is None:
            return track.end
        time = stamp + track.delay
        if packet.is_keyframe and not packet.is_discard:
            bisect.insort(self.times, time)
        self.known_to = time  # a keyframe is shown after all that is stored before it
        return time
