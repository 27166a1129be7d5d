"""Many small items in one SQLite file, which any number of threads and processes may share.

It keeps SQLite's default journal: a write-ahead log works neither on a network file system nor read-only.
"""

import functools
import os
import sqlite3
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

DATABASE = "items.sqlite"
MOST_NAMES = 256  # in one statement
RESTAMP_SECONDS = 3600  # so that few reads write
WAIT_SECONDS = 60  # for another process's transaction
# These come from the disk or from other processes. Any other error means that the file is damaged.
NOT_DAMAGE = tuple(f"SQLITE_{name}" for name in ("BUSY", "CANTOPEN", "FULL", "IOERR", "PERM", "READONLY"))
# A fork waits for this, since a process that began inside a transaction could never lock the file.
_LOCK = threading.RLock()


class Database:
    """Nothing here raises. What cannot be read is absent, and a damaged file is deleted."""

    def __init__(self, folder: str | Path) -> None:
        self.path = f"{folder}/{DATABASE}"

    def listed(self, names: Sequence[str]) -> set[str]:
        """Those that are there, by the index alone."""
        return {name for [name] in self._about(names, "SELECT name FROM items")}

    def read(self, names: Sequence[str]) -> dict[str, bytes]:
        rows = self._about(names, "SELECT name, CAST(used AS INTEGER), CAST(data AS BLOB) FROM items")
        now = int(time.time())
        stale = [name for name, used, _ in rows if now - (used or 0) > RESTAMP_SECONDS]
        self._about(stale, f"UPDATE items SET used = {now}")
        return {name: data or b"" for name, _, data in rows}

    def write(self, items: Mapping[str, bytes], durable: bool) -> bool:
        """Whether it could. If `durable`, it waits for the disk, so that a power cut damages nothing."""
        with _LOCK, suppress(OSError):
            if not os.access(self.path, os.F_OK):
                Path(self.path).parent.mkdir(parents=True, exist_ok=True)
                Path(self.path).touch()
        rows = [(name, int(time.time()), data) for name, data in items.items()]
        return self._run("REPLACE INTO items VALUES (?, ?, ?)", rows, durable) is not None

    def delete(self, names: Sequence[str]) -> None:
        self._about(names, "DELETE FROM items")

    def entries(self) -> list[tuple[str, int, int]]:
        """Each item's name, time of last use and size."""
        columns = "name, ifnull(CAST(used AS INTEGER), 0), ifnull(length(data), 0)"
        return self._run(f"SELECT {columns} FROM items", [()]) or []

    def remove(self) -> None:
        """The whole file, which unlike `delete` needs no room for a journal."""
        with _LOCK:
            _connect.cache_clear()
            for path in (f"{self.path}-journal", self.path):
                with suppress(OSError):
                    Path(path).unlink()

    def _about(self, names: Sequence[str], statement: str) -> list[Any]:
        """The rows that the statement gives for those items, a few at a time."""
        rows = []
        for start in range(0, len(names), MOST_NAMES):
            some = names[start : start + MOST_NAMES]
            rows += self._run(f"{statement} WHERE name IN ({','.join('?' * len(some))})", [some]) or []
        return rows

    def _run(self, statement: str, values: Sequence[Any], durable: bool = False) -> list[Any] | None:
        """The rows of one transaction that runs the statement with each of `values`. None if it fails."""
        with _LOCK, suppress(OSError):
            try:
                with _connect(self.path, os.stat(self.path).st_ino, durable) as connection:  # noqa: PTH116
                    return [row for one in values for row in connection.execute(statement, one)]
            except (sqlite3.Error, UnicodeDecodeError) as error:
                if not getattr(error, "sqlite_errorname", "").startswith(NOT_DAMAGE):
                    self.remove()
        return None


@functools.lru_cache(maxsize=32)
def _connect(path: str, _inode: int, durable: bool) -> sqlite3.Connection:
    """A file that another process removed and made again has another inode."""
    connection = sqlite3.connect(path, WAIT_SECONDS, isolation_level="IMMEDIATE", check_same_thread=False)
    if not Path(path).stat().st_size:
        connection.execute("PRAGMA page_size = 8192")  # a smaller one would hold one vector of 1,024 halves
        connection.execute("PRAGMA auto_vacuum = FULL")  # the file shrinks as items are deleted
    connection.execute(f"PRAGMA synchronous = {'NORMAL' if durable else 'OFF'}")
    connection.execute("CREATE TABLE IF NOT EXISTS items (name TEXT PRIMARY KEY, used INTEGER, data BLOB)")
    return connection


def _before_fork() -> None:
    _LOCK.acquire()
    _connect.cache_clear()  # a connection must not be used on both sides


if os.name == "posix":
    os.register_at_fork(before=_before_fork, after_in_parent=_LOCK.release, after_in_child=_LOCK.release)
