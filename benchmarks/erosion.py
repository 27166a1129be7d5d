"""Erosion at HMDB-51's size with the paper's settings, beside the equations as they read, both in float32.

The ratio includes encoding a video's 32 views, which costs both the same.
"""

import time
from pathlib import Path
from typing import Any

import torch

from benchmarks.inputs import collection, empty_cache
from benchmarks.synthetic import World
from tests.testv import transcription
from vidlens.compute.device import pick_device
from vidlens.features.sampling import encode_clips, encode_views
from vidlens.features.source import FeatureSource
from vidlens.methods.testv.erosion import Eroder
from vidlens.methods.testv.scoring import batch_size
from vidlens.methods.testv.tipx import TipX
from vidlens.params import Params
from vidlens.params.testv import TestvParams

CLASSES, CLIPS_PER_CLASS, DIM = 51, 60, 512
VIDEOS, TRANSCRIBED = 256, 12


def encoding_seconds(videos: Path | None, views: int) -> float:
    """For the views of one video, with the model loaded."""
    params, [first, second, *_] = Params(), collection(videos).videos
    source = FeatureSource(params.features, params.compute)
    with empty_cache():
        encode_clips(source, [first])
        start = time.perf_counter()
        encode_views(source, encode_clips(source, [second]), views)
        return time.perf_counter() - start


def run(videos: Path | None) -> dict[str, Any]:
    device, params = pick_device("auto"), TestvParams(logits="tip-x", views=32)
    world = World.make(CLASSES, DIM)
    labels, asked = torch.arange(CLASSES).repeat(CLIPS_PER_CLASS), torch.arange(VIDEOS) % CLASSES
    views = world.views(world.clips(asked, rivals=asked.roll(1)), params.views)
    frames, texts, labels, views = (
        part.to(device) for part in (world.clips(labels), world.texts, labels, views)
    )

    def ours(some: torch.Tensor) -> torch.Tensor:
        eroder = Eroder(frames, texts, TipX(labels, params), params)
        left_out = torch.zeros(1, len(frames), dtype=torch.bool, device=device)
        batches = some.split(batch_size(device, len(frames) * params.views))
        return torch.cat([eroder.erode(batch, left_out, []).logits for batch in batches]).cpu()

    def direct(some: torch.Tensor) -> torch.Tensor:
        return torch.stack([transcription.erode(one, frames, texts, labels, params)[0] for one in some]).cpu()

    milliseconds, logits = {}, {}
    for name, erode, count in (("vidlens", ours, VIDEOS), ("transcription", direct, TRANSCRIBED)):
        erode(views[:2])
        start = time.perf_counter()
        logits[name] = erode(views[:count])[:TRANSCRIBED]
        milliseconds[name] = 1000 * (time.perf_counter() - start) / count
    same = logits["vidlens"].argmax(1) == logits["transcription"].argmax(1)
    encoding = 1000 * encoding_seconds(videos, params.views)
    return {
        "ratio": (encoding + milliseconds["transcription"]) / (encoding + milliseconds["vidlens"]),
        "ratio_without_encoding": milliseconds["transcription"] / milliseconds["vidlens"],
        "milliseconds_per_video": milliseconds | {"encoding its views": encoding},
        "same_predictions": f"{same.sum()} of {TRANSCRIBED}",
        "largest_logit_difference": (logits["vidlens"] - logits["transcription"]).abs().max().item(),
        "device": device.type,
    }
