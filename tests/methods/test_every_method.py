"""What every registered method must do, and a toy one that is registered here with one line."""

import ast
import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

import vidlens
from tests.clips import write_clip
from tests.commands import run_vidlens
from tests.pca.tiny import settings as pca_settings
from tests.pca.tiny import tiny_bert
from tests.pipeline import warm
from tests.projects import make_project
from vidlens.datasets.examples import Example
from vidlens.methods import METHODS, Entry
from vidlens.methods.protocol import TrainingSet, learn
from vidlens.methods.saved import Saved, save_model
from vidlens.methods.workspace import Workspace
from vidlens.params import Params
from vidlens.params.override import override
from vidlens.video.find import find_videos

TINTS = {"blue": (0, 0, 150), "green": (0, 150, 0), "red": (150, 0, 0)}
NAMES = [*METHODS, "toy"]


def register():
    METHODS["toy"] = Entry("tests.methods.toy:NearestColour", "Toy", stages=(), training_labels="required")


@pytest.fixture(autouse=True)
def registered():
    register()
    yield
    del METHODS["toy"]


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("videos"), np.random.default_rng(0)
    for part, count in (("train", 4), ("test", 2)):
        for name, tint in TINTS.items():
            for number in range(count):
                blocks = random.integers(90, size=(4, 4, 4, 3)) + tint
                write_clip(folder / part / name / f"{number}.mkv", blocks.repeat(8, 1).repeat(8, 2))
    return folder


@pytest.fixture(scope="module")
def settings(tmp_path_factory, tiny_encoders):
    weights = {
        "siglip": tiny_encoders["features.model"],
        "bert": str(tiny_bert(tmp_path_factory.mktemp("bert"))),
    }
    return pca_settings(weights, tiny_encoders | {"caption.threshold": 0, "compute.device": "cpu"})


def fitted(name, videos, settings, scratch):
    """The model, from all that a project would give it, and its answer for the test clips."""
    workspace = Workspace(override(Params(), settings | {"method": name}, "the test"), scratch)
    all_videos = find_videos([videos])
    others, tested = (
        [video for video in all_videos if video.name.startswith(part)] for part in ("train", "test")
    )
    if METHODS[name].training_labels == "ignored":
        training = TrainingSet(tuple(TINTS), unlabelled=others, tested=tested)
    else:
        examples = [Example(video, (video.name.split("/")[1],), video.content) for video in others]
        training = TrainingSet(tuple(TINTS), examples, tested=tested)
    model = learn(training, workspace)
    return model, workspace, tested, model.predict(tested, workspace, explain=True)


@pytest.mark.parametrize("name", NAMES)
def test_fit_predict_save_and_load(name, videos, settings, tmp_path):
    model, workspace, tested, answer = fitted(name, videos, settings, tmp_path)
    scores = answer.scores
    assert (scores.videos, scores.classes) == ([video.name for video in tested], list(TINTS))
    np.testing.assert_allclose(scores.scores.sum(1), 1, atol=1e-5)
    assert np.array_equal(scores.chosen.argmax(1), scores.scores.argmax(1))
    if METHODS[name].training_labels != "ignored":
        assert scores.scores.argmax(1).tolist() == [0, 0, 1, 1, 2, 2]
    alone = model.predict(tested[3:4], workspace).scores.scores
    np.testing.assert_allclose(alone, scores.scores[3:4], atol=1e-4)

    save_model(tmp_path / "saved", model.save)
    saved = Saved.open(shutil.move(tmp_path / "saved", tmp_path / "moved"))
    loaded = METHODS[saved.params.method].method.load(saved, saved.params, saved.multi_label)
    assert (loaded.summary(), loaded.sees_motion) == (model.summary(), model.sees_motion)
    again = loaded.predict(tested, Workspace(saved.params, tmp_path / "new"))
    np.testing.assert_allclose(again.scores.scores, scores.scores, atol=1e-5)


@pytest.mark.parametrize("name", NAMES)
def test_a_project_python_and_the_command_line_agree(name, videos, settings, tmp_path, monkeypatch):
    expected = fitted(name, videos, settings, tmp_path)[-1].scores
    labels = [expected.classes[best] for best in expected.scores.argmax(1)]
    project = make_project(tmp_path / "work", videos, settings | {"method": name})
    warm.dvc(project, "repro", prepare=register)
    table = pq.read_table(project / "results/predictions.parquet").to_pydict()
    assert (table["video"], table["label"]) == (expected.videos, labels)
    np.testing.assert_allclose(table["probability"], expected.scores.max(1), atol=1e-4)
    assert json.loads((project / "results/metrics.json").read_text())["labelled"] == 6
    page = (project / "results/report.html").read_text()
    assert METHODS[name].title in page
    assert ("How red each class is." in page) == (name == "toy")

    results = vidlens.classify(videos / "test", model=project / "results/model")
    assert [row.label for row in results] == labels
    np.testing.assert_allclose(results.scores, expected.scores, atol=1e-4)

    if METHODS[name].training_labels != "ignored":
        trained = vidlens.train(videos, settings=settings | {"method": name})
        np.testing.assert_allclose(trained.classify(videos / "test").scores, expected.scores, atol=1e-4)

    monkeypatch.chdir(project)
    assert run_vidlens("classify", videos / "test", "--model", "results/model", "--scores", "scores.csv") == 0
    header, *rows = csv.reader(Path("scores.csv").read_text().splitlines())
    assert header == ["video", *TINTS]
    np.testing.assert_allclose(np.array(rows)[:, 1:].astype(float), expected.scores, atol=1e-4)


def test_nothing_outside_the_methods_asks_which_one_it_has():
    root = Path(vidlens.__file__).parents[1]
    files = [file for folder in ("vidlens", "stages", "pipeline") for file in (root / folder).rglob("*.py")]
    asking = [
        f"{file}:{node.lineno}"
        for file in files
        if "methods" not in file.relative_to(root).parts
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Compare | ast.Subscript | ast.Match)
        and any(getattr(part, "attr", getattr(part, "id", "")) == "method" for part in ast.walk(node))
        and any(
            getattr(part, "value", None) in NAMES or isinstance(node, ast.Subscript)
            for part in ast.walk(node)
        )
    ]
    assert len(files) > 100
    assert asking == []
