"""Seconds for one PCA training epoch: fine-tuning every block, and over cached activations.

The ratio is that of full fine-tuning to a plain mixed-precision loop with the same network, adapters and
augmentation. The backbone is a full-size SigLIP B/16 with random weights, so nothing is downloaded.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from torch.utils.data import DataLoader
from transformers import SiglipVisionConfig, SiglipVisionModel

from benchmarks.inputs import collection, empty_cache
from vidlens.compute.device import pick_device
from vidlens.compute.pool import cores
from vidlens.methods.pca.knowledge import write_knowledge
from vidlens.methods.pca.labelled import Labelled
from vidlens.methods.pca.loader import Loader
from vidlens.methods.pca.network import Batch
from vidlens.methods.pca.objective import Objective
from vidlens.methods.pca.training import Job, Trainer
from vidlens.params import Params, parse_params
from vidlens.video.decode import Square
from vidlens.video.source import Video

CLIPS, BATCH = {"cpu": 4, "cuda": 128}, {"cpu": 2, "cuda": 16}
THREE_ADAPTERS = {"blocks": 3, "knowledge": "both"}
SETTINGS: dict[str, dict[str, Any]] = {
    "full": {"backbone": {"mode": "full"}, "adapter": THREE_ADAPTERS},
    "cached": {"backbone": {"trained_blocks": 2, "merge": 1}, "adapter": THREE_ADAPTERS},
    "one_block": {"backbone": {"trained_blocks": 1}, "adapter": {"blocks": 2, "knowledge": "both"}},
}


def second_epoch(run_epoch: Callable[[int], float]) -> float:
    """The first warms up. Returning the loss makes the device finish."""
    run_epoch(1)
    start = time.perf_counter()
    run_epoch(2)
    return time.perf_counter() - start


def make_job(params: Params, videos: Sequence[Video], folder: Path) -> Job:
    named, text = {video.name: video for video in videos}, folder / "text"
    percept = Loader.plain(params, named).frozen.for_percept(params.pca.adapter.blocks, None)
    keys = dict.fromkeys(named, "")
    write_knowledge(folder, keys, (item for _, [item] in percept.run(videos, [0], params.compute)), "")
    tokens = np.random.default_rng(0).normal(size=(16, 768)).astype(np.float16)
    write_knowledge(text, keys, ({"tokens": tokens, "mask": np.ones(16, bool)} for _ in named), "")
    rows = np.arange(len(videos))
    targets = np.eye(2, dtype=np.float32)[rows % 2]
    clips = Labelled(("a", "b"), Objective("cross-entropy", False), list(named), targets, rows)
    loader = Loader.plain(params, named).informed(params.pca.adapter, folder, text)
    return Job("benchmark", loader, clips, clips)


class Batches:
    """A data set for torch's DataLoader: each batch of clips, augmented, with its knowledge."""

    def __init__(self, job: Job, sizing: Square, epoch: int) -> None:
        self.job, self.sizing, self.epoch = job, sizing, epoch
        count = len(job.training.names)
        self.rows = np.array_split(np.arange(count), count // job.loader.params.training.batch_size)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, number: int) -> tuple[Batch, np.ndarray]:
        clips, rows = self.job.training, self.rows[number]
        items = [(clips.names[row], self.epoch) for row in rows]
        return self.job.loader.batch(items, self.sizing), clips.targets[rows]


def plain(job: Job, device: torch.device) -> float:
    """The loop as PyTorch's docs show it, with a process a core to read the clips."""
    network = job.loader.network(job.first_head(), device)
    optimiser = torch.optim.AdamW(network.parameters(), 1e-5)
    scaler = torch.GradScaler(device.type, enabled=device.type == "cuda")

    def run_epoch(epoch: int) -> float:
        batches: Any = Batches(job, network.backbone.sizing, epoch)
        for batch, targets in DataLoader(batches, None, num_workers=cores()):
            with job.loader.autocast(device):
                loss = cross_entropy(network(batch.to(device)), targets.to(device))
            scaler.scale(loss).backward()
            scaler.step(optimiser)
            scaler.update()
            optimiser.zero_grad()
        return loss.item()

    return second_epoch(run_epoch)


def run(videos: Path | None) -> dict[str, Any]:
    device, samples = pick_device("auto"), collection(videos).videos
    clips = [
        replace(samples[number % len(samples)], name=str(number)) for number in range(CLIPS[device.type])
    ]
    training = {"batch_size": BATCH[device.type], "clips_per_pass": BATCH[device.type]}
    jobs = {}
    with empty_cache() as scratch:
        torch.manual_seed(0)
        SiglipVisionModel(SiglipVisionConfig()).save_pretrained(weights := scratch / "siglip")
        for name, pca in SETTINGS.items():
            pca = pca | {"backbone": pca["backbone"] | {"model": str(weights)}, "training": training}
            jobs[name] = make_job(parse_params({"pca": pca}, name), clips, scratch / name)
        seconds = {name: second_epoch(Trainer(job, job.first_head()).run_epoch) for name, job in jobs.items()}
        seconds["plain"] = plain(jobs["full"], device)
    return {
        "ratio": seconds["plain"] / seconds["full"],
        "seconds_per_clip": {name: taken / len(clips) for name, taken in seconds.items()},
        "clips": len(clips),
        "device": device.type,
    }
