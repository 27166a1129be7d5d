"""A block that is added with one file and one registry line serves auto and PCA."""

import pytest

import vidlens
from tests.clips import random_pixels, write_clip
from vidlens.api.outputs import check_outputs
from vidlens.errors import UsageError
from vidlens.features.blocks import BLOCKS, Measured
from vidlens.params import Params

RATES = {"long": 2, "short": 8}  # the frames are noise, so only a clip's length tells its class


@pytest.fixture
def clips(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed in range(48):
        name = [*RATES][seed % 2]
        path = tmp_path / ("taught" if seed < 24 else "new") / name / f"{seed}.mkv"
        write_clip(path, random_pixels(seed // 2, frames=8), fps=RATES[name])


def right(model, **options):
    return sum(row.video.startswith(row.label) for row in vidlens.classify("new", model=model, **options))


@pytest.mark.parametrize(("method", "setting"), [("auto", "auto.blocks"), ("pca", "percept.blocks")])
def test_a_new_block_is_learned_from_and_saved(clips, tiny_encoders, monkeypatch, method, setting):
    settings = tiny_encoders | {"pca.backbone.model": tiny_encoders["motion.model"], "pca.training.epochs": 0}
    vidlens.train("taught", method=method, settings=settings | {setting: []}).save("without")
    with monkeypatch.context() as registered:
        registered.setitem(BLOCKS, "length", Measured("tests.methods.toy_block:measure"))
        vidlens.train("taught", method=method, settings=settings).save("with")
        assert (right("with"), right("without")) == (24, 12)
    with pytest.raises(UsageError, match='feature block "length"'):
        right("with")


def test_no_output_may_take_the_place_of_a_new_blocks_table(tmp_path, monkeypatch):
    monkeypatch.setitem(BLOCKS, "length", Measured("tests.methods.toy_block:measure"))
    with pytest.raises(UsageError, match="overwrite one another"):
        check_outputs(Params(), [], scores=tmp_path / "model/length.parquet", model=tmp_path / "model")


def test_auto_takes_the_rhythm_that_pca_reads(clips, tiny_encoders):
    [table, *_] = vidlens.train("taught", settings=tiny_encoders | {"auto.blocks": ["rhythm"]}).summary
    assert "rhythm" in table.text and "motion" not in table.text
    with pytest.raises(UsageError, match="Choose from: looks, rhythm, motion"):
        vidlens.train("taught", settings=tiny_encoders | {"auto.blocks": ["rythm"]})
