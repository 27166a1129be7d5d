"""The item cache: checksummed results, each named by everything that decides the result."""

import functools
import hashlib
import json
import os
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import safetensors.numpy
from platformdirs import user_cache_path

from vidlens.store.files import write_file
from vidlens.store.pack import LARGEST, Pack

Arrays = dict[str, np.ndarray]
SCRATCH = ".scratch-"  # starts the name of a run's temporary folder
PACKS = 64  # for each kind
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


@functools.lru_cache(maxsize=64 * PACKS)
def pack_in(folder: str, number: int) -> Pack:
    """One object for a process, since it remembers what it has read of the index."""
    return Pack(Path(folder, f"{number:02}.index"), Path(folder, f"packs/{number:02}"))


class ItemCache:
    """The items of one kind. Any number of processes may share it.

    Small items are packed together. Any other is a file of its own.
    """

    def __init__(self, kind: str) -> None:
        self.folder = f"{cache_root()}/items/{kind}"  # a Path takes longer to build than an item to find
        self._is_packed = kind not in NEVER_PACKED

    def __contains__(self, key: object) -> bool:
        name = fingerprint(key)
        return (self._is_packed and bytes.fromhex(name) in self._pack(name)) or os.access(
            self._path(name), os.F_OK
        )

    def get(self, key: object) -> Arrays | None:
        """The item, or None if it is absent or damaged."""
        name = fingerprint(key)
        data = self._from_pack(name) or self._from_file(name)
        return dict(sorted(safetensors.numpy.load(data).items())) if data else None  # it comes in any order

    def put(self, key: object, item: Arrays) -> None:
        self.put_all([(key, item)])

    def put_all(self, items: Iterable[tuple[object, Arrays]]) -> None:
        """Each pack is opened once, which is most of what a small item costs."""
        by_pack: dict[Pack, dict[bytes, bytes]] = defaultdict(dict)
        for key, item in items:
            name = fingerprint(key)
            data = safetensors.numpy.save(
                {part: np.asarray(array, order="C") for part, array in item.items()}
            )
            if self._is_packed and len(data) <= LARGEST:
                by_pack[self._pack(name)][bytes.fromhex(name)] = data
                continue
            write_file(Path(self._path(name)), zlib.crc32(data).to_bytes(4) + data)
            if self._from_pack(name):  # a smaller one, which would be found first
                by_pack[self._pack(name)][bytes.fromhex(name)] = b""
        for pack, packed in by_pack.items():
            pack.put(packed)

    def _pack(self, name: str) -> Pack:
        return pack_in(self.folder, int(name[-2:], 16) % PACKS)

    def _path(self, name: str) -> str:
        return f"{self.folder}/{name[:2]}/{name[2:]}"

    def _from_pack(self, name: str) -> bytes | None:
        return self._pack(name).get(bytes.fromhex(name)) if self._is_packed else None

    def _from_file(self, name: str) -> bytes | None:
        """A damaged file is deleted, so that it counts as absent."""
        path = Path(self._path(name))
        try:
            data = path.read_bytes()
        except FileNotFoundError:
            return None
        if len(data) <= 4 or zlib.crc32(memoryview(data)[4:]).to_bytes(4) != data[:4]:
            path.unlink(missing_ok=True)
            return None
        return data[4:]
