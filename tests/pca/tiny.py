"""Tiny backbones and BERT, saved as their real checkpoints are, and small labelled sets."""

import string
from pathlib import Path

import torch

from tests.clips import random_clip
from tests.tiny import tiny_clip, tiny_siglip, tiny_vjepa2
from vidlens.datasets.examples import Example
from vidlens.methods.pca.labelled import Labelled
from vidlens.methods.protocol import TrainingSet
from vidlens.models.backbones import r2plus1d, uniformer
from vidlens.params import Params
from vidlens.params.override import override
from vidlens.video.source import Video

FRAMES = 4
CLASSES = ("Jump", "sit_down", "Wave")


def tiny_bert(folder):
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
    tokens = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        ".",
        "video",
        "of",
        "jump",
        "sit",
        "wave",
        *letters,
    ]
    BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"hidden_size": 24, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(folder)
    return folder


def tiny_timesformer(folder):
    from transformers import TimesformerConfig, TimesformerForVideoClassification

    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 3, "num_attention_heads": 4}
    config = TimesformerConfig(image_size=32, patch_size=8, num_frames=FRAMES, **sizes)
    TimesformerForVideoClassification(config).save_pretrained(folder)
    return folder


def _with_classifier(network, classifier, path):
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm3d):
            module.running_mean.normal_(std=0.1)
    extra = {f"{classifier}.weight": torch.zeros(5, 16), f"{classifier}.bias": torch.zeros(5)}
    torch.save(network.state_dict() | extra, path)
    return path


def save_all(folder):
    """Name -> path."""
    torch.manual_seed(0)
    depths, widths = (1, 1, 1, 2), (4, 8, 8, 16)
    paths = {
        "siglip": tiny_siglip(folder / "siglip"),
        "clip": tiny_clip(folder / "clip"),
        "vjepa2": tiny_vjepa2(folder / "vjepa2"),
        "bert": tiny_bert(folder / "bert"),
        "timesformer": tiny_timesformer(folder / "timesformer"),
        "r2plus1d": _with_classifier(r2plus1d.network(depths, widths), "fc", folder / "r2plus1d.pth"),
        "uniformer": _with_classifier(uniformer.network(depths, widths), "head", folder / "uniformer.pth"),
    }
    return {name: str(path) for name, path in paths.items()}


def settings(weights, changes=()):
    """Dotted parameters that suit the tiny models, and use every part of the paper."""
    return {
        "method": "pca",
        "features.frames": FRAMES,
        "features.model": weights["siglip"],
        "percept.mode": "frozen",
        "percept.folds": 3,
        "pca.keep": "adapted",
        "pca.backbone.trained_blocks": 1,
        "pca.adapter.knowledge": "both",
        "pca.adapter.blocks": 2,
        "pca.training.views": 1,
        "text.model": weights["bert"],
        "pca.backbone.model": weights["siglip"],
        "pca.backbone.precision": "fp32",
        "pca.adapter.width": 16,
        "pca.adapter.prompts": 4,
        "pca.training.epochs": 2,
        "pca.training.lr": 1e-3,
    } | dict(changes)


def tiny_params(weights, changes=()):
    return override(Params(), settings(weights, changes), "the test")


def default_params(weights, changes=()):
    """The defaults, but for the weights."""
    tiny = {
        "features.model": weights["siglip"],
        "text.model": weights["bert"],
        "pca.backbone.model": weights["vjepa2"],
    }
    return override(Params(), {"method": "pca"} | tiny | dict(changes), "the test")


def random_videos(folder, count, seed=0):
    clips = (random_clip(folder / f"{index}.mkv", seed + index, FRAMES, 32) for index in range(count))
    return {video.name: video for video in clips}


def labelled(labels, loss="auto", groups=None):
    """From video name -> class names."""
    examples = [
        Example(Video(name, Path(name), name), tags, groups[name] if groups else name)
        for name, tags in labels.items()
    ]
    several = any(len(tags) > 1 for tags in labels.values())
    return Labelled.of(TrainingSet(CLASSES, examples, multi_label=several), loss, labels)


def in_turn(names):
    return {name: (CLASSES[index % len(CLASSES)],) for index, name in enumerate(names)}
