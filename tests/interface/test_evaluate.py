"""`vidlens evaluate`, beside a project's own stages."""

import json
import shutil
from pathlib import Path

import pytest

import vidlens
from stages.gates import STAGES, is_needed
from stages.paths import DATA, MODEL, RESULTS
from stages.runner import work
from tests.commands import run_vidlens
from tests.moments.footage import film
from tests.pca.tiny import settings as pca_settings
from tests.pca.tiny import tiny_bert
from vidlens.params import Params
from vidlens.params.override import override

TINTS = ["red", "green", "blue"]
NAMES = "--labels", ",".join(TINTS)


@pytest.fixture(autouse=True)
def videos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in range(18):
        film(f"videos/{TINTS[number % 3]}/{number}.mkv", (TINTS[number % 3], 4), seed=number)


@pytest.fixture
def settings(siglip):
    return siglip | {"motion.encoder": "none"}


@pytest.fixture
def evaluate(capsys, settings):
    """Runs the command. Returns its status, its figures and all that it said."""

    def run(*arguments):
        tiny = [] if "--model" in arguments else [f"-S{key}={value}" for key, value in settings.items()]
        Path("out.json").unlink(missing_ok=True)
        capsys.readouterr()
        status = run_vidlens("evaluate", *arguments, *tiny, "--out", "out.json")
        figures = json.loads(Path("out.json").read_bytes()) if Path("out.json").exists() else None
        return status, figures, "".join(capsys.readouterr())

    return run


@pytest.fixture
def model(settings):
    for number, tint in enumerate(TINTS * 2):
        film(f"taught/{tint}/{number}.mkv", (tint, 4), seed=100 + number)
    vidlens.train("taught", settings=settings).save("model")
    return "--model", "model"


def annotate(label=lambda number: [TINTS[number % 3]], split=lambda number: ""):
    rows = [
        f"{TINTS[number % 3]}/{number}.mkv,{name},{split(number)}\n"
        for number in range(18)
        for name in label(number)
    ]
    Path("labels.csv").write_text("video,label,split\n" + "".join(rows))
    return "--annotations", "labels.csv"


def halves(number):
    return "train" if number < 9 else "test"


def one_wrong(number):
    return [TINTS[(number + (number == 17)) % 3]]


def tags(number):
    return ["background"] if number % 8 == 0 else [TINTS[number % 3], *["odd"] * (number % 2)]


def project_figures(settings):
    params = override(Params(), {"dataset.videos": "videos"} | settings, "the test")
    RESULTS.mkdir()
    for stage in STAGES:
        (DATA / stage).mkdir(parents=True)
        if stage != "watch" and is_needed(stage, params):
            work(stage, params)
    return json.loads((RESULTS / "metrics.json").read_bytes())


@pytest.mark.parametrize("method", ["auto", "testv", "zero-shot"])
def test_class_names_get_a_projects_figures(evaluate, settings, method):
    Path("names.txt").write_text("\n".join([*TINTS, "yellow"]))
    Path("videos/red/broken.mp4").write_text("not a video")
    expected = project_figures(settings | {"method": method, "dataset.labels_file": "names.txt"})
    status, figures, said = evaluate("videos", "--labels-file", "names.txt", "--method", method)
    assert (status, list(figures.items())) == (3, list(expected.items()))
    assert (figures["labelled"], figures["skipped"]) == (18, 1)
    assert "class\tvideos\tpredicted\trecall" in said and f"top-1 {figures['top1']:.1f}%" in said


@pytest.mark.parametrize(
    ("label", "names"), [(one_wrong, "blue,green,red"), (tags, "background,blue,green,odd,red")]
)
def test_a_split_gets_a_projects_figures_from_its_model_and_from_names(evaluate, settings, label, names):
    annotations = annotate(label, halves)
    expected = project_figures(settings | {"dataset.annotations": "labels.csv"})
    assert expected["videos"] == 9 and 0 < expected["f1"] < 100
    assert evaluate("videos", *annotations, "--model", MODEL)[:2] == (0, expected)
    assert evaluate("videos", *annotations, "--labels", names)[:2] == (0, expected)


def test_pca_gets_a_projects_figures_without_the_videos_that_it_trained_on(evaluate, siglip, tmp_path):
    weights = {"bert": str(tiny_bert(tmp_path / "bert")), "siglip": siglip["features.model"]}
    expected = project_figures(pca_settings(weights, {"pca.adapter.knowledge": "none"}))
    status, figures, said = evaluate("videos", "--model", MODEL)
    assert (status, figures) == (3, expected | {"skipped": 18 - expected["videos"]})
    assert "the model was trained on it" in said

    facts = json.loads((MODEL / "model.json").read_bytes())
    del facts["trained_on"]
    (MODEL / "model.json").write_text(json.dumps(facts))
    assert "does not record its training videos" in evaluate("videos", "--model", MODEL)[2]


@pytest.mark.parametrize("split", [halves, lambda number: ""])
def test_the_test_labels_do_not_reach_the_method(settings, split):
    def answers(label):
        annotate(lambda number: label(number) if split(number) != "train" else one_wrong(number), split)
        table = vidlens.evaluate("videos", "labels.csv", labels=TINTS, settings=settings).per_class
        return table["predicted"], table["mean_score"]

    assert answers(one_wrong) == answers(lambda number: ["red"]) == answers(lambda number: TINTS[1:])


def test_labels_meet_the_models_classes(evaluate, model):
    spelled = {0: "RED", 1: "Green.", 2: "blue"}
    annotations = annotate(lambda number: [{0: "", 1: "", 2: "purple"}.get(number, spelled[number % 3])])
    status, figures, said = evaluate("videos", *annotations, *model, "--report", "page.html")
    assert (status, figures["videos"], figures["labelled"], figures["top1"]) == (0, 18, 16, 93.75)
    for text in (said, figures["warnings"][0], Path("page.html").read_text()):
        assert "has no class purple" in text


def test_several_labels_a_video_suggest_tags(evaluate, model):
    _, figures, said = evaluate("videos", *annotate(lambda number: TINTS), *model)
    assert figures["top1"] == 100 and "add --multi-label" in said
    _, figures, said = evaluate("videos", "--annotations", "labels.csv", *model, "--multi-label")
    assert "baseline_f1" in figures and "mAP" in said and "add --multi-label" not in said


def test_videos_that_the_model_was_trained_on_never_flatter_silently(evaluate, model):
    shutil.copy("taught/red/0.mkv", "videos/red/renamed.mkv")
    status, figures, said = evaluate("videos", *model)
    assert (status, figures["videos"], figures["skipped"]) == (3, 18, 1)
    assert "skipped red/renamed.mkv: the model was trained on it" in said
    status, figures, said = evaluate("taught", *model)
    assert status == 0 and "flatter" in said and "flatter" in figures["warnings"][0]


def test_mistakes_get_one_line(evaluate, model):
    Path("broken/red").mkdir(parents=True)
    Path("broken/red/a.mp4").write_text("not a video")
    for arguments, status, cause in [
        (("videos",), 2, "exactly one of"),
        (("nowhere", *model), 2, "nowhere does not exist"),
        (("videos/red", *model), 2, "No video to test on has a label"),
        (("videos/red/0.mkv", *model), 2, "is one video"),
        (("videos", *annotate(lambda number: [str(number % 3)]), *model), 2, "has no class 0, 1, 2"),
        (("videos", *NAMES, "--method", "pca"), 2, "trained"),
        (("broken", *NAMES), 1, "No labelled video is left"),
        (("broken", *model), 1, "No labelled video is left"),
    ]:
        got, figures, said = evaluate(*arguments)
        assert (got, figures) == (status, None) and cause in said.splitlines()[-1]


def test_spans_count_events_and_false_alarms(evaluate, settings):
    shots = ("grey", 6), ("red", 3), ("grey", 6), ("blue", 4), ("grey", 11), ("red", 3), ("grey", 3)
    header, rows = "video,start_seconds,end_seconds,label,split\n", ""
    for seed in range(4):
        film(f"long/{seed}.mkv", *shots, seed=seed)
    for seed in range(3):
        rows += "".join(f"{seed}.mkv,{span},train\n" for span in ("6,9,fire", "15,19,flood", "30,33,fire"))
    rows += "3.mkv,6,9,Fire,test\n3.mkv,15,19,flood,test\n3.mkv,22,25,flood,test\n"
    Path("spans.csv").write_text(header + rows)
    vidlens.train("long", "spans.csv", settings=settings).save("model")
    arguments = "long", "--annotations", "spans.csv", "--model", "model"

    status, figures, said = evaluate(*arguments, "--report", "page.html")
    assert (status, figures["videos"], figures["hours"]) == (0, 1, 0.01)
    fire, flood = (list(figures["classes"][name].values())[:5] for name in ("fire", "flood"))
    assert (fire, flood) == ([1, 1, 0, 1, 100], [2, 1, 1, 0, 0])
    assert "2 of 3 events found, 100.0 false alarms an hour" in said
    assert "false alarms per hour" in Path("page.html").read_text()

    Path("spans.csv").write_text(header + rows + "3.mkv,,,,test\n")  # the rest of it was not looked at
    assert evaluate(*arguments)[1]["false_alarms"] == 0
    assert evaluate("long/3.mkv", "--annotations", "spans.csv", "--labels", "fire,flood")[1]["events"] == 3
