import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stages import index as stage
from stages.paths import INDEX, TRUTH
from vidlens.datasets.divide import hold_out
from vidlens.datasets.tables import read_index, read_truth, write_index, write_truth
from vidlens.errors import UsageError
from vidlens.params import parse_params

FOLDERS = [f"{label}/{number}.mp4" for label in ("Run", "brush_hair", "sit") for number in range(10)]


def test_class_folders_are_all_tested_without_training(index_of):
    index, truth = index_of([*FOLDERS, "sit/day2/x.mp4", "loose.mp4"])
    [split] = index.splits
    assert (split.classes, split.train, len(split.test)) == (("brush_hair", "Run", "sit"), (), 32)
    assert truth["split1"]["sit/day2/x.mp4"] == ("sit",)
    assert "loose.mp4" not in truth["split1"]


def test_a_class_list_gives_the_candidates_and_their_spelling(index_of):
    index, truth = index_of(FOLDERS, classes="swim\nBrush Hair\nrun\n")
    assert index.splits[0].classes == ("swim", "Brush Hair", "run")
    assert Counter(truth["split1"].values()) == {("Brush Hair",): 10, ("run",): 10}


def test_train_and_test_folders(index_of):
    index, truth = index_of(["train/a/1.mp4", "train/b/2.mp4", "Test/b/3.mp4", "Test/4.mp4"], method="pca")
    assert index.splits[0].train_labels == {"train/a/1.mp4": ("a",), "train/b/2.mp4": ("b",)}
    assert index.splits[0].test == ("Test/4.mp4", "Test/b/3.mp4")
    assert truth["split1"] == {"Test/b/3.mp4": ("b",)}


def test_a_flat_folder_needs_class_names_and_has_no_truth(index_of):
    index, truth = index_of(["run.mp4", "b.mp4"], classes="run\nsit\n")
    assert (index.splits[0].test, truth) == (("b.mp4", "run.mp4"), {"split1": {}})
    with pytest.raises(UsageError, match=r"no labels.*labels_file"):
        index_of(["a.mp4"])
    with pytest.raises(UsageError, match="trains on labelled videos"):
        index_of(["a.mp4"], classes="run\nsit\n", method="pca")


def test_an_empty_folder_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("clips").mkdir()
    with pytest.raises(UsageError, match="clips holds no video"):
        stage.run(parse_params({"dataset": {"videos": "clips"}}, "test"))


def test_pca_holds_out_a_seeded_share_of_each_folder(index_of):
    first, again, other = (index_of(FOLDERS, method="pca", seed=seed)[0].splits[0] for seed in (0, 0, 1))
    assert Counter(name.split("/")[0] for name in first.test) == {"Run": 2, "brush_hair": 2, "sit": 2}
    assert set(first.train_labels) == set(FOLDERS) - set(first.test)
    assert first == again and first.test != other.test


@given(st.lists(st.integers(0, 9), min_size=2).filter(lambda own: len(set(own)) > 1), st.floats(0.01, 0.99))
def test_held_out_groups_are_whole_and_neither_side_is_empty(numbers, share):
    groups = {f"{index}.mp4": str(number) for index, number in enumerate(numbers)}
    held = hold_out(groups, groups, share, 0)
    assert 0 < len(held) < len(groups)
    assert not {groups[name] for name in held} & {groups[name] for name in groups.keys() - held}


def test_copies_join_their_groups(index_of):
    files = {"1.mp4": "x", "2.mp4": "same", "3.mp4": "same", "4.mp4": "y", "5.mp4": "z"}
    table = "video,label,group\n1.mp4,a,g\n2.mp4,b,g\n3.mp4,b,h\n4.mp4,a,h\n5.mp4,a,\n"
    groups = index_of(files, table)[0].groups
    assert groups["1.mp4"] == groups["4.mp4"] != groups["5.mp4"]


def test_a_copy_of_a_test_video_is_reported_and_not_trained_on(index_of):
    files = {"1.mp4": "same", "2.mp4": "same", "3.mp4": "x", "4.mp4": "y"}
    rows = "1.mp4,a,train\n2.mp4,a,test\n3.mp4,b,train\n4.mp4,b,train\n4.mp4,b,test\n"
    index, _ = index_of(files, "video,label,split\n" + rows)
    assert (index.splits[0].train, index.splits[0].test) == (("3.mp4",), ("2.mp4", "4.mp4"))
    assert "identical to the test video 2.mp4" in index.skipped["1.mp4"]
    assert set(index.skipped) == {"1.mp4", "4.mp4 (split1, training)"}


@pytest.mark.parametrize(
    ("method", "labels"),
    [("testv", ["SIT", "jump", "run"]), ("testv", ["jump", "jump", ""]), ("pca", ["swim", "Run", "run"])],
)
def test_test_labels_leave_no_trace_in_the_index(tmp_path, monkeypatch, method, labels):
    monkeypatch.chdir(tmp_path)
    for number in range(5):
        Path(f"{number}.mp4").write_text(str(number))
    params = parse_params({"method": method, "dataset": {"videos": ".", "annotations": "l.csv"}}, "test")

    def run(tested):
        rows = "".join(f"{number}.mp4,{label},test\n" for number, label in tested)
        Path("l.csv").write_text(f"video,label,split\n{rows}3.mp4,run,train\n4.mp4,sit,train\n")
        stage.run(params)
        return {file.name: file.read_bytes() for file in INDEX.iterdir()}, TRUTH.read_bytes()

    index, truth = run(enumerate(["jump", "run", "sit"]))
    changed_index, changed_truth = run([*enumerate(labels), (0, "run")])
    assert changed_index == index and changed_truth != truth


@pytest.mark.parametrize("settings", [{"method": "pca"}, {"classes": "a\nb\n"}])
def test_tables_give_back_what_was_written(index_of, tmp_path, settings):
    index, truth = index_of([*FOLDERS, "talk.mp3"], **settings)
    write_index(tmp_path, index)
    write_truth(tmp_path / "truth.parquet", truth)
    assert read_index(tmp_path) == index
    assert read_truth(tmp_path / "truth.parquet")["split1"] == truth["split1"]


def test_indexing_and_reporting_do_not_import_torch():
    code = "import sys, stages.index, stages.report; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=Path(stage.__file__).parents[1]).returncode == 0
