"""A film's packets by time: through the file's index if it has one, and otherwise through a timetable.

All times are ticks of the stream's time base. The header's duration is never trusted.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, dropwhile, islice

import av

from vidlens.video.container import INDEXED, REORDER, Clock, Container
from vidlens.video.source import Video
from vidlens.video.timetable import Key, checksum, timetable

FAR_SECONDS = 10  # where no index lists the keyframes, a gap this long is taken to hold one


def open_track(container: Container, video: Video) -> "Track":
    if container.format in INDEXED:
        track = IndexedTrack(container)
        if track.end > track.start:
            return track
    return ScannedTrack(container, video)


def earlier(time: int, start: int, step: int) -> Iterator[int]:
    """`time`, then ever earlier times down to `start`: where to try a seek."""
    back = 0
    while time - back > start:
        yield time - back
        back = 2 * back or 4 * step
    yield start


def _from_keyframe(packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
    return dropwhile(lambda packet: not packet.is_keyframe, packets)


class IndexedTrack:
    """Measured from the first and last packets of a newly opened file."""

    def __init__(self, container: Container) -> None:
        self.container, self.clock, self.step = container, INDEXED[container.format], container.step
        # Any other index grows as the file is read.
        self.lists_every_frame = 0 < container.stream.frames <= len(container.stream.index_entries)
        self.start, lag = self._first_shown() if self.clock == "pts" else self._first_decoded()
        self.delay = 0 if self.clock == "pts" else lag  # from a packet's stamp until its frame is shown
        self.index_delay = 0 if container.format == "matroska" else lag  # or from its entry in the index
        self.end = self._end()

    def from_start(self) -> Iterator[av.Packet]:
        self.container.reopen()
        return self.container.packets()

    def from_keyframe(self, time: int) -> Iterator[av.Packet]:
        """From a keyframe near `time`, usually the last one before it; none if seeking fails."""
        return _from_keyframe(self.container.seek(time))

    def has_keyframe(self, after: int, until: int) -> bool:
        """A guess, which decides only whether to seek."""
        index = self.container.stream.index_entries
        after, until = after - self.index_delay, until - self.index_delay
        # Matroska's index lists only keyframes, up to the last, which `_end` has read.
        if len(index) and (self.container.format == "matroska" or index[len(index) - 1].timestamp >= until):
            entry = index.search_timestamp(until)
            return entry >= 0 and index[entry].timestamp > after
        return (until - after) * self.container.tick > FAR_SECONDS

    def keyframes(self, start: int, end: int) -> list[int]:
        """Their times, to within a frame or two, if the index lists every frame. Otherwise none."""
        index, times = self.container.stream.index_entries, list[int]()
        while self.lists_every_frame:
            entry = index.search_timestamp(start - self.index_delay, backward=False)
            if entry < 0 or not start <= (time := index[entry].timestamp + self.index_delay) < end:
                break
            times.append(time)
            start = time + 1
        return times

    def starts_group(self, packet: av.Packet) -> bool:
        """Whether it is a keyframe. A damaged packet loses its flag, but the index still lists it."""
        index = self.container.stream.index_entries
        entry = -1 if packet.pts is None else index.search_timestamp(packet.pts)
        return packet.is_keyframe or (entry >= 0 and index[entry].timestamp in (packet.dts, packet.pts))

    def _first_shown(self) -> tuple[int, int]:
        """The first frame's time, and how long before its showing a keyframe is decoded."""
        packets = _from_keyframe(self.container.packets())
        key = next(packets, None)
        if key is None or key.pts is None:
            return 0, 0
        lag = 0 if key.dts is None else key.pts - key.dts
        if not key.is_discard:
            return key.pts, lag
        # An edit list hides the first frames of a file that was trimmed without re-encoding.
        shown = (packet.pts for packet in packets if not packet.is_discard and packet.pts is not None)
        return min(islice(shown, REORDER), default=0), lag

    def _first_decoded(self) -> tuple[int, int]:
        """The first frame's time, and the decoder's delay.

        This also shows the decoder the first packet, where DivX and Xvid say how all the others are decoded.
        """
        first = None
        for packet in self.container.packets():
            if first is None and packet.is_keyframe:
                first = packet.dts
            with suppress(av.FFmpegError):
                for frame in self.container.decoder.decode(packet):
                    return frame.dts or 0, 0 if first is None else (frame.dts or 0) - first
        return first or 0, 0

    def _end(self) -> int:
        """The start, if no seek finds a frame, or if another recording follows the one that is indexed."""
        tick, first = self.container.tick, self.start - self.delay
        promised = self.container.stream.duration or int(
            (self.container.file.duration or 0) / av.time_base / tick
        )
        for time in earlier(self.start + (promised or int(86400 / tick)), first, self.step):
            frames = [
                (stamp, packet.duration or self.step, packet.is_keyframe)
                for packet in self.from_keyframe(time)
                if not (packet.is_discard or packet.is_corrupt)
                and (stamp := getattr(packet, self.clock)) is not None
            ]
            key_times = [stamp for stamp, _, is_keyframe in frames if is_keyframe]
            if key_times != sorted(key_times):
                break
            # Only the last frame's length counts: at a variable rate, MP4 gives a reordered frame another's.
            last_time, last_duration, _ = max(frames, default=(first, 0, False))
            if (end := last_time + last_duration + self.delay) > self.start:
                return end
        return self.start


class ScannedTrack:
    """Its packets carry the timetable's times instead of the file's."""

    def __init__(self, container: Container, video: Video) -> None:
        self.container, self.table = container, timetable(video)
        self.clock: Clock = "pts" if self.table.are_pts else "dts"
        self.first_packet, self.start, self.end, self.step = self.table.bounds.tolist()

    def from_start(self) -> Iterator[av.Packet]:
        return self._counting_to(self.first_packet)

    def from_keyframe(self, time: int) -> Iterator[av.Packet]:
        """From the last keyframe shown by `time`; none if there is no such frame."""
        if not (passed := self.table.key_times.searchsorted(time, "right")):
            return iter(())
        key = Key(*self.table.keys[passed - 1].tolist())
        for offset, in_bytes in ((key.position, True), (key.stamp, False)):  # formats allow one or the other
            packets = self.container.seek(offset, in_bytes=in_bytes)
            for packet in packets:
                if (packet.pos or 0) > key.position:
                    break
                if packet.pos in (None, key.position) and checksum(packet) == key.checksum:
                    return self._restamped(chain([packet], packets), key.packet)
        return self._counting_to(key.packet)

    def has_keyframe(self, after: int, until: int) -> bool:
        return bool(self.keyframes(after + 1, until + 1))

    def keyframes(self, start: int, end: int) -> list[int]:
        times = self.table.key_times
        return times[times.searchsorted(start) : times.searchsorted(end)].tolist()

    def starts_group(self, packet: av.Packet) -> bool:
        return packet.is_keyframe

    def _counting_to(self, number: int) -> Iterator[av.Packet]:
        self.container.reopen()
        return self._restamped(islice(self.container.packets(), number, None), number)

    def _restamped(self, packets: Iterator[av.Packet], first: int) -> Iterator[av.Packet]:
        for number, packet in zip(range(first, len(self.table.stamps)), packets, strict=False):
            stamp, packet.duration = int(self.table.stamps[number]), self.step
            packet.pts, packet.dts = (stamp, None) if self.clock == "pts" else (None, stamp)
            yield packet


Track = IndexedTrack | ScannedTrack
