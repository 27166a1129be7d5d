"""What commit c8212c0 saved opens whole. make_version_1.py made the archive with that commit."""

import json
import sys
import tarfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from tests.pipeline import warm
from tests.projects import dvc, run
from vidlens import Classifier, classify, train
from vidlens.features import sampling
from vidlens.features.clips import margin, pool
from vidlens.features.sampling import rounds
from vidlens.params import load_params
from vidlens.project import upgrade_project

WEIGHTS = {"features.model": "project/siglip"}  # a model names local weights by their absolute path


@pytest.fixture
def expected(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("version-1.tar.gz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("expected.json").read_text())


def take_its_frames(patch=setattr):
    """Version 1 took 2, 4 or 8 frames, until the best class led by the whole margin."""

    def in_doubt(frames, texts, least, seen):
        return (margin(100 * pool(frames) @ texts.T) < least).numpy()

    patch(sampling, "rounds", lambda frames: [taken for taken in rounds(frames) if len(taken) != 6])
    patch(sampling, "in_doubt", in_doubt)


@pytest.mark.parametrize("name", ["zero-shot", "tip-x", "pca", "votes"])
def test_a_model_gives_its_labels_and_from_the_same_frames_its_scores(expected, name, monkeypatch):
    model = Classifier(model=f"models/{name}", settings={} if name == "pca" else WEIGHTS)
    columns = model.classify("project/videos").columns()
    assert (columns["video"], columns["label"]) == (expected[name]["video"], expected[name]["label"])
    if name != "votes":
        take_its_frames(monkeypatch.setattr)
        probabilities = model.classify("project/videos").columns()["probability"]
        np.testing.assert_allclose(probabilities, expected[name]["probability"], atol=5e-3)


def test_a_model_of_votes_becomes_auto_with_all_its_clips_and_labels(expected, tiny_encoders, monkeypatch):
    Classifier(model="models/votes-and-examples", settings=WEIGHTS).save("migrated")
    assert json.loads(Path("migrated/model.json").read_text())["params"]["method"] == "auto"
    before, after = (
        pq.read_table(f"{folder}/support.parquet") for folder in ("models/votes-and-examples", "migrated")
    )
    assert after.drop_columns("group").to_pydict() == before.to_pydict()
    take_its_frames(monkeypatch.setattr)
    settings = WEIGHTS | {
        "features.encoder": "siglip",
        "features.precision": "fp32",
        "motion.encoder": "none",
    }
    migrated = classify("project/videos", model="migrated")
    taught_today = classify("project/videos", migrated.classes, support="examples", settings=settings)
    np.testing.assert_allclose(migrated.scores, taught_today.scores, atol=5e-3)
    assert all(row.video.startswith(row.label) for row in classify("examples", model="migrated"))
    more = train("project/videos", model="migrated", settings={"motion.model": tiny_encoders["motion.model"]})
    assert more.summary[0].columns["examples"] == [8, 8, 8]


def test_a_project_upgrades_and_runs(expected):
    project = Path("project").resolve()
    run(project, "git", "init")
    (project / ".vidlens/python").write_text(sys.executable)
    assert "Run `vidlens init . --upgrade`" in dvc(project, "repro", "-f", "index", check=False).stdout
    upgrade_project(project)
    assert not list(project.glob(".vidlens/pins/*")) and not list(project.rglob("*.edited-*"))
    params = load_params(project / "params.yaml")
    assert (params.method, params.features.encoder, params.pca.adapter.width) == ("auto", "siglip", 16)
    assert params.features.exact_frames
    warm.dvc(project, "repro", prepare=take_its_frames)
    table = pq.read_table(project / "results/predictions.parquet").to_pydict()
    assert table.keys() == expected["project"].keys()
    assert all(table[column] == expected["project"][column] for column in ("video", "baseline_label"))
    np.testing.assert_allclose(table["score"], expected["project"]["score"], atol=1e-3)
