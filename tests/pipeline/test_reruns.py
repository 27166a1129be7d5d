"""What runs again after a change, shown by counting stages and cached items."""

import json
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import vidlens
from tests.clips import random_clip
from tests.pipeline import warm
from tests.projects import class_folders, configure, dvc, make_project, run, worked
from vidlens.datasets.tables import read_index


def repro(project, *arguments):
    return worked(warm.dvc(project, "repro", *arguments).log)


def computed(run, before):
    """How many items of each kind were written since `before`."""
    return Counter(kind for (kind, _), _ in run.items().items() - before.items())


def test_a_second_run_does_nothing(testv_run):
    assert warm.dvc(testv_run.project, "repro").log.count("Running stage") == 1
    assert json.loads(warm.dvc(testv_run.project, "status", "--json").log) == {"watch": ["always changed"]}
    assert run(testv_run.project, "git", "status", "--short").stdout == " M params.yaml\n?? dvc.lock\n"


def test_an_unreadable_video_is_counted_while_the_rest_finish(finished_testv):
    results = finished_testv.project / "results"
    metrics = json.loads((results / "metrics.json").read_text())
    assert (metrics["videos"], metrics["skipped"]) == (10, 1)
    assert len(pq.read_table(results / "predictions.parquet")) == 10
    assert "RideBike/broken.mp4" in (results / "report.html").read_text()


def test_the_learning_rate_reruns_only_classify_and_report(testv_run):
    before = testv_run.items()
    configure(testv_run.project, {"testv.lr": 0.01, "compute.workers": 1})
    assert repro(testv_run.project) == ["classify", "report"]
    assert computed(testv_run, before) == {}


def test_one_stage_alone(testv_run):
    before = testv_run.items()
    configure(testv_run.project, {"generate.clips_per_prompt": 2})
    assert repro(testv_run.project, "-s", "generate") == ["generate"]
    assert computed(testv_run, before) == {"clips": 4}
    assert list(json.loads(warm.dvc(testv_run.project, "status", "--json").log)) == [
        "watch",
        "features",
        "report",
    ]


def test_a_new_video_encodes_no_other_videos_frames(testv_run):
    configure(testv_run.project, {"testv.weights": "none", "features.stop_margin": None})
    repro(testv_run.project)
    before = testv_run.items()
    random_clip(testv_run.project / "videos/RideBike/new.mp4", seed=99)
    assert repro(testv_run.project) == [
        "index",
        "prompts",
        "enhance",
        "features",
        "support",
        "classify",
        "report",
    ]
    assert computed(testv_run, before)["frames"] == 4


def test_switching_method_and_back_recomputes_nothing(pca_run, finished_testv):
    project, before, by_pca = pca_run.project, pca_run.items(), pca_run.outputs()
    assert json.loads(by_pca["results/model/model.json"])["params"]["method"] == "pca"
    assert "data/features/UNUSED" in by_pca
    for method, outputs in (("testv", finished_testv.outputs()), ("pca", by_pca)):
        assert warm.dvc(project, "exp", "run", "-S", f"method={method}").log.count("Running stage") == 1
        assert pca_run.outputs() == outputs
    assert computed(pca_run, before) == {}
    assert "# frames sampled" in (project / "params.yaml").read_text()
    assert ".mp4" not in run(project, "git", "log", "--all", "--name-only").stdout
    assert "top1" in warm.dvc(project, "exp", "show", "--csv").log
    warm.dvc(project, "plots", "show")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("encoder: siglp", 'error: params.yaml: features.encoder is "siglp". Choose from:'),
        ("videos: nowhere", "nowhere"),
    ],
)
def test_a_wrong_parameter_or_path_gets_one_line(tmp_path, settings, cause):
    """With no environment activated, too."""
    project = make_project(tmp_path / "work", class_folders(tmp_path / "videos", per_class=1))
    file, key = project / "params.yaml", settings.split()[0]
    file.write_text(file.read_text().replace(f"  {key}", f"  {settings} #"))
    failed = dvc(project, "repro", check=False, PATH="/usr/bin:/bin")
    assert failed.returncode
    assert cause in next(line for line in failed.stdout.splitlines() if line.lower().startswith("error"))
    assert "Traceback" not in failed.stdout


def test_a_stage_that_is_not_needed_does_not_import_torch(tmp_path):
    project = make_project(tmp_path / "work", class_folders(tmp_path / "videos", per_class=1))
    log = run(project, "sh", "stages/run.sh", "percept", PYTHONPROFILEIMPORTTIME="1").stdout
    assert "percept is not needed" in log
    assert "pydantic" in log
    assert "torch" not in log
    assert [path.relative_to(project) for path in project.glob("data/*/*")] == [Path("data/percept/UNUSED")]


def test_a_new_test_video_retrains_nothing(pca_run):
    project, index = pca_run.project, read_index(pca_run.project / "data/index")
    [split] = index.splits
    rows = [
        f"{name},{name.partition('/')[0]},{'test' if name in split.test else 'train'}"
        for name in index.videos
    ]
    (project / "labels.csv").write_text(
        "\n".join(["video,label,split", *rows, "RideBike/new.mp4,RideBike,test"])
    )
    random_clip(project / "videos/RideBike/new.mp4", seed=99)
    configure(project, {"dataset.annotations": "labels.csv"})
    before = pca_run.items()
    assert "classify" in repro(project)
    assert computed(pca_run, before)["activations"] > 0 == computed(pca_run, before)["checkpoints"]


def test_a_project_learns_from_labelled_spans(tiny_encoders, tmp_path):
    rows = ["video,start_seconds,end_seconds,label", "0.mp4,0,0.2,fall", "0.mp4,0.2,0.5,walk", "1.mp4,,,"]
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    videos = class_folders(tmp_path / "videos", per_class=1)
    project = make_project(tmp_path / "work", videos, tiny_encoders, annotations=tmp_path / "labels.csv")
    repro(project)
    assert pq.read_table(project / "results/predictions.parquet")["video"].to_pylist() == ["RideBike/1.mp4"]
    support = pq.read_table(project / "results/model/support.parquet").to_pydict()
    assert support["video"] == ["brush_hair/0.mp4 at 0-0.2 s", "brush_hair/0.mp4 at 0.2-0.5 s"]
    assert len(set(map(tuple, support["span"]))) == 2


def test_training_videos_with_several_labels_teach_a_project_tags(siglip, tmp_path):
    rows = ["video,labels,split", "0.mp4,fall; walk,train", "1.mp4,walk,train", "2.mp4,background,train"]
    (tmp_path / "labels.csv").write_text("\n".join([*rows, "3.mp4,fall,test", "4.mp4,background,test"]))
    videos, settings = class_folders(tmp_path / "videos"), siglip | {"motion.encoder": "none"}
    project = make_project(tmp_path / "work", videos, settings, annotations=tmp_path / "labels.csv")
    repro(project)
    in_project = pq.read_table(project / "results/predictions.parquet").to_pydict()
    trained = vidlens.train(videos, tmp_path / "labels.csv", settings=settings)
    outside = trained.classify([videos / name for name in in_project["video"]]).columns()
    assert (in_project["labels"], in_project["score"]) == (
        outside["labels"],
        pytest.approx(outside["score"], abs=1e-3),
    )
    untagged = next(
        line for line in (project / "results/per_class.csv").read_text().split() if "backg" in line
    )
    assert untagged.startswith(f"background,1,{in_project['labels'].count([])},")
