import csv
import io
import json
import shutil
import subprocess
import sys

import numpy as np
import pyarrow.parquet as pq
import pytest

from tests.clips import random_clip, random_pixels, write_clip
from tests.commands import run_vidlens
from tests.projects import class_folders
from vidlens import Classifier, VidlensError, classify
from vidlens.cli.options import print_table

LABELS = ["brush_hair", "RideBike", "=1+1"]


@pytest.fixture(autouse=True)
def videos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return class_folders(tmp_path / "videos")


@pytest.fixture
def vidlens(capsys, tiny_encoders):
    """Runs a command line in this process. Returns its status, output and messages."""

    def run(*arguments):
        tiny = [f"-S{key}={value}" for key, value in tiny_encoders.items() if arguments[0] == "classify"]
        capsys.readouterr()
        return run_vidlens(arguments[0], *tiny, *arguments[1:]), *capsys.readouterr()

    return run


def test_every_output_format_has_the_python_apis_rows(vidlens, siglip, tmp_path):
    expected = [(row.video, row.label, row.score) for row in classify("videos", LABELS[:2], settings=siglip)]
    for name in ("out.csv", "out.jsonl", "out.parquet"):
        assert vidlens("classify", "videos", "--labels", "brush_hair, RideBike", "--out", name)[0] == 0
    tables = (
        csv.DictReader((tmp_path / "out.csv").read_text().splitlines()),
        map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()),
        pq.read_table("out.parquet").to_pylist(),
    )
    assert len(expected) == 6
    for rows in tables:
        assert [(row["video"], row["label"], float(row["score"])) for row in rows] == expected


def test_an_unreadable_video_is_named_skipped_and_counted(vidlens, videos, tmp_path):
    (videos / "broken.mp4").write_bytes(b"not a video")
    status, out, messages = vidlens("classify", "videos", "--labels", "a,b", "--report", "page.html")
    assert (status, len(out.splitlines())) == (3, 1 + 6)
    assert "skipped broken.mp4: " in messages and "6 classified, 1 skipped" in messages
    assert "broken.mp4" in (tmp_path / "page.html").read_text()
    assert vidlens("classify", "videos/broken.mp4", "--labels", "a,b")[0] == 1


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("videos", 2, "exactly one of --labels"),
        ("--labels a,b", 2, "PATH"),
        ("nowhere --labels a,b", 2, "nowhere does not exist"),
        ("videos --labels-file none.txt", 2, "none.txt"),
        ("videos --labels a,b --method tetsv", 2, '"tetsv". Choose from'),
        ("videos --labels a,b --method pca", 2, "trained"),
        ("videos --labels a,b --out out.xlsx", 2, "must end in .csv"),
        ("videos --labels a,b --colour", 2, "--colour"),
        ("videos --labels a,b -S testv.rl=1", 2, "testv.rl"),
        ("videos --labels a,b -S testv.steps=[1]", 2, "scales has 3"),
        ("videos --labels a,b --support videos", 2, "none of the classes"),
        ("videos --labels a,b --save-model videos", 2, "not empty"),
        ("videos --labels a,unknown --unknown", 2, "Rename"),
        (f"videos --labels {'x' * 99}a,{'x' * 99}b", 2, "as the same text"),
        ("videos --model videos", 2, "not a saved model"),
        ("videos --labels a,b -S features.model=videos", 1, 'cannot load "videos"'),
    ],
)
def test_a_mistake_gets_one_line(vidlens, arguments, status, cause):
    got, out, messages = vidlens("classify", *arguments.split())
    [line] = [line for line in messages.splitlines() if not line.startswith("texts ")]
    assert (got, out) == (status, "")
    assert line.startswith("error: ") and cause in line


def test_names_are_no_hints_and_order_is_kept(siglip, videos, tmp_path):
    files = sorted(videos.rglob("*.mp4"))
    copies = [shutil.copy(file, tmp_path / f"{9 - number}.mp4") for number, file in enumerate(files)]
    classifier = Classifier(LABELS, settings=siglip)
    named, renamed = classifier.classify(videos), classifier.classify(copies)
    assert [row.video for row in renamed] == [str(copy) for copy in copies]
    assert [row.probability for row in renamed] == pytest.approx([row.probability for row in named], abs=1e-4)


def test_new_labels_and_new_videos_encode_no_frame_twice(siglip, videos, encoded):
    classify(videos, LABELS, settings=siglip)
    classify(videos, ["other", "words"], settings=siglip)
    assert len(encoded) == len(set(encoded)) > 0
    encoded.clear()
    random_clip(videos / "new.mp4", 99)
    classify(videos, LABELS, settings=siglip)
    assert {frame.video.name for frame in encoded if not frame.video.augmentation} == {"new.mp4"}


@pytest.mark.parametrize("method", ["auto", "testv"])
def test_a_saved_model_gives_the_runs_answers_one_video_at_a_time(method, siglip, videos, tmp_path):
    settings = siglip | {"method": method, "testv.close_margin": None}
    run = Classifier(LABELS, settings=settings).classify(videos, save_model="made")
    saved = Classifier(model=shutil.move("made", tmp_path / "moved"))
    alone = [saved.classify(videos / row.video)[0] for row in run]
    assert [row.label for row in alone] == [row.label for row in run]
    assert [row.probability for row in alone] == pytest.approx([row.probability for row in run], abs=1e-3)
    random_clip(videos / run[0].video, 99)  # the page does without a support clip that has changed
    assert saved.classify(videos / run[1].video, report="page.html") and (tmp_path / "page.html").exists()
    with pytest.raises(VidlensError, match="other weights or frames"):
        classify(videos, model="moved", settings={"features.frames": 4})


def test_an_example_teaches_its_class_and_lifts_unknown(siglip, tmp_path):
    pixels = random_pixels(7)
    write_clip(tmp_path / "query.mkv", pixels)
    for label in LABELS[:2]:
        shutil.rmtree(tmp_path / "examples", ignore_errors=True)
        write_clip(tmp_path / "examples" / label / "one.mkv", pixels[1:])
        [row] = classify("query.mkv", LABELS, support="examples", settings=siglip)
        assert row.label == label
        assert row.score > classify("query.mkv", LABELS, settings=siglip)[0].score


def test_a_video_that_is_also_an_example_gets_its_label(siglip, videos, tmp_path):
    for label in LABELS[:2]:
        (folder := tmp_path / f"examples of {label}" / label).mkdir(parents=True)
        shutil.copy(videos / "RideBike" / "1.mp4", folder)
        assert (
            classify(videos / "RideBike" / "1.mp4", LABELS, support=folder.parent, settings=siglip)[0].label
            == label
        )


def test_unknown_follows_the_score(siglip, videos):
    middle = np.median([row.score for row in classify(videos, LABELS, settings=siglip)])
    rows = classify(videos, LABELS, settings=siglip | {"testv.unknown_below": middle})
    assert [row.label == "unknown" for row in rows] == [row.score < middle for row in rows]


def test_a_timeline_finds_where_the_subject_changes(vidlens, tmp_path):
    scenes = {"a": np.full((40, 48, 48, 3), 20), "b": np.full((40, 48, 48, 3), (240, 30, 30))}
    for label, pixels in scenes.items():
        write_clip(tmp_path / "examples" / label / "one.mkv", pixels[:8])
    write_clip(
        tmp_path / "long.mkv", np.concatenate([scenes["a"], scenes["b"][:10], scenes["a"][:20]]), fps=1
    )
    (tmp_path / "empty.mp4").touch()
    options = "--labels", "a,b", "--support", "examples", "--timeline", "--out", "out.jsonl"
    assert vidlens("classify", "long.mkv", "empty.mp4", *options)[0] == 3
    rows = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    result = [(row["video"], row["label"], row["start_seconds"], row["end_seconds"]) for row in rows]
    assert result == [("long.mkv", "a", 0, 40), ("long.mkv", "b", 40, 50), ("long.mkv", "a", 50, 70)]


def test_the_cache_command_shows_and_prunes(vidlens):
    vidlens("classify", "videos", "--labels", "a,b")
    assert "frames\t" in vidlens("cache")[1]
    left = vidlens("cache", "--prune", "--kind", "frames")[1]
    assert "frames\t" not in left and "texts\t" in left


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-Ximporttime", "-m", "vidlens", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "classify" in done.stdout
    assert not imported & {"torch", "numpy", "pydantic", "av", "pyarrow"}


def test_a_pipe_that_lacks_a_letter_still_gets_the_rows(monkeypatch):
    monkeypatch.setattr("sys.stdout", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    print_table({"label": ["café", "走る"]})
    assert pipe.buffer.getvalue().decode("cp1252").split() == ["label", "café", "\\u8d70\\u308b"]
