"""The time of every packet and the place of every keyframe, from one pass over a file that has no index."""

import functools
import zlib
from array import array
from contextlib import closing, suppress
from math import nan
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from vidlens.errors import UnreadableVideo
from vidlens.store.cache import ItemCache
from vidlens.store.code import code_digest
from vidlens.video.container import Container
from vidlens.video.source import Video
from vidlens.video.stamps import showing_order, steady_times

LONGEST_PAUSE_SECONDS = 3600  # a longer one is taken for a clock that was set
STORED_BYTES = 16 << 20  # a larger file's timetable is cached, so that processes do not each scan it


class Key(NamedTuple):
    """How to find a keyframe again."""

    packet: int  # its number
    position: int  # of the part of the file in which it starts
    stamp: int  # as the file has it
    checksum: int


class Timetable(NamedTuple):
    """Times are in ticks of the stream's time base."""

    stamps: np.ndarray  # (packets,) the time of each one's frame, or of the frame that it brings out
    are_pts: np.ndarray  # () which of the two
    keys: np.ndarray  # (keyframes, 4) as `Key`
    key_times: np.ndarray  # (keyframes,) when they are shown
    bounds: np.ndarray  # the first packet that can be decoded, the start, the end, and a frame's usual length


def timetable(video: Video) -> Timetable:
    return _timetable(video.path.absolute(), video.digest)


@functools.lru_cache(16)
def _timetable(path: Path, digest: str) -> Timetable:
    if path.stat().st_size < STORED_BYTES:
        return _scan(path)
    cache, key = ItemCache("timetables"), [code_digest(_scan), digest]
    if stored := cache.get(key):
        return Timetable(**stored)
    table = _scan(path)
    Video(path.name, path, digest).check_unchanged()
    cache.put(key, table._asdict())
    return table


def _scan(path: Path) -> Timetable:
    with closing(Container(path)) as container:
        packets, keys, (first, delay) = _read_through(container)
    pts, dts, durations, is_key = packets.T
    order = showing_order(pts, is_key > 0)
    # Where frames are held back and yet never reordered, the stamps may be those of decoding.
    are_pts = not np.isnan(pts).any() and (not delay or bool((np.diff(order) < 0).any()))
    order = order if are_pts else np.arange(len(order))
    stamps = (pts if are_pts or np.isnan(dts).all() else dts)[order]
    if container.format == "dhav":  # FFmpeg moves the frames of the first second back to its start
        stamps[np.logical_and.accumulate(stamps < stamps[0] + 1000)] = nan
    longest_pause = float(LONGEST_PAUSE_SECONDS / container.tick)
    times = steady_times(stamps, durations[order], is_key[order] > 0, longest_pause).round().astype(np.int64)
    step, shown = max(1, int(np.median(np.diff(times)))), times[order.argsort()]
    stamps = shown if are_pts else np.concatenate([step * np.arange(-delay, 0), shown])[: len(shown)]
    bounds = np.array([is_key.argmax(), shown[first], max(times[-1], shown[first] + 1), step], np.int64)
    return Timetable(stamps, np.array(are_pts), keys, shown[keys[:, 0]], bounds)


def _read_through(container: Container) -> tuple[np.ndarray, np.ndarray, tuple[int, int]]:
    """Each packet's (pts, dts, duration, is_keyframe), the `Key`s, and what `_first_frame` gives."""
    packets, keys = array("d"), list[Key]()
    first_frame, position = None, 0
    for number, packet in enumerate(container.packets()):
        packets.extend(nan if stamp is None else stamp for stamp in (packet.pts, packet.dts))
        packets.extend([max(0, packet.duration or 0) or container.step, packet.is_keyframe])
        position = position if packet.pos is None else packet.pos
        if packet.is_keyframe and (not keys or position > keys[-1].position):
            keys.append(Key(number, position, packet.dts or 0, checksum(packet)))
        if keys and first_frame is None:
            first_frame = _first_frame(container, packet, number)
    if not packets:
        raise UnreadableVideo("it has no frames")
    first_frame = first_frame or (keys[0].packet if keys else 0, 0)
    return np.array(packets).reshape(-1, 4), np.array(keys, np.int64).reshape(-1, 4), first_frame


def _first_frame(container: Container, packet: av.Packet, number: int) -> tuple[int, int] | None:
    """If this packet brings out a frame: the number of that frame's packet, and the decoder's delay."""
    packet.pts = packet.dts = number
    with suppress(av.FFmpegError):
        for frame in container.decoder.decode(packet):
            source = number if frame.pts is None else frame.pts
            return source, max(0, (frame.dts or 0) - source)
    return None


def checksum(packet: av.Packet) -> int:
    return zlib.crc32(memoryview(packet))
