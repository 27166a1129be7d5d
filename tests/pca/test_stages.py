"""The whole chain, through the stages' own entry points."""

import csv
import shutil
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest

from stages.gates import is_needed
from stages.paths import CAPTION, CLASSIFY, INDEX, MODEL, RESULTS
from stages.runner import work
from tests.chat_server import chat_server
from tests.clips import write_clip
from tests.pca.tiny import CLASSES, FRAMES, tiny_params
from vidlens import Classifier
from vidlens.datasets.tables import read_index
from vidlens.methods.evidence import load_evidence
from vidlens.store.scores import Scores
from vidlens.store.skipped import read_skipped
from vidlens.store.tables import read_table

STAGES = ("index", "enhance", "percept", "caption", "text", "classify", "report")
TRAIN, TEST = 15, 6


@pytest.fixture(scope="module")
def server():
    with chat_server() as running:
        yield running


def colours(at, several):
    return [at % 3, (at + 1) % 3] if several and at % 2 else [at % 3]


def dark_clips(folder, several=False):
    """A class is a tint. The last test clip has none, so Percept is in doubt about it."""
    noise = np.random.default_rng(0).integers(30, size=(TRAIN + TEST, FRAMES, 32, 32, 3))
    for index, pixels in enumerate(noise):
        tint = np.eye(3)[colours(index, several)].sum(0) if index < TRAIN + TEST - 1 else 1 / 3
        write_clip(folder / f"{index:02}.mkv", pixels + 40 * tint)
    return folder


def run_stages(project, weights, videos, server, changes=(), several=False, test_shift=0):
    project.mkdir()
    rows = [
        (f"{index:02}.mkv", CLASSES[colour], "train" if index < TRAIN else "test")
        for index in range(TRAIN + TEST)
        for colour in colours(index + test_shift * (index >= TRAIN), several)
    ]
    with (project / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("video", "label", "split"), *rows])
    chosen = {
        "dataset.videos": videos,
        "dataset.annotations": "labels.csv",
        "enhance.steps": ["gamma"],
        "caption.threshold": 0.8,
        "caption.captioner": {"backend": "openai", "model": "any", "base_url": server.url},
    }
    params = tiny_params(weights, chosen | dict(changes))
    with chdir(project):
        for name in STAGES:
            (RESULTS if name == "report" else Path("data", name)).mkdir(parents=True, exist_ok=True)
            if is_needed(name, params):
                work(name, params)
    return Scores.load(project / CLASSIFY / split_name(project) / "scores.h5")


def split_name(project):
    return read_index(project / INDEX).splits[0].name


def outputs(project):
    files = (file for folder in ("data", "results") for file in (project / folder).rglob("*"))
    return {str(file.relative_to(project)): file.read_bytes() for file in files if file.is_file()}


@pytest.mark.parametrize(
    ("several", "changes"),
    [
        (False, {}),
        (True, {"pca.training.loss": "asymmetric", "percept.mode": "finetuned", "pca.backbone.mode": "full"}),
        (False, {"pca.adapter.knowledge": "none", "pca.input": "enhanced"}),
        (False, {"percept.mode": "encoder", "pca.backbone.frames": 2, "pca.input": "enhanced"}),
    ],
)
def test_a_moved_model_gives_the_pipelines_predictions(
    weights, server, tmp_path, monkeypatch, several, changes
):
    chosen = {
        name: str(shutil.copytree(weights[name], tmp_path / "own" / name)) for name in ("siglip", "bert")
    }
    videos, project = dark_clips(tmp_path / "videos", several), tmp_path / "project"
    scores = run_stages(project, chosen, videos, server, changes, several)
    expected = [np.isin(range(3), colours(index, several)) for index in range(TRAIN, TRAIN + TEST - 1)]
    assert np.array_equal(scores.chosen[:-1][:, [scores.classes.index(name) for name in CLASSES]], expected)

    shutil.move(project / MODEL, tmp_path / "moved")
    for folder in (project, tmp_path / "own"):
        shutil.rmtree(folder)
    monkeypatch.setenv("VIDLENS_CACHE", str(tmp_path / "elsewhere"))
    classifier = Classifier(model=tmp_path / "moved")
    (videos / "99.mkv").write_bytes(b"not a video")
    monkeypatch.chdir(videos)
    names = sorted(path.name for path in videos.iterdir())[TRAIN:]
    again = classifier.classify(names)
    assert ([row.video for row in again], again.classes) == (scores.videos, scores.classes)
    assert list(again.skipped) == ["99.mkv"]
    assert np.array_equal(again.scores, scores.scores)
    if several:
        assert [np.isin(scores.classes, row.labels).tolist() for row in again] == scores.chosen.tolist()
    assert np.array_equal(classifier.classify(names[2]).scores, scores.scores[2:3])
    assert classifier.classify(names[-1]).scores.shape == (0, 3)


def test_test_labels_change_nothing_but_the_report(weights, server, tmp_path, monkeypatch):
    videos, first, second = dark_clips(tmp_path / "videos"), tmp_path / "first", tmp_path / "second"
    run_stages(first, weights, videos, server, {"compute.device": "cpu"})
    monkeypatch.setenv("VIDLENS_CACHE", str(tmp_path / "empty"))
    run_stages(second, weights, videos, server, {"compute.device": "cpu"}, test_shift=1)
    before, after = outputs(first), outputs(second)
    changed = {name for name in before if before[name] != after[name]}
    assert {"data/truth.parquet", "results/metrics.json"} <= changed
    kept = (
        "data/percept",
        "data/caption",
        "data/text",
        "data/classify",
        "results/model",
        "results/predictions",
    )
    assert not [name for name in changed if name.startswith(kept)]


def test_a_run_leaves_texts_curves_and_evidence_and_skips_a_broken_clip(weights, server, tmp_path):
    videos, project = dark_clips(tmp_path / "videos"), tmp_path / "project"
    for name in ("00.mkv", f"{TRAIN}.mkv"):
        (videos / name).write_bytes(name.encode() * 100)
    scores = run_stages(project, weights, videos, server, {"enhance.steps": []})
    assert len(scores.videos) == TEST - 1
    skipped = read_skipped(project / INDEX) | read_skipped(project / "data/percept")
    assert set(skipped) == {"00.mkv", f"{TRAIN}.mkv"}

    texts = read_table(project / CAPTION / split_name(project) / "texts.parquet", "texts")
    assert set(texts["source"]) == {"labels", "captioner"}
    assert {"A video of sit down.", "Something moves."} <= set(texts["text"])
    with (project / RESULTS / "curves.csv").open() as file:
        rows = [(row["model"], int(row["epoch"])) for row in csv.DictReader(file)]
    assert rows == [(model, epoch) for model in ("baseline", "pca") for epoch in range(3)]
    validation, evidence = load_evidence(project / CLASSIFY / split_name(project))[:2]
    assert validation.columns["network"] == ["without knowledge", "with knowledge"]
    assert sorted(evidence.names) == scores.videos and all(evidence.texts)
    assert evidence.with_knowledge.shape == evidence.without_knowledge.shape == (TEST - 1, FRAMES, 2, 2)
    assert evidence.with_knowledge.max() == 1
