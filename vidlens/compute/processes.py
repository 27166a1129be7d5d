"""Moving a call into a helper process, out of the way of Python's lock.

The processes run this module, never the user's script, which therefore needs no `__main__` guard. Each serves
one thread at a time, so the death of one costs one call. A pool such as loky's takes several times as long
to hand frames back, and its processes outlive a caller that is killed.
"""

import atexit
import importlib
import os
import pickle
import select
import socket
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path
from typing import Any, TypeVar

from vidlens.errors import UnreadableVideo, VidlensError
from vidlens.store.cache import cache_root
from vidlens.store.code import is_edited

Result = TypeVar("Result")

START_SECONDS = 0.25  # what a process costs to start; a thread first works that long itself
IDLE_SECONDS = 120  # then a process ends
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class _Thread(threading.local):
    may_offload = False
    spent_seconds = 0.0


_thread = _Thread()
_idle: list["_Process"] = []


def allow_offloading() -> None:
    """For the calling thread, which is one of several that read side by side."""
    _thread.may_offload = os.name == "posix"


def offload(function: Callable[..., Result], *arguments: Any) -> Result:
    """`function(*arguments)`, in another process if this thread may and it is worth it. All must pickle."""
    for _ in range(2):
        if not (process := _take(function.__module__) if _thread.may_offload else None):
            start = time.perf_counter()
            result = function(*arguments)
            _thread.spent_seconds += time.perf_counter() - start
            return result
        try:
            _send(process.stream, (Path.cwd(), cache_root(), function, arguments))
            result, error = pickle.load(process.stream)
        except (ConnectionError, EOFError, pickle.UnpicklingError):
            process.stop()
            _thread.spent_seconds = START_SECONDS  # what may have killed it must not run in this process
            continue
        _idle.append(process)
        if error:
            raise error
        return result
    raise UnreadableVideo("the process that read it died twice, from damage or for lack of memory")


@atexit.register
def stop_processes() -> None:
    while _idle:
        _idle.pop().stop()


class _Process:
    def __init__(self, module: str) -> None:
        our_end, other_end = socket.socketpair()
        paths = os.pathsep.join(str(Path(path).absolute()) for path in sys.path)
        with our_end, other_end:
            self.stream = our_end.makefile("rwb")  # which keeps the socket open
            self.popen = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, module],
                env=os.environ | ONE_THREAD | {"PYTHONPATH": paths},
                stdin=other_end.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,  # Ctrl-C is for the caller; this ends when its socket closes
            )
        pickle.load(self.stream)

    def stop(self) -> None:
        self.popen.kill()
        self.popen.wait()
        with suppress(ConnectionError):  # it tries to send what is left
            self.stream.close()


def _take(module: str) -> _Process | None:
    with suppress(IndexError):  # other threads take them too
        while (process := _idle.pop()).popen.poll() is not None:
            process.stop()
        return process
    if _thread.spent_seconds < START_SECONDS:
        return None
    with suppress(EOFError, OSError):  # as in a frozen program, or at the limit of processes
        if _code_is_as_imported():
            return _Process(module)
    _thread.may_offload = False
    return None


def _code_is_as_imported() -> bool:
    """Otherwise a new process would run other code than the cache keys stand for."""
    files = (module.__file__ for name, module in list(sys.modules.items()) if name.startswith("vidlens."))
    return not any(is_edited(Path(file)) for file in files if file)


def _send(stream: BufferedIOBase, value: object) -> None:
    pickle.dump(value, stream, protocol=5)  # in which arrays go as they lie in memory
    stream.flush()


def _serve(connection: socket.socket) -> None:
    threading.Thread(target=_end_with_the_caller, args=[connection], daemon=True).start()
    stream = connection.makefile("rwb")
    _send(stream, "ready")
    while select.select([connection], [], [], IDLE_SECONDS)[0]:
        _send(stream, _outcome(*pickle.load(stream)))


def _outcome(folder: Path, cache: Path, function: Callable[..., Any], arguments: Any) -> tuple[Any, Any]:
    """The call's result and its error, of which one is None."""
    os.environ["VIDLENS_CACHE"] = str(cache)
    try:
        os.chdir(folder)
        return function(*arguments), None
    except Exception as error:
        if not isinstance(error, VidlensError):
            error.add_note(traceback.format_exc())
        return None, error


def _end_with_the_caller(connection: socket.socket) -> None:
    """Even in the middle of a long video."""
    watcher = select.poll()
    watcher.register(connection, select.POLLHUP)
    watcher.poll()
    os._exit(0)


def _forget_the_parents() -> None:
    """After a fork, as in a DataLoader."""
    _thread.may_offload = False
    while _idle:
        _idle.pop().stream.close()


if os.name == "posix":
    os.register_at_fork(after_in_child=_forget_the_parents)

if __name__ == "__main__":
    importlib.import_module(sys.argv[1])
    _serve(socket.socket(fileno=0))
