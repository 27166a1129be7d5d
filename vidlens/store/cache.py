"""The item cache: checksummed results, each named by everything that decides the result."""

import hashlib
import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import safetensors.numpy
from platformdirs import user_cache_path

from vidlens.store.database import MOST_NAMES, Database
from vidlens.store.files import write_file

Arrays = dict[str, np.ndarray]
SCRATCH = ".scratch-"  # starts the name of a run's temporary folder
LARGEST_PACKED = 128 << 10  # bytes
# What was paid for, or took hours, never shares a file, so that damage to one item costs no other.
NEVER_PACKED = {"captions", "checkpoints", "clips", "prompts", "replies"}


def cache_root() -> Path:
    return Path(os.environ.get("VIDLENS_CACHE") or user_cache_path("vidlens")).expanduser()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Under the cache, which Dask workers can read and which is not memory, as /tmp may be."""
    cache_root().mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=SCRATCH, dir=cache_root()) as folder:
        yield Path(folder)


def fingerprint(value: object) -> str:
    """A stable name for any JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def seed_from(value: object) -> int:
    """A 32-bit seed that follows from any JSON value."""
    return int(fingerprint(value)[:8], 16)


def as_array(data: bytes) -> np.ndarray:
    """Bytes as an array that an item can hold; `.tobytes()` gives them back."""
    return np.frombuffer(data, np.uint8)


class ItemCache:
    """The items of one kind. Any number of processes may share it.

    Small items are packed into a database. Any other is a file of its own, as is one that the database
    cannot take: on a full disk, that write fails too, and says why.
    """

    def __init__(self, kind: str) -> None:
        self.folder = f"{cache_root()}/items/{kind}"  # a Path takes longer to build than an item to find
        self._largest_packed = 0 if kind in NEVER_PACKED else LARGEST_PACKED
        self._database = Database(self.folder)

    def __contains__(self, key: object) -> bool:
        return next(self.has_each([key]))

    def has_each(self, keys: Iterable[object]) -> Iterator[bool]:
        """Nothing is read, so damage shows only once `get` has met it."""
        for names in _names(keys):
            packed = self._database.listed(names)
            yield from (name in packed or os.access(self._path(name), os.F_OK) for name in names)

    def get(self, key: object) -> Arrays | None:
        """The item, or None if it is absent or damaged."""
        return next(self.get_each([key]))

    def get_each(self, keys: Iterable[object]) -> Iterator[Arrays | None]:
        """Small items are fetched many at a time, and large ones as they are asked for."""
        for names in _names(keys):
            packed = self._database.read(names)
            for name in names:
                data = self._unpacked(name, packed.get(name)) or self._from_file(name)
                yield dict(sorted(safetensors.numpy.load(data).items())) if data else None  # in any order

    def put(self, key: object, item: Arrays) -> None:
        self.put_all([(key, item)], durable=False)

    def put_all(self, items: Iterable[tuple[object, Arrays]], durable: bool = True) -> None:
        """In one transaction, which is most of what a small item costs."""
        files = {fingerprint(key): _serialised(item) for key, item in items}
        small = {
            name: _checksum(name.encode() + data) + data
            for name, data in files.items()
            if len(data) <= self._largest_packed
        }
        if small and self._database.write(small, durable):
            files = {name: data for name, data in files.items() if name not in small}
        for name, data in files.items():
            write_file(Path(self._path(name)), _checksum(data) + data)
        self._database.delete(list(self._database.listed(list(files))))  # they would be found first

    def _path(self, name: str) -> str:
        return f"{self.folder}/{name[:2]}/{name[2:]}"

    def _unpacked(self, name: str, record: bytes | None) -> bytes | None:
        """The checksum covers the name, since a damaged index could lead to another item."""
        if record is None:
            return None
        if _checksum(name.encode() + record[4:]) != record[:4]:
            self._database.delete([name])
            return None
        return record[4:]

    def _from_file(self, name: str) -> bytes | None:
        """A damaged file is deleted, so that it counts as absent."""
        path = Path(self._path(name))
        try:
            data = path.read_bytes()
        except FileNotFoundError:
            return None
        if len(data) <= 4 or _checksum(memoryview(data)[4:]) != data[:4]:
            path.unlink(missing_ok=True)
            return None
        return data[4:]


def _names(keys: Iterable[object]) -> Iterator[list[str]]:
    names = map(fingerprint, keys)
    while some := list(islice(names, MOST_NAMES)):
        yield some


def _serialised(item: Arrays) -> bytes:
    return safetensors.numpy.save({part: np.asarray(array, order="C") for part, array in item.items()})


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(4)
