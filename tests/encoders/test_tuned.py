"""BIKE, ViFi-CLIP and BLIP."""

import json
import string
import sys
from types import SimpleNamespace
from unittest.mock import patch

import pytest
import torch
import transformers
from safetensors.torch import load_file
from torch.nn.functional import cosine_similarity, normalize
from torch.testing import assert_close
from transformers.image_utils import (
    IMAGENET_DEFAULT_MEAN,
    IMAGENET_DEFAULT_STD,
    OPENAI_CLIP_MEAN,
    OPENAI_CLIP_STD,
)

from tests.clips import random_clip
from tests.encoders import original
from tests.tiny import TOWER, VISION, letter_tokenizer, tiny_clip
from vidlens import VidlensError, classify
from vidlens.features.source import FeatureSource
from vidlens.models.encoders import ENCODERS, load_encoder
from vidlens.models.encoders.bike import TemporalHead
from vidlens.params.compute import ComputeParams
from vidlens.params.features import FeaturesParams
from vidlens.video.decode import Square

TEXTS = ["a dog.", "walking with a dog in the park.", "x " * 500]
PIXELS = torch.randint(256, (3, 32, 32, 3), dtype=torch.uint8, generator=torch.Generator().manual_seed(0))
CLIP = original.random_state(original.clip_shapes(len(letter_tokenizer())))
HEAD = original.random_state(original.head_shapes(original.DIM))
CLOSE = {"atol": 1e-3, "rtol": 1e-3}


def wrapped(state):
    return {f"module.{key}": value for key, value in state.items()}


def save_bike(path, towers=CLIP, head=HEAD, **more):
    saved = {"epoch": 30, "model_state_dict": wrapped(towers), "fusion_model_state_dict": wrapped(head)}
    torch.save(saved | more, path)
    return str(path)


def save_vifi(path, towers=CLIP, **more):
    def renamed(key):
        if key.startswith("visual."):
            return key.replace("visual", "image_encoder")
        return key if key == "logit_scale" else f"text_encoder.{key}"

    state = {renamed(key): value for key, value in towers.items() if key != "token_embedding.weight"}
    state["prompt_learner.complete_text_embeddings"] = torch.zeros(4, 77, 32)
    node = type("CfgNode", (dict,), {"__module__": "yacs.config"})
    config = node(DATA=node(NUM_FRAMES=32))
    vars(config)["__immutable__"] = True
    yacs = SimpleNamespace(CfgNode=node)
    with patch.dict(sys.modules, {"yacs": yacs, "yacs.config": yacs}):
        torch.save({"model": wrapped(state), "max_accuracy": 83.9, "config": config} | more, path)
    return str(path)


SAVERS = {"bike": save_bike, "vifi-clip": save_vifi}


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return str(tiny_clip(tmp_path_factory.mktemp("clip")))


@pytest.fixture(scope="module")
def blip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blip")
    letters = string.ascii_lowercase + "."
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    transformers.BertTokenizer(vocab={word: index for index, word in enumerate(words)}).save_pretrained(
        folder
    )
    spread = {"initializer_range": 0.2}
    text = TOWER | spread | {"vocab_size": len(words), "max_position_embeddings": 40}
    config = transformers.BlipConfig(
        text_config=text, vision_config=VISION | spread, image_text_hidden_size=16, **spread
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        transformers.BlipForImageTextRetrieval(config).save_pretrained(folder)
    processor = {
        "image_processor_type": "BlipImageProcessor",
        "size": {"height": 32, "width": 32},
        "image_mean": OPENAI_CLIP_MEAN,
        "image_std": OPENAI_CLIP_STD,
    }
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))
    return str(folder)


def load(name, model, checkpoint=None, precision="fp32"):
    return load_encoder(ENCODERS[name].target, model, checkpoint, "auto", precision, "")


def assert_is_clip(encoder, state, mean, std):
    assert_close(encoder.embed_frames(PIXELS), original.encode_images(state, PIXELS, mean, std), **CLOSE)
    tokens = letter_tokenizer()(TEXTS, truncation=True).input_ids
    texts = torch.stack([original.encode_text(state, ids) for ids in tokens])
    assert_close(encoder.embed_texts(TEXTS), texts, **CLOSE)
    assert encoder.sizing == Square(32, short_side=36)  # as 224 is to 256


def test_bike_computes_what_its_checkpoint_means(clip, tmp_path):
    encoder = load("bike", clip, save_bike(tmp_path / "bike.pt"))
    assert_is_clip(encoder, CLIP, OPENAI_CLIP_MEAN, OPENAI_CLIP_STD)
    frames = torch.randn(2, 8, original.DIM, generator=torch.Generator().manual_seed(0))
    assert_close(encoder.temporal_head(frames), original.relate(HEAD, frames), **CLOSE)
    with pytest.raises(VidlensError, match="is 78, but BIKE takes at most 77"):
        encoder.temporal_head(torch.zeros(1, 78, original.DIM))


def test_bikes_full_size_head_has_the_official_keys():
    with torch.device("meta"):
        head = TemporalHead(transformers.CLIPConfig())  # the defaults are ViT-B's
    shapes = {key: tuple(value.shape) for key, value in head.state_dict().items()}
    assert len(shapes) == 73
    assert shapes == original.head_shapes(512)
    assert head.transformer.resblocks[0].attn.num_heads == 8


def test_vifi_clip_takes_its_token_embedding_from_clip(clip, tmp_path):
    stock = load_file(f"{clip}/model.safetensors")["text_model.embeddings.token_embedding.weight"]
    encoder = load("vifi-clip", clip, save_vifi(tmp_path / "vifi.pth"))
    assert_is_clip(
        encoder, CLIP | {"token_embedding.weight": stock}, IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
    )


def test_blip_gives_the_retrieval_models_similarities(blip):
    images = transformers.AutoImageProcessor.from_pretrained(blip)(list(PIXELS.numpy()), return_tensors="pt")
    tokens = transformers.AutoTokenizer.from_pretrained(blip)(
        TEXTS, padding=True, truncation=True, max_length=40, return_tensors="pt"
    )
    stock = transformers.BlipForImageTextRetrieval.from_pretrained(blip).eval()
    with torch.inference_mode():
        expected = stock(tokens.input_ids, images.pixel_values, False, tokens.attention_mask).itm_score
    encoder = load("blip", blip)
    texts = encoder.embed_texts(TEXTS)
    assert expected.std(0).min() > 0.005 and expected.std(1).min() > 0.005
    assert_close(normalize(encoder.embed_frames(PIXELS)) @ normalize(texts).T, expected, **CLOSE)
    assert_close(encoder.embed_texts(TEXTS[:1]), texts[:1], **CLOSE)  # whatever the padding
    assert cosine_similarity(load("blip", blip, precision="bf16").embed_texts(TEXTS), texts).min() > 0.99


def test_blip_refuses_another_architecture(clip):
    with pytest.raises(VidlensError, match=r"does not fit the model.*missing"):
        load("blip", clip)


@pytest.mark.parametrize("name", ["bike", "blip", "vifi-clip"])
def test_classifies_videos(name, clip, blip, tmp_path):
    settings = {"features.encoder": name, "features.model": blip if name == "blip" else clip}
    if name in SAVERS:
        settings["features.checkpoint"] = SAVERS[name](tmp_path / "weights.pt")
    for seed, video in ((0, "a.mkv"), (1, "b.mkv"), (0, "c.mkv")):
        random_clip(tmp_path / "videos" / video, seed)
    a, b, copy = classify(tmp_path / "videos", ["run", "swim"], settings=settings)
    assert {a.label, b.label} <= {"run", "swim"}
    assert (a.label, a.score) == (copy.label, pytest.approx(copy.score))
    assert a.score != b.score


@pytest.mark.parametrize("name", SAVERS)
def test_a_checkpoint_that_does_not_fit_is_refused_with_its_keys(name, clip, tmp_path):
    towers = CLIP | {"visual.proj": torch.zeros(32, 8), "visual.temporal_embedding": torch.zeros(8)}
    del towers["logit_scale"]
    with pytest.raises(VidlensError) as refusal:
        load(name, clip, SAVERS[name](tmp_path / "weights.pt", towers))
    assert (
        "1 missing (logit_scale); 1 unexpected (visual.temporal_embedding); "
        "1 misshapen (visual_projection.weight)"
    ) in str(refusal.value)


def test_a_wrong_head_or_the_other_encoders_file_is_refused(clip, tmp_path):
    with pytest.raises(VidlensError, match=r"73 missing \(frame_position_embeddings"):
        load("bike", clip, save_bike(tmp_path / "headless.pt", head={}))
    with pytest.raises(VidlensError, match='it has no "model_state_dict"'):
        load("bike", clip, save_vifi(tmp_path / "vifi.pth"))


@pytest.mark.parametrize("name", SAVERS)
def test_a_missing_checkpoint_says_where_to_get_it(name, clip, tmp_path):
    for checkpoint in (None, str(tmp_path / "absent.pt")):
        with pytest.raises(VidlensError, match=r"^features\.checkpoint .* https://github\.com/\S+$"):
            FeatureSource(
                FeaturesParams(encoder=name, model=str(clip), checkpoint=checkpoint), ComputeParams()
            )


@pytest.mark.parametrize("name", SAVERS)
def test_no_pickled_code_runs(name, clip, tmp_path):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    with pytest.raises(VidlensError, match="cannot load"):
        load(name, clip, SAVERS[name](tmp_path / "weights.pt", extra=Marker()))
    assert not (tmp_path / "ran").exists()
