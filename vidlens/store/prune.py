"""The disk that the item cache uses, and freeing it. Only files named as the cache names them are touched."""

import os
import shutil
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from vidlens.errors import UsageError, VidlensError
from vidlens.store.cache import SCRATCH, cache_root
from vidlens.store.database import Database
from vidlens.store.files import TEMPORARY
from vidlens.store.migration import RETIRED_FILES

HEX = "[0-9a-f]"
ITEM = f"{HEX * 2}/{HEX * 30}"
ABANDONED_SECONDS = 3600  # a younger temporary file may belong to a run that is still writing it
ABANDONED_SCRATCH_SECONDS = 7 * 86400  # a run keeps its temporary folder from start to end
SCRATCH_KIND = "(temporary)"


@dataclass(frozen=True)
class Size:
    items: int = 0
    bytes: int = 0  # of disk, in whole blocks


class _Shelf:
    """The items of one kind, as they are now: those in files, and then those in its database."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.database = folder, Database(folder)
        files = dict(_statuses(path for pattern in (ITEM, *RETIRED_FILES) for path in folder.glob(pattern)))
        packed = self.database.entries()
        self.files, self.names = list(files), [name for name, _, _ in packed]
        # A file's use is known only if the file system notes reads.
        used = [max(status.st_atime, status.st_mtime) for status in files.values()]
        self.used = np.array(used + [when for _, when, _ in packed])
        self.bytes = np.array([*map(_on_disk, files.values()), *(size for _, _, size in packed)])

    def drop(self, goes: np.ndarray) -> None:
        """goes: for each item, whether to delete it."""
        files, packed = np.split(goes, [len(self.files)])
        for path in compress(self.files, files):
            path.unlink(missing_ok=True)
        for shard in {path.parent for path in compress(self.files, files)}:
            with suppress(OSError):  # it is not empty
                shard.rmdir()
        names = list(compress(self.names, packed))
        if names and packed.all():
            self.database.remove()
        self.database.delete(names)
        if self.database.listed(names):
            raise VidlensError(
                f"{self.database.path} cannot be written: it is read-only, or its disk is full."
            )


def cache_sizes() -> dict[str, Size]:
    """The size of each kind of item, and of the runs' temporary folders."""
    sizes = {shelf.folder.name: Size(len(shelf.used), _disk_under([shelf.folder])) for shelf in _shelves()}
    if scratch := list(cache_root().glob(f"{SCRATCH}*")):
        sizes[SCRATCH_KIND] = Size(0, _disk_under(scratch))
    return sizes


def prune_cache(
    kinds: Collection[str] = (), older_than_days: float | None = None, max_bytes: int | None = None
) -> Size:
    """Delete items, and return how much went. Runs that are under way compute again what they miss.

    Only items of `kinds` count, if any are named. Those unused for `older_than_days` go, and then
    the least recently used until `max_bytes` are left. With neither limit, all of them go.
    """
    shelves = _shelves()
    present = [shelf.folder.name for shelf in shelves]
    if unknown := sorted(set(kinds) - set(present)):
        raise UsageError(f'the cache has no "{unknown[0]}" items. It has: {", ".join(present) or "none"}.')
    ours = [cache_root() / "items", *cache_root().glob(f"{SCRATCH}*")]
    disk_before, items = _disk_under(ours), 0
    _sweep()
    shelves = [shelf for shelf in shelves if not kinds or shelf.folder.name in kinds]
    oldest = -np.inf if older_than_days is None else time.time() - older_than_days * 86400
    unlimited_room = 0 if older_than_days is None else np.inf
    room = unlimited_room if max_bytes is None else max_bytes
    while shelves:
        used = np.concatenate([shelf.used for shelf in shelves])
        sizes = np.concatenate([shelf.bytes for shelf in shelves])
        latest_first = np.argsort(-used, kind="stable")
        goes = used <= oldest
        goes[latest_first] |= sizes[latest_first].cumsum() > room
        counts = np.cumsum([len(shelf.used) for shelf in shelves])
        for shelf, part in zip(shelves, np.split(goes, counts[:-1]), strict=True):
            shelf.drop(part)
        items += int(goes.sum())
        # Folders and half-filled blocks take room too, and show only now.
        disk = _disk_under([shelf.folder for shelf in shelves])
        if max_bytes is None or disk <= max_bytes or goes.all():
            break
        room = sizes[~goes].sum() * max_bytes / disk
        shelves = [_Shelf(shelf.folder) for shelf in shelves]
    return Size(items, max(disk_before - _disk_under(ours), 0))


def _shelves() -> list[_Shelf]:
    shelves = (_Shelf(folder) for folder in sorted((cache_root() / "items").glob("*")) if folder.is_dir())
    return [shelf for shelf in shelves if len(shelf.used)]


def _sweep() -> None:
    """Delete what killed runs left."""
    for folder, status in _statuses(cache_root().glob(f"{SCRATCH}*")):
        if time.time() - status.st_mtime > ABANDONED_SCRATCH_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
    for path, status in _statuses((cache_root() / "items").rglob(TEMPORARY)):
        if time.time() - status.st_mtime > ABANDONED_SECONDS:
            path.unlink(missing_ok=True)


def _disk_under(folders: Collection[Path]) -> int:
    paths = (path for folder in folders for path in (folder, *folder.rglob("*")))
    return sum(_on_disk(status) for _, status in _statuses(paths))


def _on_disk(status: os.stat_result) -> int:
    return status.st_blocks * 512 if hasattr(status, "st_blocks") else status.st_size


def _statuses(paths: Iterable[Path]) -> Iterator[tuple[Path, os.stat_result]]:
    for path in paths:
        with suppress(FileNotFoundError):  # another process renamed or pruned it
            yield path, path.lstat()
