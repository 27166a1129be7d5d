"""Many small items in two files that only grow: their bytes, and an index of fixed-size entries.

A reader takes no lock, and trusts nothing that fails the item's checksum, which covers its key too.
A writer locks the index, which also makes appending safe on a network file system.
"""

import errno
import os
import struct
import sys
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from io import FileIO
from itertools import accumulate, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vidlens.store.files import naming, replacing

if sys.platform != "win32":
    import fcntl

CHECKSUM = 4  # bytes before each item
LARGEST = 128 << 10  # bytes of an item
ENTRY = struct.Struct("<16sQII")  # the key, the item's offset and length, and the time of its last use
ENTRIES = np.dtype([("head", "<u8"), ("tail", "<u8"), ("offset", "<u8"), ("length", "<u4"), ("used", "<u4")])
STAMP = ENTRY.size - 4  # where in an entry the time is
RESTAMP_SECONDS = 3600  # so that few reads write


class _Known(NamedTuple):
    """The index as it was last read."""

    version: tuple[int, int, int]  # the file's number, size and time
    raw: bytearray  # whole entries
    heads: np.ndarray  # the first half of each key, side by side, where searching is quick

    def row_of(self, key: bytes) -> int | None:
        [rows] = (self.heads == int.from_bytes(key[:8], "little")).nonzero()
        return int(rows[-1]) if len(rows) else None

    def entry(self, row: int) -> tuple[bytes, int, int, int]:
        return ENTRY.unpack_from(self.raw, row * ENTRY.size)


NOTHING = _Known((0, 0, 0), bytearray(), np.empty(0, "<u8"))


class Pack:
    """A later entry for a key replaces an earlier one. Any number of threads may share the object."""

    def __init__(self, index: Path, data: Path) -> None:
        self.index, self.data = index, data
        self._known, self._has_written = NOTHING, False
        self._missed: set[bytes] = set()  # the keys whose entries were found to lead to no item

    def __contains__(self, key: bytes) -> bool:
        """By the index alone, unless `get` has met damage."""
        self._refresh()
        known = self._known
        row = known.row_of(key)
        return row is not None and key not in self._missed and known.entry(row)[2] > CHECKSUM

    def get(self, key: bytes) -> bytes | None:
        """The index is looked at again only if what is known of it does not lead to the item."""
        item = None if self._has_written else self._read(self._known, key)
        if item is None:
            self._refresh()
            item = self._read(self._known, key)
        return item

    def put(self, items: Mapping[bytes, bytes]) -> None:
        """By key. Their bytes are whole on the disk before the index lists any."""
        records, now = {key: _checksum(key, item) + item for key, item in items.items()}, int(time.time())
        lengths = [*map(len, records.values())]
        with naming(self.data), self._locked() as index, FileIO(self.data, "a") as data:
            _write(data, b"".join(records.values()))
            offsets = accumulate(lengths, initial=data.tell() - sum(lengths))
            padding = bytes(-index.seek(0, os.SEEK_END) % ENTRY.size)  # after half an entry
            _write(index, padding + b"".join(map(ENTRY.pack, records, offsets, lengths, repeat(now))))
        self._has_written = True
        self._missed.difference_update(records)

    def entries(self) -> np.ndarray:
        """The latest for each key, in the order of writing."""
        try:
            raw = self.index.read_bytes()
        except FileNotFoundError:
            raw = b""
        entries = np.frombuffer(raw, ENTRIES, len(raw) // ENTRY.size)
        _, from_end = np.unique(entries["head"][::-1], return_index=True)
        latest = entries[np.sort(len(entries) - 1 - from_end)]
        return latest[(latest["length"] > CHECKSUM) & (latest["length"] <= CHECKSUM + LARGEST)]

    def drop(self, heads: np.ndarray) -> None:
        """Write the files anew without these items, and without the bytes of any that were replaced."""
        with self._locked():
            entries = self.entries()
            kept = entries[~np.isin(entries["head"], heads)]
            if not len(kept) or not self.data.exists():
                self.data.unlink(missing_ok=True)
                self.index.unlink()
                return
            # Both are whole before either is renamed, so a full disk loses nothing.
            with replacing(self.index) as new_index, replacing(self.data) as new_data:
                with FileIO(self.data) as old, new_data.open("wb") as new:
                    for row, (offset, length) in enumerate(kept[["offset", "length"]].tolist()):
                        kept["offset"][row] = new.tell()
                        new.write(_record(old, offset, length))
                new_index.write_bytes(kept.tobytes())

    def _read(self, known: _Known, key: bytes) -> bytes | None:
        if (row := known.row_of(key)) is None:
            return None
        _, offset, length, used = known.entry(row)
        try:
            with FileIO(self.data) as data:
                record = _record(data, offset, length)
        except OSError as error:
            _raise_unless_gone(error)
            record = b""
        if _checksum(key, item := record[CHECKSUM:]) != record[:CHECKSUM]:
            self._missed.add(key)
            return None
        self._missed.discard(key)
        if time.time() - used > RESTAMP_SECONDS:
            self._restamp(known, row * ENTRY.size, key)
        return item

    def _refresh(self) -> None:
        """Read what is new in the index."""
        known, has_written, self._has_written = self._known, self._has_written, False
        try:
            status = self.index.stat()
            version = status.st_ino, status.st_size, status.st_mtime_ns
            if version == known.version and not has_written:
                return
            with FileIO(self.index) as index:
                last = index.seek(max(len(known.raw) - ENTRY.size, 0))
                raw = known.raw[:last] + index.read()
                is_same_file = version[0] == known.version[0]
                if not is_same_file or raw[last : last + STAMP] != known.raw[last : last + STAMP]:
                    index.seek(0)
                    raw = bytearray(index.read())
        except OSError as error:
            _raise_unless_gone(error)
            self._known = NOTHING
            return
        del raw[len(raw) - len(raw) % ENTRY.size :]
        self._known = _Known(version, raw, np.frombuffer(raw, ENTRIES)["head"].copy())

    def _restamp(self, known: _Known, place: int, key: bytes) -> None:
        known.raw[place + STAMP : place + ENTRY.size] = now = int(time.time()).to_bytes(4, "little")
        with suppress(OSError), FileIO(self.index, "r+") as index:  # the cache may be read-only
            index.seek(place)
            if index.read(STAMP).startswith(key):
                index.write(now)

    @contextmanager
    def _locked(self) -> Iterator[FileIO]:
        """The index, open for appending."""
        while True:
            if not self.data.exists():
                self.data.parent.mkdir(parents=True, exist_ok=True)
            with FileIO(self.index, "a") as index:
                _lock(index, True)
                try:
                    if _is_at(index, self.index):  # else it was pruned while we waited
                        yield index
                        return
                finally:
                    _lock(index, False)  # closing would not do, if a forked process holds the file too


def _checksum(key: bytes, item: bytes) -> bytes:
    return zlib.crc32(item, zlib.crc32(key)).to_bytes(CHECKSUM)


def _record(data: FileIO, offset: int, length: int) -> bytes:
    """Even a damaged entry reads little."""
    data.seek(offset % (1 << 40))
    return data.read(min(length, CHECKSUM + LARGEST))


def _write(file: FileIO, content: bytes) -> None:
    while content:
        content = content[file.write(content) :]


def _is_at(file: FileIO, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(file.fileno()), path.stat())
    except OSError as error:
        _raise_unless_gone(error)
        return False


def _raise_unless_gone(error: OSError) -> None:
    if error.errno not in (errno.ENOENT, errno.ESTALE):  # the second is NFS's word for it
        raise error


def _lock(file: FileIO, is_held: bool) -> None:
    """Where there are no locks, two writers may spoil each other's item, which then counts as absent."""
    if sys.platform != "win32":
        with suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_EX if is_held else fcntl.LOCK_UN)
