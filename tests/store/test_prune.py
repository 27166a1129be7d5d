import os
import resource
import subprocess
import time

import numpy as np
import pytest

from vidlens.errors import UsageError, VidlensError
from vidlens.store.cache import ItemCache, scratch_folder
from vidlens.store.prune import cache_sizes, prune_cache

KINDS = ("frames", "clips")  # the first is packed, and the second is not


def age(path, days):
    os.utime(path, (time.time() - days * 86400,) * 2)


@pytest.fixture(autouse=True)
def items(cache):
    """Of each kind, four items of one size, whose keys are their ages in days."""
    now = time.time()
    for days in range(4):
        before = set(cache.glob("items/clips/*/*"))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(time, "time", lambda days=days: now - days * 86400)
            for kind in KINDS:
                ItemCache(kind).put(days, {"x": np.zeros(10_000)})
        age((set(cache.glob("items/clips/*/*")) - before).pop(), days)


def disk(folder):
    return int(subprocess.check_output(["du", "-sk", folder]).split()[0]) * 1024


def left():
    return [[days for days in range(4) if days in ItemCache(kind)] for kind in KINDS]


def test_sizes_are_the_disk_that_is_used(cache):
    ItemCache("frames").put(0, {"x": np.zeros(1)})
    with scratch_folder() as scratch:
        (scratch / "clip").write_bytes(b"x" * 9000)
        assert {kind: (size.items, size.bytes) for kind, size in cache_sizes().items()} == {
            **{kind: (4, disk(cache / "items" / kind)) for kind in KINDS},
            "(temporary)": (0, disk(scratch)),
        }


def test_an_item_that_was_read_is_no_longer_old():
    ItemCache("frames").get(3)
    prune_cache(older_than_days=1.5)
    assert left()[0] == [0, 1, 3]


def test_by_age():
    assert prune_cache(older_than_days=1.5).items == 4
    assert left() == [[0, 1], [0, 1]]


def test_by_kind():
    size, freed = cache_sizes()["frames"], prune_cache(["frames"])
    assert freed.items == 4 and 320_000 < freed.bytes <= size.bytes and list(cache_sizes()) == ["clips"]
    assert left() == [[], [0, 1, 2, 3]]


def test_to_a_size_oldest_first():
    prune_cache(max_bytes=220_000)
    assert left() == [[0], [0]]


def test_pruning_small_items_frees_their_disk(cache):
    for number in range(2000):
        ItemCache("texts").put(number, {"x": np.zeros(200)})
    limit = disk(cache / "items/texts") // 2
    prune_cache(["texts"], max_bytes=limit)
    assert 0.8 * limit < disk(cache / "items/texts") <= limit
    assert sum(number in ItemCache("texts") for number in range(2000)) == cache_sizes()["texts"].items


def test_a_disk_too_full_to_prune_some_is_named_and_a_whole_kind_can_still_go():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        with pytest.raises(VidlensError, match=r"frames/items\.sqlite cannot be written"):
            prune_cache(["frames"], max_bytes=220_000)
        assert left()[0] == [0, 1, 2, 3] and prune_cache(["frames"]).items == 4
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_misspelt_kind_deletes_nothing():
    with pytest.raises(UsageError, match="It has: clips, frames"):
        prune_cache(["frames", "clip"])
    assert left() == [[0, 1, 2, 3]] * 2


def test_only_our_own_finished_or_abandoned_files_go(cache):
    shard = next(cache.glob("items/clips/*"))
    abandoned, writing = shard / f".{'a' * 32}.tmp", shard / f".{'b' * 32}.tmp"
    foreign = [cache / "thesis.tex", cache / "items/clips/notes", shard / "video.mp4", shard / ".draft.tmp"]
    for path in (abandoned, *foreign):
        path.touch()
        age(path, 9)
    writing.touch()
    prune_cache()
    assert {path for path in cache.rglob("*") if path.is_file()} == {writing, *foreign}


def test_the_packs_of_an_earlier_version_are_counted_and_freed(cache):
    (folder := cache / "items/motion/packs").mkdir(parents=True)
    for path in (folder / "07", folder.with_name("07.index")):
        path.write_bytes(b"x" * 100_000)
        age(path, 9)
    assert cache_sizes()["motion"].bytes > 200_000
    assert prune_cache(older_than_days=5).bytes >= 200_000
    assert not list(cache.glob("items/motion/**/07*")) and left() == [[0, 1, 2, 3]] * 2
