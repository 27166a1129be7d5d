"""Support-set dilation (TeST-V Eq. 5): m prompts x n generated clips for each class."""

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from vidlens.compute.device import DTYPES, pick_device, pick_precision
from vidlens.compute.items import Task, map_items
from vidlens.console import say
from vidlens.datasets.names import words
from vidlens.errors import VidlensError
from vidlens.models.text_to_video import GENERATORS, Sampling, choose_sampling
from vidlens.models.text_to_video.estimate import time_estimate
from vidlens.params.compute import ComputeParams
from vidlens.params.generate import GenerateParams
from vidlens.store.cache import Arrays, ItemCache, as_array, fingerprint
from vidlens.store.digest import digest
from vidlens.store.files import write_file
from vidlens.store.migration import stored_key
from vidlens.video.source import Video
from vidlens.video.write import encode_video


@dataclass(frozen=True)
class PlannedClip:
    label: str
    prompt: str
    seed: int
    file: str  # relative, and safe whatever the class is called


def plan_clips(descriptions: Mapping[str, Sequence[str]], params: GenerateParams) -> list[PlannedClip]:
    """No clip's prompt or seed depends on m, n or the other classes, so a larger plan holds a smaller one.

    A class with fewer than m descriptions goes through them again with new seeds.
    """
    clips = []
    for number, (label, prompts) in enumerate(descriptions.items()):
        folder = f"{number:03}-" + re.sub(r"\W+", "-", words(label))[:40].strip("-")
        for slot in range(params.prompts_per_class):
            lap, prompt_index = divmod(slot, len(prompts))
            prompt = prompts[prompt_index]
            for take in range(params.clips_per_prompt):
                seed = int(fingerprint([params.seed, words(label), prompt, lap, take])[:12], 16)
                clips.append(PlannedClip(label, prompt, seed, f"{folder}/{slot:02}-{take:02}.mp4"))
    return clips


def generate_clips(
    descriptions: Mapping[str, Sequence[str]], params: GenerateParams, compute: ComputeParams, folder: Path
) -> dict[PlannedClip, Video]:
    """Make the clips that the cache lacks, and write them all in `folder`."""
    generator, sampling = GENERATORS[params.generator], choose_sampling(params)
    precision = pick_precision(params.precision, compute)
    if params.precision == "auto" and precision == "fp16":
        precision = generator.gpu_precision
    source, device = params.model or generator.model, compute.device
    weights = fingerprint(generator.backend.weights(source, params.checkpoint))
    task = _Generation(params.generator, source, params.checkpoint, weights, sampling, precision, device)

    clips = plan_clips(descriptions, params)
    cache = ItemCache(task.kind)
    missing = sum(task.key(clip) not in cache for clip in clips)
    m, n = params.prompts_per_class, params.clips_per_prompt
    say(f"{len(clips)} clips ({len(descriptions)} classes x {m} prompts x {n}): {missing} to make.")
    if short := sum(len(prompts) < m for prompts in descriptions.values()):
        say(f"{short} classes have fewer than {m} descriptions, so theirs are used again with new seeds.")
    if missing:
        say(time_estimate(generator, sampling, missing, precision, compute))

    compute = compute.model_copy(update={"workers": 1})  # nothing to read: more threads would only queue up
    made, videos = map_items(task, {clip.file: [clip] for clip in clips}, compute), {}
    for clip, (_, [item]) in zip(clips, made, strict=True):
        write_file(path := folder / clip.file, item["mp4"].tobytes())
        videos[clip] = Video(path.as_posix(), path, digest(path))
    return videos


@dataclass(frozen=True)
class _Generation(Task):
    name: str
    source: str
    checkpoint: str
    weights: str
    sampling: Sampling
    precision: str
    device: str
    kind = "clips"

    def key(self, clip: PlannedClip) -> object:
        """The request alone, since clips take hours."""
        model = {"generator": self.name, "weights": self.weights, "precision": self.precision}
        asked = {"sampling": asdict(self.sampling), "prompt": clip.prompt, "seed": clip.seed}
        return stored_key(self.kind, model | asked)

    @torch.no_grad()
    def compute(self, clips: Sequence[PlannedClip]) -> list[Arrays]:
        [clip] = clips
        try:
            # Noise is drawn on the CPU, so a seed means the same on every device.
            frames = _load(self)(clip.prompt, torch.Generator().manual_seed(clip.seed))
        except torch.OutOfMemoryError:
            raise VidlensError(
                f"{self.name} ran out of GPU memory. Lower generate.frames, height or width."
            ) from None
        if not np.isfinite(frames).all():
            raise VidlensError(f"{self.name} gave NaN in {self.precision}. Try generate.precision: fp32.")
        pixels = (frames.clip(0, 1) * 255).round().astype(np.uint8)
        return [{"mp4": as_array(encode_video(pixels, GENERATORS[self.name].fps, False))}]


@functools.lru_cache(maxsize=1)
def _load(task: _Generation) -> Any:
    generator, dtype, device = GENERATORS[task.name], DTYPES[task.precision], pick_device(task.device)
    return generator.backend.load(generator, task.source, task.checkpoint, task.sampling, dtype, device)
