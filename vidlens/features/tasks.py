"""Encoding frames, clips and texts, as cached tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy as np
import torch

from vidlens.compute.device import pick_device
from vidlens.compute.items import Task
from vidlens.compute.processes import offload
from vidlens.features.patches import pool_patches
from vidlens.models.encoders import LOADING, load_encoder
from vidlens.store.cache import Arrays
from vidlens.store.code import code_digest
from vidlens.video import decode
from vidlens.video.source import Sample


@dataclass(frozen=True)
class EncoderSpec:
    """An encoder with every default resolved."""

    target: str
    model: str
    checkpoint: str | None
    device: str
    precision: str
    revision: str

    def key(self, task: type) -> list[object]:
        return [code_digest(task, self.target), self.revision, self.precision]

    def load(self) -> Any:
        with LOADING:
            return load_encoder(*vars(self).values())


@dataclass(frozen=True)
class EncodeSamples(Task):
    """A sample -> its `feature`, (dim,) float16, and the `seconds` at which its middle is shown."""

    encoder: EncoderSpec
    batch_size: int
    exact: bool = True  # see `decode.read_frames`
    gives: str = "frames"  # then a sample is one frame. Otherwise its frames interact

    @property
    def kind(self) -> str:
        return "frames" if self.gives == "frames" else "motion"

    def key(self, item: Sample) -> object:
        return [*self.encoder.key(EncodeSamples), *item.video.picture_key, *item[1:], self.exact]

    def read(self, items: Sequence[Sample]) -> list[decode.Frames]:
        # Beside a model on a CPU, threads augment fast enough.
        if items[0].video.augmentation and pick_device(self.encoder.device).type != "cpu":
            return offload(decode.read_samples, items, self.encoder.load().sizing, self.exact)
        return decode.read_samples(items, self.encoder.load().sizing, self.exact)

    def compute(self, inputs: Sequence[decode.Frames]) -> list[Arrays]:
        pixels = torch.from_numpy(np.stack([sample.pixels for sample in inputs]))
        embed = getattr(self.encoder.load(), f"embed_{self.gives}")
        features = embed(pixels[:, 0] if self.gives == "frames" else pixels)
        if self.gives == "patches":  # pooled at once, since a clip's take megabytes
            features = pool_patches(features)
        return [
            {"feature": feature, "seconds": np.array(median(sample.seconds))}
            for feature, sample in zip(features.half().numpy(), inputs, strict=True)
        ]


@dataclass(frozen=True)
class EncodeTexts(Task):
    encoder: EncoderSpec
    batch_size = 64
    kind = "texts"

    def key(self, item: str) -> object:
        return [*self.encoder.key(EncodeTexts), item]

    def compute(self, inputs: Sequence[str]) -> list[Arrays]:
        return [{"feature": feature} for feature in self.encoder.load().embed_texts(inputs).numpy()]
