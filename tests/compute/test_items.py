import threading
from concurrent.futures import wait

import pytest

from tests.compute.tasks import Square
from vidlens.compute import items
from vidlens.compute.items import map_items
from vidlens.compute.skips import Kept
from vidlens.errors import VidlensError
from vidlens.params.compute import ComputeParams


def squares(task, groups, workers=None):
    mapped = map_items(task, groups, ComputeParams(workers=workers))
    return Kept([(name, [int(item["square"]) for item in group]) for name, group in mapped], mapped.skipped)


@pytest.fixture
def task(tmp_path):
    return Square(tmp_path / "log")


def test_only_missing_items_are_computed(task):
    assert squares(task, {"b": [3, 1], "a": [2]}) == [("b", [9, 1]), ("a", [4])]
    assert squares(task, {"c": [1, 4, 2]}) == [("c", [1, 16, 4])]
    assert sorted(item for _, item in task.done()) == [1, 2, 3, 4]


def test_copies_in_one_call_are_computed_once(task):
    assert squares(task, {"a": [1, 2], "copy": [1, 2]}) == [("a", [1, 4]), ("copy", [1, 4])]
    assert len(task.done()) == 2


def test_an_unreadable_group_is_named_and_the_rest_finish(task, capsys):
    results = squares(task, {"a": [1], "bad": [-1], "copy": [-1], "c": [3]})
    assert results == [("a", [1]), ("c", [9])]
    assert results.skipped == {"bad": "it is negative", "copy": "it is negative"}
    assert "skipped bad: it is negative" in capsys.readouterr().err


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:-1] + b"x"])
def test_a_damaged_item_is_computed_again(task, cache, damage):
    squares(task, {"a": [5]})
    [file] = cache.glob("items/squares/*")
    file.write_bytes(damage(file.read_bytes()))
    assert squares(task, {"a": [5]}) == [("a", [25])]
    assert len(task.done()) == 2


def test_a_failure_keeps_what_was_finished(tmp_path):
    task = Square(tmp_path / "log", batch_size=1)
    with pytest.raises(ValueError, match="unlucky"):
        squares(task, {"a": [1], "b": [2], "c": [13]}, workers=1)
    squares(task, {"a": [1], "b": [2]})
    assert len(task.done()) == 2


def test_the_batch_shrinks_until_it_fits(tmp_path):
    task = Square(tmp_path / "log", batch_size=8, fits=3, kind="shrinking")
    assert squares(task, {"a": range(10)}) == [("a", [number**2 for number in range(10)])]
    with pytest.raises(VidlensError, match="too little memory"):
        squares(Square(tmp_path / "log", fits=0, kind="huge"), {"a": [1]})


def test_ctrl_c_keeps_every_finished_item(tmp_path, monkeypatch):
    task, groups = Square(tmp_path / "log", batch_size=1), {str(number): [number] for number in range(3)}

    def interrupted_wait(futures, *options):
        wait(futures)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(items, "wait", interrupted_wait)
        squares(task, groups, workers=1)
    squares(task, groups)
    assert len(task.done()) == 3


def test_reading_goes_on_while_the_model_works(tmp_path):
    all_read = threading.Event()

    class Waiting(Square):
        def read(self, numbers):
            if numbers == [2]:
                all_read.set()
            return numbers

        def compute(self, inputs):
            assert all_read.wait(10)
            return super().compute(inputs)

    assert (
        len(squares(Waiting(tmp_path / "log", batch_size=1), {"a": [0], "b": [1], "c": [2]}, workers=1)) == 3
    )
