"""What commit 6a97509 saved opens whole. make_version_2.py made the archive with that commit."""

import json
import sys
import tarfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from tests.auto.test_train import tinted
from tests.pipeline import warm
from tests.projects import dvc, run
from vidlens import Classifier, classify, train
from vidlens.project import upgrade_project

# A model names local weights by their absolute path.
WEIGHTS = {"features.model": "project/siglip", "motion.model": "project/vjepa2"}
TAUGHT = ["clips", "recall", "tags", "spans", "collection", "testv"]


@pytest.fixture
def expected(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("version-2.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("expected.json").read_text())


def assert_same(columns, expected):
    assert columns.keys() == expected.keys()
    for name, values in columns.items():
        if isinstance(values[0], float):
            np.testing.assert_allclose(values, expected[name], atol=5e-3, err_msg=name)
        else:
            assert values == expected[name], name


@pytest.mark.parametrize("name", [*TAUGHT, "pca", "pca-paper"])
def test_a_model_gives_its_labels_and_scores_and_so_does_its_copy_in_todays_format(expected, name):
    model = Classifier(model=f"models/{name}", settings=WEIGHTS if name in TAUGHT else {})
    assert_same(model.classify("project/videos", save_model="again").columns(), expected[name])
    assert_same(classify("project/videos", model="again").columns(), expected[name])
    for table in Path("models", name).glob("*.parquet"):
        assert (
            pq.read_table(Path("again", table.name)).to_pydict().items()
            >= pq.read_table(table).to_pydict().items()
        )
    before, after = (
        json.loads(Path(folder, "model.json").read_text()) for folder in (f"models/{name}", "again")
    )
    assert all(after.get(fact) == before.get(fact) for fact in ("windows", "spans", "classes", "tables"))


def test_a_model_of_spans_gives_its_timeline(expected):
    segments = Classifier(model="models/spans", settings=WEIGHTS).timeline("films/2.mkv")
    assert_same(segments.columns(), expected["timeline"])


@pytest.mark.parametrize("name", TAUGHT)
def test_a_model_is_taught_more_and_keeps_its_examples(expected, name):
    def examples(folder):
        table = pq.read_table(Path(folder, "support.parquet")).to_pylist()
        return {(row["digest"], str(row.get("span")), row["label"]) for row in table if row["given"]}

    Path("more.csv").write_text("video,start_seconds,end_seconds,label\n2.mkv,6,9,fire\n")
    given = ("films", "more.csv") if name == "spans" else (tinted("more", count=2, seed=9),)
    train(*given, model=f"models/{name}", method="auto", settings=WEIGHTS).save("taught")
    assert examples("taught") > examples(f"models/{name}")
    assert len(classify("project/videos", model="taught")) == len(expected[name]["video"])


def test_a_project_upgrades_and_runs(expected):
    project = Path("project").resolve()
    run(project, "git", "init")
    (project / ".vidlens/python").write_text(sys.executable)
    assert "Run `vidlens init . --upgrade`" in dvc(project, "repro", "-f", "index", check=False).stdout
    upgrade_project(project)
    assert not list(project.rglob("*.edited-*"))
    warm.dvc(project, "repro")
    assert_same(pq.read_table(project / "results/predictions.parquet").to_pydict(), expected["project"])
