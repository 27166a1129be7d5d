"""The one way to run slow work: cached item by item, batched, with progress, locally or on Dask."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

from vidlens.compute.pool import Local, Remote, executor
from vidlens.compute.skips import Skipped
from vidlens.console import progress, say
from vidlens.errors import UnreadableVideo, VidlensError
from vidlens.params.compute import ComputeParams
from vidlens.store.cache import Arrays, ItemCache

Groups = Mapping[str, Sequence[Any]]

FRESH_BYTES = 64 << 20
WRITE_SECONDS = 0.5
_FITS: dict[str, int] = {}  # kind -> the batch size to keep to, since a larger one ran out of memory


class Task:
    """A small picklable description of the work. It holds no model: `compute` gets that from a memoised
    loader, so each process loads it once, and only if an item is missing."""

    kind: Any  # text that names the cache folder and the progress bar
    batch_size = 1  # items that `compute` takes at once. With one, no result depends on its neighbours

    def key(self, item: Any) -> object:
        """JSON that holds all that decides the result: content, parameters, revision, `code_digest`."""
        raise NotImplementedError

    def read(self, items: Sequence[Any]) -> Sequence[Any]:
        """Load items of one group. Runs in several threads at once, and may raise UnreadableVideo.

        What it does through `processes.offload`, as `read_frames` does, may run in another process.
        """
        return items

    def compute(self, inputs: Sequence[Any]) -> Sequence[Arrays]:
        """One result per input, in one thread at a time. Torch's grad mode is per thread: set it here."""
        return inputs


class Mapped:
    """Each group's name and results, in order, read from the cache as they are asked for.

    `skipped` has the reason for each group that cannot be read. It is whole once they have been gone through.
    """

    def __init__(self, task: Task, groups: Groups, compute: ComputeParams) -> None:
        self.task, self.groups, self.compute = task, groups, compute
        self.cache = ItemCache(task.kind)
        self.skipped: Skipped = {}
        self._fresh: dict[str, list[Arrays]] = {}  # whole groups just computed, which need not be read back
        self._fresh_bytes = 0
        self._fill(groups, self.cache.has_each(self._keys(groups)))

    def __iter__(self) -> Iterator[tuple[str, list[Arrays]]]:
        stored = {name: items for name, items in self.groups.items() if name not in self._fresh}
        found = self.cache.get_each(self._keys(stored))
        for name, items in self.groups.items():
            results: Any = (
                list(islice(found, len(items))) if name in stored else self._fresh.pop(name, [None])
            )
            # Some may be damaged, pruned, or a copy of an unreadable one.
            while None in results and name not in self.skipped:
                results = list(self.cache.get_each(map(self.task.key, items)))
                self._fill({name: items}, (result is not None for result in results))
                results = self._fresh.pop(name, results)
            if name not in self.skipped:
                yield name, results

    def _keys(self, groups: Groups) -> Iterator[object]:
        return map(self.task.key, chain.from_iterable(groups.values()))

    def _fill(self, groups: Groups, is_stored: Iterator[bool]) -> None:
        """`is_stored` has a value for each item of each group."""
        task = self.task
        missing: dict[str, list[Any]] = {}
        asked: set[str] = set()  # a copy of a video waits for the first one's results
        for name, items in groups.items():
            for item in items:
                if not next(is_stored) and (text := repr(task.key(item))) not in asked:
                    asked.add(text)
                    missing.setdefault(name, []).append(item)
        if not missing:
            return
        total = sum(map(len, missing.values()))
        with closing(executor(self.compute, len(missing))) as pool, progress(task.kind, total) as advance:

            def store(finished: Mapping[str, list[Arrays] | str]) -> None:
                self._store(missing, finished)
                advance(sum(len(missing[name]) for name in finished))

            _run(task, _batches(missing, min(task.batch_size, max(1, total // pool.width))), pool, store)

    def _store(self, missing: Groups, finished: Mapping[str, list[Arrays] | str]) -> None:
        keyed: list[tuple[object, Arrays]] = []
        for name, results in finished.items():
            if isinstance(results, str):
                self.skipped[name] = results
                say(f"skipped {name}: {results}")
                continue
            # As the cache would give them back: in the order of their names, and holding on to no batch.
            results = [{part: np.array(one[part], order="C") for part in sorted(one)} for one in results]
            keyed += zip(map(self.task.key, missing[name]), results, strict=True)
            self._fresh_bytes += sum(array.nbytes for result in results for array in result.values())
            if len(results) == len(self.groups[name]) and self._fresh_bytes <= FRESH_BYTES:
                self._fresh[name] = results
        self.cache.put_all(keyed)


def map_items(task: Task, groups: Groups, compute: ComputeParams) -> Mapped:
    """Compute what the cache lacks. A group is the items that are read together, usually those of one video.

    A group that cannot be read is named on standard error, and skipped.
    """
    return Mapped(task, groups, compute)


def _run(task: Task, batches: Iterator[Groups], pool: Local | Remote, store: Callable[[Any], None]) -> None:
    """Keep the pool full, and store every batch that it finishes, whatever happens to the others.

    Batches that finish within WRITE_SECONDS are stored together.
    """
    running: set[Future] = set()
    finished: list[Future] = []  # and not yet stored
    failure: BaseException | None = None
    depth, write_by = 1, 0.0

    def store_all(futures: Iterable[Future]) -> None:
        sound = (future.result() for future in futures if future.done() and not future.exception())
        store({name: results for batch in sound for name, results in batch.items()})

    try:
        while True:
            # Before storing, so that the readers and the model do not wait for the disk.
            while not failure and len(running) < depth and (batch := next(batches, None)):
                running.add(pool.submit(partial(_read, task), partial(_finish, task), batch))
                depth = pool.depth(len(batch))
            if finished and (not running or time.monotonic() >= write_by):
                store_all(finished)
                finished = []
            if not running:
                break
            done = wait(running, write_by - time.monotonic() if finished else None, FIRST_COMPLETED).done
            write_by = write_by if finished else time.monotonic() + WRITE_SECONDS
            finished += done
            running -= done
            failure = failure or next(filter(None, (future.exception() for future in done)), None)
    except KeyboardInterrupt:
        store_all([*finished, *running])
        raise
    if failure:
        raise failure


def _batches(groups: Groups, size: int) -> Iterator[Groups]:
    """Whole groups, until a batch has `size` items."""
    batch, count = {}, 0
    for name, items in groups.items():
        batch[name] = items
        count += len(items)
        if count >= size:
            yield batch
            batch, count = {}, 0
    if batch:
        yield batch


def _read(task: Task, items: Sequence[Any]) -> Sequence[Any] | str:
    """A group's inputs, or the reason why it cannot be read."""
    try:
        return task.read(items)
    except UnreadableVideo as error:
        return str(error)


def _finish(task: Task, groups: Mapping[str, Sequence[Any] | str]) -> dict[str, list[Arrays] | str]:
    readable = (inputs for inputs in groups.values() if not isinstance(inputs, str))
    results = iter(_compute(task, list(chain.from_iterable(readable))))
    return {
        name: inputs if isinstance(inputs, str) else list(islice(results, len(inputs)))
        for name, inputs in groups.items()
    }


def _compute(task: Task, inputs: Sequence[Any]) -> list[Arrays]:
    """Results in order. A batch that runs out of memory is halved, for the rest of the process."""
    results: list[Arrays] = []
    while len(results) < len(inputs):
        batch = inputs[len(results) :][: min(task.batch_size, _FITS.get(task.kind, task.batch_size))]
        try:
            results += task.compute(batch)
        except RuntimeError as error:  # as torch.OutOfMemoryError is; this module does not import torch
            if "out of memory" not in str(error):
                raise
            if len(batch) == 1:
                raise VidlensError(
                    f"{task.kind}: the device has too little memory for even one item."
                ) from None
            _FITS[task.kind] = len(batch) // 2
    return results
