"""The default encoder, downloaded on first use."""

import subprocess
import sys

import pytest
import torch
from torch.nn.functional import cosine_similarity
from transformers import AutoTokenizer

from benchmarks.encode import cosines, ours
from vidlens import classify
from vidlens.demo import SCENES, draw_demo
from vidlens.features.source import FeatureSource
from vidlens.models.encoders import ENCODERS
from vidlens.models.families.image_text import ImageText
from vidlens.models.weights import model_file, pretrained
from vidlens.params import Params


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    draw_demo(folder := tmp_path_factory.mktemp("demo"))
    return folder


def test_the_demo_is_recognised_and_a_class_left_off_is_unknown(demo):
    rows = classify(sorted(demo.glob("*/0[12].mp4")), list(SCENES)[:-1], unknown=True)
    assert [row.label for row in rows] == [
        label for label in [*list(SCENES)[:-1], "unknown"] for _ in range(2)
    ]


def test_real_clips_are_recognised(samples):
    rows = classify(
        sorted(samples.glob("awkward/*.avi")), ["boxing", "golf", "rock climbing", "a test pattern"]
    )
    assert [row.label for row in rows] == ["rock climbing", "boxing", "golf"]


def test_the_default_precision_is_sound(demo):
    params = Params()
    exact = params.features.model_copy(update={"precision": "fp32"})
    fast, slow = (
        ours(FeatureSource(some, params.compute))([demo / "CarDriving" / "01.mp4"])
        for some in (params.features, exact)
    )
    assert cosines(fast, slow)["mean"] > 0.999


@torch.inference_mode()
def test_the_default_encoder_gives_what_transformers_does():
    encoder = FeatureSource(Params().features, Params().compute).encoder.load()
    stock = ImageText(ENCODERS[Params().features.encoder].model)
    texts = ["A Café at night, 2024 🐕", "  two  spaces\tand a tab", "走る", "word " * 90]
    options = {"padding": "max_length", "max_length": 64, "truncation": True, "return_tensors": "pt"}
    ids = pretrained(AutoTokenizer, stock.source)([text.lower() for text in texts], **options).input_ids
    assert torch.equal(encoder.tokenise(texts), ids) and torch.equal(stock.tokenise(texts), ids)
    expected = stock.network.get_text_features(ids).pooler_output
    assert cosine_similarity(encoder.embed_texts(texts), expected).min() > 0.999


def test_the_default_models_four_files_in_a_folder_are_the_default_model(tmp_path):
    params = Params()
    by_name = FeatureSource(params.features, params.compute)
    for name in ("config.json", "preprocessor_config.json", "model.safetensors", "tokenizer.model"):
        (tmp_path / name).symlink_to(model_file(by_name.encoder.model, name))
    copied = FeatureSource(params.features.model_copy(update={"model": str(tmp_path)}), params.compute)
    texts = {"dog": ["A video of a dog."]}
    assert torch.equal(copied.class_texts(texts), by_name.class_texts(texts))
    assert copied.encoder.target == by_name.encoder.target


def test_the_defaults_answer_without_importing_transformers(demo):
    script = (
        "import sys, vidlens; vidlens.classify(sys.argv[1], ['car']); print('transformers' in sys.modules)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script, demo / "CarDriving" / "01.mp4"]) == b"False\n"
    )
