import csv
import json
from pathlib import Path

import numpy as np

from stages import paths
from stages import report as stage
from vidlens.datasets.index import Index, Split
from vidlens.datasets.tables import write_index, write_truth
from vidlens.methods import METHODS
from vidlens.methods.evidence import KnowledgeEvidence, SupportEvidence, save_evidence
from vidlens.params import Params
from vidlens.params.report import ReportParams
from vidlens.report.outcome import Outcome, summarise
from vidlens.report.page import write_report
from vidlens.store.scores import Scores
from vidlens.store.skipped import write_skipped

SCRIPT = "<script>alert(1)</script>"
CLASSES = [SCRIPT, "=1+1", "{{ 7 * 7 }} & co"]


def scores_of(names):
    """The classes take turns and later videos are surer. The baseline always says the first class."""
    chosen = np.eye(3, dtype=bool)[np.arange(len(names)) % 3]
    sureness = np.linspace(0.5, 0.9, len(names))[:, None]
    scores = np.where(chosen, sureness, (1 - sureness) / 2)
    return Scores(list(names), CLASSES, scores, np.tile([0.8, 0.1, 0.1], (len(names), 1)), chosen)


def labels_of(names):
    """As predicted, but for the first and last videos."""
    labels = {name: (CLASSES[index % 3],) for index, name in enumerate(names)}
    return labels | dict.fromkeys([min(names), max(names)], (CLASSES[1],))


def erosion_of(clips):
    labels = [CLASSES[index % 3] for index in range(12)]
    features = np.random.default_rng(0).normal(size=(12, 8))
    frames = np.array([1.01, 0.99, 1.005, 1])
    return SupportEvidence(list(clips.values()), labels, features, np.linspace(0.99, 1.01, 12), frames, 3)


def run_stage(clips, labels):
    split = Split("split1", tuple(CLASSES), (), tuple(clips), {})
    write_index(
        paths.INDEX, Index(clips, {name: name for name in clips}, (split,), False, {"a.mp4": "absent"})
    )
    write_truth(paths.TRUTH, {"split1": labels})
    write_skipped(paths.FEATURES, {"<b>.mp4": "it is empty"})
    scores_of(clips).save(paths.CLASSIFY / "split1/scores.h5")
    stage.run(Params())
    return {file.name: file.read_text() for file in paths.RESULTS.iterdir()}


def test_the_stage_with_labels(clips, opened, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_evidence(paths.CLASSIFY / "split1", [erosion_of(clips)])
    files = run_stage(clips, labels_of(clips))
    assert run_stage(clips, labels_of(clips)) == files
    summary = json.loads(files["metrics.json"])
    assert [summary[key] for key in ("top1", "baseline_top1", "videos", "skipped")] == [83.33, 25, 12, 2]
    assert files["confusion.csv"].splitlines()[:2] == ["actual,predicted", f"'=1+1,{SCRIPT}"]
    rows = csv.DictReader(files["per_class.csv"].splitlines())
    assert [(row["class"], row["recall"]) for row in rows][:2] == [(SCRIPT, "100.0"), ("'=1+1", "66.67")]

    page = opened(Path("results/report.html").resolve())
    assert page.inner_text("h1") == "83.3% top-1 with auto"
    assert "58.3 points above" in page.inner_text("main")
    assert page.locator(".matrix [scope=row]").all_inner_texts() == CLASSES
    assert page.locator(".matrix .hit").all_inner_texts() == ["3", "4", "3"]
    assert page.locator("#mistakes .file").all_inner_texts() == [max(clips), min(clips)]
    assert page.locator("#mistakes img").count() == 2
    assert page.locator("#skipped td").all_inner_texts() == ["<b>.mp4", "it is empty", "a.mp4", "absent"]
    assert page.locator("#support circle").count() == page.locator("#support img").count() == 12
    marks = page.locator(".marks").first.locator("i").evaluate_all("all => all.map(i => i.className)")
    assert marks == ["raised", "lowered", "raised", ""]
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_the_stage_without_labels_or_support(clips, opened, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clips["clip05.mkv"].path.unlink()
    files = run_stage(clips, {})
    assert json.loads(files["metrics.json"]) == {"videos": 12, "labelled": 0, "skipped": 2}
    assert len(files["confusion.csv"].splitlines()) == 13
    page = opened(Path("results/report.html").resolve())
    assert "top-1" not in page.inner_text("main").lower()
    assert page.locator("#classes td:first-child").all_inner_texts() == CLASSES
    assert page.locator("#typical .file").all_inner_texts() == list(clips)[-3:]
    assert page.locator("#tiles .file").first.inner_text() == min(clips)  # the least sure
    assert page.locator("#tiles img").count() == 11


def test_pca_with_several_labels_and_splits(clips, opened, tmp_path):
    frames, maps = np.full((1, 4, 32, 32, 3), 90, np.uint8), np.random.default_rng(0).random((1, 4, 2, 2))
    evidence = KnowledgeEvidence(["clip03.mkv"], frames // 3, frames, [f"A {SCRIPT}."], maps, 1 - maps)
    outcome = Outcome(scores_of(clips), labels_of(clips) | {"clip03.mkv": tuple(CLASSES)})
    write_report(
        tmp_path / "r.html", METHODS["pca"], {"split1": outcome, "split2": outcome}, clips, {}, [evidence]
    )
    page = opened(tmp_path / "r.html")
    assert page.inner_text("h1").endswith("mAP with PCA")
    assert page.locator(".accuracy .split").count() == 4
    assert page.inner_text("blockquote") == f"A {SCRIPT}."
    assert len(set(page.locator("#knowledge img").evaluate_all("all => all.map(i => i.src)"))) == 4


def test_no_thumbnails_keeps_frames_out(clips, tmp_path):
    outcomes = {"split1": Outcome(scores_of(clips), labels_of(clips))}
    write_report(
        tmp_path / "r.html",
        METHODS["testv"],
        outcomes,
        clips,
        {},
        [erosion_of(clips)],
        ReportParams(thumbnails=0),
    )
    page = (tmp_path / "r.html").read_text()
    assert "data:image/jpeg" not in page and "data:video" not in page


def test_one_video_that_fits_no_class(clips, opened, tmp_path):
    scores = Scores(["clip01.mkv"], ["run"], np.ones((1, 1)), np.ones((1, 1)), np.zeros((1, 1), bool))
    evidence = SupportEvidence([clips["clip02.mkv"]], ["run"], np.ones((1, 4)), np.ones(1), np.ones(8), 0)
    write_report(tmp_path / "r.html", METHODS["testv"], {"split1": Outcome(scores)}, clips, {}, [evidence])
    page = opened(tmp_path / "r.html")
    assert page.inner_text("#state") == "Predicted None of these" and page.is_disabled("#confirm")
    assert "No video was eroded" in page.inner_text("#support")


def test_ten_thousand_videos_make_a_small_page(clips, opened, tmp_path):
    random = np.random.default_rng(0)
    names, classes = [f"{index}.mp4" for index in range(10_000)], [f"class {index}" for index in range(400)]
    values = random.random((10_000, 400), np.float32)
    scores = Scores(names, classes, values, values[::-1], values == values.max(1, keepdims=True))
    outcome = Outcome(scores, {name: (classes[index % 400],) for index, name in enumerate(names)})
    videos, skipped = dict.fromkeys(names, clips["clip01.mkv"]), dict.fromkeys(names, "it is empty")
    write_report(tmp_path / "r.html", METHODS["zero-shot"], {"split1": outcome}, videos, skipped)
    assert (tmp_path / "r.html").stat().st_size < 1_500_000
    page = opened(tmp_path / "r.html")
    page.click("#lists [name=All]")
    assert page.locator("*").count() < 10_000
    page.fill("#filter", "9999")
    assert page.locator("#tiles .file").all_inner_texts() == ["9999.mp4"]
    assert page.locator("#classes td:first-child").count() == 400 and page.locator(".map").count() == 1


def test_a_model_that_finds_no_rare_event_is_not_praised(clips, opened, tmp_path):
    """It is right on 45 more videos in 100 than the baseline, which finds every fight."""
    names, is_fight = [f"{number}.mp4" for number in range(100)], np.arange(100) < 5
    calm, alarmed = (
        np.tile([0.1, 0.9], (100, 1)),
        np.where(np.arange(100)[:, None] < 55, [0.8, 0.2], [0.2, 0.8]),
    )
    labels = {name: ("fight" if fight else "calm",) for name, fight in zip(names, is_fight, strict=True)}
    outcomes = {"all": Outcome(Scores(names, ["fight", "calm"], calm, alarmed, calm > 0.5), labels)}
    summary = summarise(outcomes, {})
    assert (summary["gain"], next(iter(summary.items()))) == (45, ("balanced_accuracy", 50))
    assert summary["precision_at_recall"]["fight"]["90"] == 5
    write_report(
        tmp_path / "r.html", METHODS["auto"], outcomes, dict.fromkeys(names, clips["clip01.mkv"]), {}
    )
    page = opened(tmp_path / "r.html")
    assert page.inner_text("h1").startswith("50.0% balanced accuracy and 50.0% mAP")
    assert "No video was found of fight" in page.inner_text("header")
    assert "23.7 points below" in page.inner_text("main")
    assert page.locator("#curves polyline").count() == 4
