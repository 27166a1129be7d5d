"""No output replaces an input, or another output."""

import os
import shutil
from pathlib import Path

import pytest
from PIL import Image

import vidlens
from tests.clips import random_pixels
from tests.commands import run_vidlens
from tests.projects import class_folders

NAMES = "videos --labels brush_hair,RideBike"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, siglip):
    folder = tmp_path_factory.mktemp("inputs")
    shutil.copytree(class_folders(folder / "videos", per_class=2), folder / "examples")
    shutil.copytree(siglip["features.model"], folder / "weights")
    shutil.copy(folder / "videos/RideBike/1.mp4", folder / "videos/film.csv")
    shutil.copy(folder / "videos/RideBike/1.mp4", folder / "like.mp4")
    (folder / "frames").mkdir()
    for number, pixels in enumerate(random_pixels(0, 3)):
        Image.fromarray(pixels).save(folder / f"frames/{number}.jpg")
    for name in ("names.csv", "names.html", "names.label-studio.xml"):
        (folder / name).write_text("brush_hair\nRideBike\n")
    (folder / "prompts.json").write_text('{"RideBike": ["a bicycle"]}')
    (folder / "labels.json").write_text('[{"video": "RideBike/1.mp4", "label": "RideBike"}]')
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VIDLENS_CACHE", str(tmp_path_factory.mktemp("cache")))
        vidlens.train(folder / "examples", settings=siglip | {"motion.encoder": "none"}).save(
            folder / "model"
        )
    return folder


@pytest.fixture(autouse=True)
def inside(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "work"))


@pytest.fixture
def refused(capsys, encoded):
    def check(line):
        before = contents()
        assert run(line) == 2
        assert "would overwrite" in capsys.readouterr().err
        assert contents() == before and not encoded

    return check


def run(line):
    return run_vidlens(*line.split(), "-Sfeatures.model=weights", "-Smotion.encoder=none")


def contents():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "classify videos --labels-file names.csv --out names.csv",
        "classify videos --labels-file names.csv --scores new/../names.csv",
        "classify videos --labels-file names.html --report names.html",
        "classify videos --labels-file names.label-studio.xml --out names.json",
        f"classify {NAMES} --out videos/film.csv",
        f"classify {NAMES} --prompts prompts.json --out prompts.json",
        f"classify {NAMES} -Sprompts.file=prompts.json --out prompts.json",
        f"classify {NAMES} --out weights/config.json",
        "classify videos --model model --out model/model.json",
        "classify videos --model model --scores model/support.parquet",
        "search videos --text bicycle --out weights/tokenizer.json",
        "evaluate videos --model model --annotations labels.json --out labels.json",
        "evaluate videos --model model --out model/model.json",
        "evaluate videos --labels-file names.html --report names.html",
        f"classify {NAMES} --out a.csv --scores videos/../a.csv",
        f"classify {NAMES} --out new/model.json --save-model new",
        f"classify {NAMES} --out a.csv --save-model a.csv/model",
    ],
)
def test_an_output_may_not_name_an_input_or_another_output(refused, line):
    refused(line)


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize(
    ("target", "name", "line"),
    [
        ("videos/RideBike/1.mp4", "a.csv", f"classify {NAMES} --out a.csv"),
        ("frames/1.jpg", "a.html", "classify frames --labels a,b --report a.html"),
        ("examples/RideBike/3.mp4", "a.jsonl", f"classify {NAMES} --support examples --scores a.jsonl"),
        ("like.mp4", "a.vtt", "search videos --like like.mp4 --out a.vtt"),
        ("model/texts.h5", "a.csv", "classify videos --model model --out a.csv"),
        ("videos/RideBike/3.mp4", "a/RideBike/1.mp4.vtt", f"classify {NAMES} --timeline --out a.vtt"),
        ("names.html", "a.csv", f"classify {NAMES} --out a.csv --report names.html"),
    ],
)
def test_nor_may_it_be_a_link_to_one(refused, link, target, name, line):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    link(Path(target).resolve(), name)
    refused(line)


def test_python_makes_the_same_check(siglip):
    Path("page.html").symlink_to("like.mp4")
    classifier = vidlens.Classifier(["a", "b"], settings=siglip)
    for call in (
        lambda: classifier.classify(Path().glob("*.mp4"), report="page.html"),
        lambda: classifier.timeline("like.mp4", report="page.html"),
        lambda: vidlens.search("videos", like="like.mp4", report="page.html", settings=siglip),
    ):
        with pytest.raises(vidlens.VidlensError, match="would overwrite the input like"):
            call()


def test_a_model_is_not_saved_over_another_by_a_roundabout_path():
    before = contents()
    assert run("train examples --save-model new/../model") == 2
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        f"classify {NAMES} --out videos/a.json --scores videos/a.csv --report videos/a.html",
        f"classify {NAMES} --timeline --out videos.vtt",
        "classify videos --model model --out model/a.json --scores model/a.parquet",
        "evaluate videos --model model --out model/metrics.json",
    ],
)
def test_results_may_be_written_into_an_input_folder_again_and_again(line):
    Path("videos/back").symlink_to(Path("videos").resolve())
    assert [run(line), run(line)] == [0, 0]


def test_every_file_of_a_model_that_an_output_could_name_is_known():
    from vidlens.api.outputs import model_files

    assert {file.name for file in Path("model").iterdir() if file.suffix != ".h5"} <= set(model_files())


def test_init_and_demo_replace_no_input():
    Path("project/results").mkdir(parents=True)
    shutil.copy("names.csv", "project/results/per_class.csv")
    Path("clips/Sunrise").mkdir(parents=True)
    shutil.copy("like.mp4", "clips/Sunrise/01.mp4")
    before = contents()
    names = "--labels-file", "project/results/per_class.csv"
    assert run_vidlens("init", "project", "--videos", "videos", *names) == 2
    assert run_vidlens("demo", "clips") == 0
    assert before.items() <= contents().items()
