"""A saved model is whole or absent, and damage to it is noticed."""

import shutil
from pathlib import Path

import pytest

import vidlens
from tests.auto.test_train import fading
from tests.commands import run_vidlens
from vidlens.errors import UsageError
from vidlens.prompts.texts import ClassTexts


@pytest.fixture
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return fading(Path("examples"), 4, 0)


@pytest.mark.parametrize("options", [{}, {"multi_label": True}, {"method": "pca"}])
def test_any_file_with_flipped_bytes_or_gone_is_named(examples, tiny_encoders, options):
    pca = {
        "pca.backbone.model": tiny_encoders["motion.model"],
        "pca.training.epochs": 0,
        "pca.keep": "adapted",
    }
    vidlens.train("examples", settings=tiny_encoders | pca, **options).save("model")
    names = [file.relative_to("model") for file in Path("model").rglob("*.*") if file.name != "model.json"]
    assert len(names) >= 6
    for name in names:
        file, whole = "model" / name, ("model" / name).read_bytes()
        file.write_bytes(whole[:-64] + bytes(byte ^ 255 for byte in whole[-64:]))
        with pytest.raises(UsageError, match=f"damaged: {name} is not as it was saved"):
            vidlens.classify("examples", model="model")
        file.unlink()
        with pytest.raises(UsageError, match=f"damaged: {name} is missing"):
            vidlens.train("examples", model="model")
        file.write_bytes(whole)
    shutil.copytree("model", "copy")
    assert run_vidlens("classify", "examples", "--model", "copy", "--out", "copy/results.csv") == 0
    assert len(vidlens.classify("examples", model="copy")) == 8


@pytest.mark.parametrize("exists", [False, True])
def test_a_save_that_fails_half_way_leaves_nothing_and_can_be_repeated(
    examples, tiny_encoders, monkeypatch, exists
):
    trained = vidlens.train("examples", settings=tiny_encoders)
    if exists:
        Path("model").mkdir()
    before = set(Path().rglob("*"))
    with monkeypatch.context() as failing, pytest.raises(ZeroDivisionError):
        failing.setattr(ClassTexts, "save", lambda *_: 1 / 0)  # the examples are written before the texts
        trained.save("model")
    assert set(Path().rglob("*")) == before
    trained.save("model")
    assert vidlens.classify("examples", model="model") == trained.classify("examples")


def test_what_a_killed_save_leaves_is_no_model_and_no_obstacle(examples, tiny_encoders):
    Path(f"model/.{'0' * 32}.tmp").mkdir(parents=True)
    with pytest.raises(UsageError, match="not a saved model"):
        vidlens.Classifier(model="model")
    vidlens.train("examples", settings=tiny_encoders).save("model")
    assert len(vidlens.classify("examples", model="model")) == 8
