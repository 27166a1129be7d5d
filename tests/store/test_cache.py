import errno
import multiprocessing
import os
import random
import resource
import sqlite3
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
import safetensors.numpy

from vidlens.store import database
from vidlens.store.cache import LARGEST_PACKED, NEVER_PACKED, ItemCache, fingerprint
from vidlens.store.prune import prune_cache

FORKS = multiprocessing.get_context("fork")
NOBODY = 65534


def item(number, size=8):
    return {"x": np.full(size, number, np.int64)}


def fill(numbers, kind="frames"):
    for number in numbers:
        ItemCache(kind).put(number, item(number))


def present(numbers):
    """Those that are there, each of which must be right."""
    cache = ItemCache("frames")
    items = {number: cache.get(number) for number in numbers}
    assert not any(number in cache for number, value in items.items() if value is None)
    assert all(value["x"].tolist() == [number] * 8 for number, value in items.items() if value)
    return [number for number, value in items.items() if value]


def files(cache):
    return sorted(path for path in cache.rglob("*") if path.is_file())


def as_in_a_new_process():
    database._connect.cache_clear()


def succeeds_in_a_fork(work):
    process = FORKS.Process(target=work, daemon=True)
    process.start()
    process.join(30)
    return process.exitcode == 0


def test_many_items_take_few_files(cache):
    fill(range(1000))
    assert len(files(cache)) == 1
    as_in_a_new_process()
    assert present(range(1100)) == list(range(1000))


def test_many_keys_at_once_come_in_order():
    cache, keys = ItemCache("frames"), [*range(700), 3, 3]
    cache.put_all((number, item(number, 8 if number % 100 else LARGEST_PACKED)) for number in range(600))
    assert list(cache.has_each(keys)) == [key < 600 for key in keys]
    assert [one and one["x"][0] for one in cache.get_each(keys)] == [
        key if key < 600 else None for key in keys
    ]


@pytest.mark.parametrize("kind", sorted(NEVER_PACKED))
def test_what_was_paid_for_shares_no_file(cache, kind):
    fill(range(3), kind)
    assert len(files(cache)) == 3


def test_the_last_put_wins_whatever_its_size():
    cache = ItemCache("frames")
    for number, size in enumerate([1, 2, LARGEST_PACKED, 3, LARGEST_PACKED]):
        cache.put("key", item(number, size))
        assert np.array_equal(cache.get("key")["x"], item(number, size)["x"])


@pytest.mark.parametrize("kind", ["frames", "captions"])
def test_an_item_as_the_first_release_stored_it(cache, kind):
    name, data = fingerprint(7), safetensors.numpy.save(item(7))
    path = cache / f"items/{kind}/{name[:2]}/{name[2:]}"
    path.parent.mkdir(parents=True)
    path.write_bytes(zlib.crc32(data).to_bytes(4) + data)
    assert 7 in ItemCache(kind) and ItemCache(kind).get(7)["x"][0] == 7


def test_a_damaged_item_costs_no_other(cache):
    fill(range(300))
    [file] = files(cache)
    file.write_bytes(file.read_bytes().replace(item(77)["x"].tobytes(), item(78)["x"].tobytes()))
    as_in_a_new_process()
    assert set(range(300)) - set(present(range(300))) == {77}


def test_an_index_that_leads_to_another_item_gives_nothing(cache):
    fill([1])
    with closing(sqlite3.connect(files(cache)[0])) as connection, connection:
        connection.execute("UPDATE items SET name = ?", [fingerprint(2)])
    assert present([1, 2]) == []


@pytest.mark.parametrize("is_new_process", [False, True])
def test_damage_counts_as_absent_and_is_mended_by_a_put(cache, is_new_process):
    numbers, chance, counts = range(100), random.Random(0), set()
    fill(numbers)
    for _ in range(30):
        [path] = files(cache)
        data = path.read_bytes()
        cut = chance.randrange(len(data))
        flipped = bytearray(data)
        for place in chance.sample(range(len(data)), 8):
            flipped[place] ^= 255
        cuts = [data[:cut], data[cut:], data + b"x", bytes(len(data))]
        path.write_bytes(flipped if chance.random() < 0.7 else chance.choice(cuts))
        if chance.random() < 0.1:
            path.unlink()
        if is_new_process:
            as_in_a_new_process()
        counts.add(len(present(numbers)))
        prune_cache(older_than_days=10**5)
        for _ in range(2):  # some damage is met only by a write
            fill(set(numbers) - set(present(numbers)))
        assert present(numbers) == list(numbers)
    assert 0 in counts and (counts - {0, len(numbers)} or not is_new_process)  # which may hold sound pages


def test_a_read_only_cache_can_be_read(cache, monkeypatch):
    fill(range(3))
    fill(range(3), "clips")
    for path in (cache, *cache.rglob("*")):
        path.chmod(0o555)

    def read():
        if os.getuid() == 0:  # who may write anywhere
            os.chroot(cache)
            os.environ["VIDLENS_CACHE"] = "/"
            os.setuid(NOBODY)
        monkeypatch.setattr(database, "RESTAMP_SECONDS", -1)  # so that each read tries to write
        assert present(range(5)) == present(range(5)) == [0, 1, 2] and ItemCache("clips").get(1)

    assert succeeds_in_a_fork(read)


def test_a_full_disk_names_its_file_and_loses_nothing(cache):
    fill(range(100))

    def write():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        with pytest.raises(OSError) as raised:
            fill([100])
        assert raised.value.errno == errno.EFBIG and raised.value.filename.startswith(
            f"{cache}/items/frames/"
        )

    assert succeeds_in_a_fork(write)
    assert present(range(101)) == list(range(100))


def test_an_item_is_kept_while_another_program_locks_the_database(cache, monkeypatch):
    monkeypatch.setattr(database, "WAIT_SECONDS", 0)
    fill([1])
    with closing(sqlite3.connect(files(cache)[0])) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        fill([2])
    assert present([1, 2]) == [1, 2]


def test_threads_and_their_forks_lose_nothing(cache):
    done = threading.Event()

    def keep_writing():
        while not done.is_set():
            fill(range(50))

    with ThreadPoolExecutor(3) as threads:
        writers = [threads.submit(keep_writing) for _ in range(3)]
        forks = [succeeds_in_a_fork(lambda number=number: fill([number])) for number in range(50, 55)]
        done.set()
    assert all(forks) and not any(writer.exception() for writer in writers)
    assert present(range(55)) == list(range(55)) and len(files(cache)) == 1


def rewrite_often():
    for _ in range(3):
        fill(range(-100, 0))
        prune_cache(older_than_days=1)


def test_writers_and_a_pruner_side_by_side_lose_nothing():
    processes = [FORKS.Process(target=fill, args=[range(first, 900, 3)]) for first in range(3)]
    processes.append(FORKS.Process(target=rewrite_often))
    for process in processes:
        process.start()
    assert all((ItemCache("frames").get(number) or item(number))["x"][0] == number for number in range(900))
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * 4
    assert present(range(900)) == list(range(900))
