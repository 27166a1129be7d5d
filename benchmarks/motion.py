"""Seconds a clip for V-JEPA 2 on a CPU, beside stock transformers on the same decoded frames.

The ratio is to the fastest of the stock model's float precisions. It runs all 24 blocks, and vidlens 20.
"""

import time
import warnings
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity, layer_norm
from transformers import VJEPA2Model

from benchmarks.inputs import collection
from vidlens.features.blocks import Encoded
from vidlens.models.families.vjepa2 import MEAN, STD
from vidlens.models.weights import pretrained_model
from vidlens.params import Params
from vidlens.params.compute import ComputeParams
from vidlens.video.decode import read_frames

CLIPS, TURNS = 2, 3
LONGEST_SECONDS = 30  # a slower contestant, as one in emulated bf16 is, gets one turn
Embed = Callable[[Tensor], Tensor]


def stock(network: Any, dtype: torch.dtype) -> Embed:
    @torch.inference_mode()
    def embed(pixels: Tensor) -> Tensor:
        clips = ((pixels / 255 - torch.tensor(MEAN)) / torch.tensor(STD)).movedim(-1, 2).to(dtype)
        return network(clips, skip_predictor=True).last_hidden_state.float()

    return embed


def timed(embed: Embed, pixels: Tensor) -> tuple[float, Tensor]:
    """The median seconds a clip, and each clip's mean token."""
    times: list[float] = []
    while len(times) < TURNS and sum(times) < LONGEST_SECONDS:
        start, tokens = time.perf_counter(), embed(pixels)
        times.append(time.perf_counter() - start)
    return median(times) / len(pixels), layer_norm(tokens, tokens.shape[-1:]).flatten(1, -2).mean(1)


def run(videos: Path | None) -> dict[str, Any]:
    motion = Params().motion
    source = Encoded("motion").source(Params(compute=ComputeParams(device="cpu")))
    encoder, clips = source.encoder.load(), collection(videos).videos[:CLIPS]
    frames = [read_frames(video, motion.frames, sizing=encoder.sizing).pixels for video in clips]
    pixels = torch.from_numpy(np.stack(frames))
    network = pretrained_model(VJEPA2Model, source.encoder.model, crop_size=encoder.sizing.side)
    runs = {
        "vidlens": timed(encoder.embed_patches, pixels),
        "fp32": timed(stock(network, torch.float32), pixels),
        "bf16": timed(stock(deepcopy(network).bfloat16(), torch.bfloat16), pixels),
    }
    del network.encoder.layer[len(encoder.network.blocks) :]
    network.encoder.layernorm = torch.nn.Identity()
    runs["fp32, our blocks"] = timed(stock(network, torch.float32), pixels)
    with warnings.catch_warnings(action="ignore"):  # it is deprecated, and still the one-line way
        integers = torch.ao.quantization.quantize_dynamic(network)
    runs["dynamic int8, our blocks"] = timed(stock(integers, torch.float32), pixels)
    seconds = {name: taken for name, (taken, _) in runs.items()}
    return {
        "ratio": min(seconds["fp32"], seconds["bf16"]) / seconds["vidlens"],
        "seconds_per_clip": seconds,
        "precision": source.encoder.precision,
        "least_cosine_of_the_mean_token_to_fp32": {
            name: cosine_similarity(runs[name][1], runs["fp32, our blocks"][1]).min().item()
            for name in ("vidlens", "dynamic int8, our blocks")
        },
    }
