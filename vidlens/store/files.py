"""Writing a file so that readers see all of it or none, and so that a failure names it."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vidlens.errors import NO_ROOM

TEMPORARY = f".{'[0-9a-f]' * 32}.tmp"  # matches what a killed process may leave of a write


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """A write that finds the disk full does not say where it went."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM and error.filename is None:
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from None
        raise


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path`, or the file that it links to, when the block succeeds."""
    is_stream = path.exists() and not path.is_file()  # a pipe or a device is written to, never replaced
    target = Path(os.path.realpath(path)) if path.is_symlink() and not is_stream else path
    if target.is_symlink() and not is_stream:
        raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), str(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with naming(target):
            yield temporary
            if is_stream:
                target.write_bytes(temporary.read_bytes())
            else:
                with suppress(OSError):  # there is no such file yet, or its file system has no modes
                    shutil.copymode(target, temporary)
                temporary.replace(target)
    except OSError as error:
        if str(error.filename) == str(temporary):
            raise OSError(error.errno, error.strerror, str(target)) from None
        raise
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def filling(folder: Path, last: str) -> Iterator[Path]:
    """Yield a temporary folder that becomes `folder` when the block succeeds.

    A folder that exists may be a mount, so it stays. It takes the files one by one, with `last` at the end.
    """
    folder = Path(os.path.realpath(folder))
    staged = (folder if folder.exists() else folder.parent) / f".{uuid.uuid4().hex}.tmp"
    staged.mkdir(parents=True)
    try:
        with naming(folder):
            yield staged
        if staged.parent != folder:
            staged.rename(folder)
        for file in sorted(staged.glob("*"), key=lambda file: file.name == last):
            file.replace(folder / file.name)
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def write_file(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)
