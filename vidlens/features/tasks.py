"""Encoding frames, clips and texts, as cached tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from vidlens.compute.device import pick_device
from vidlens.compute.processes import offload
from vidlens.features.patches import pool_patches
from vidlens.models.encoders import load_encoder
from vidlens.store.cache import Arrays
from vidlens.store.code import code_digest
from vidlens.video import decode
from vidlens.video.source import Sample, Video


class Frame(NamedTuple):
    """A `Sample` of one position."""

    video: Video
    parts: int
    position: int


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
        return load_encoder(
            self.target, self.model, self.checkpoint, self.device, self.precision, self.revision
        )


@dataclass(frozen=True)
class EncodeFrames:
    encoder: EncoderSpec
    batch_size: int
    exact: bool = False  # see `decode.read_frames`
    kind = "frames"

    def key(self, item: Frame) -> object:
        return [*self.encoder.key(EncodeFrames), *item.video.picture_key, *item[1:], self.exact]

    def read(self, items: Sequence[Frame]) -> list[decode.Frames]:
        samples = [Sample(video, parts, (position,)) for video, parts, position in items]
        # Beside a model on a CPU, threads augment fast enough.
        if samples[0].video.augmentation and pick_device(self.encoder.device).type != "cpu":
            return offload(decode.read_samples, samples, self.encoder.load().sizing, self.exact)
        return decode.read_samples(samples, self.encoder.load().sizing, self.exact)

    def compute(self, inputs: Sequence[decode.Frames]) -> list[Arrays]:
        pixels = torch.from_numpy(np.concatenate([frame.pixels for frame in inputs]))
        features = self.encoder.load().embed_frames(pixels).half().numpy()
        return [
            {"feature": feature, "seconds": np.array(frame.seconds[0])}
            for feature, frame in zip(features, inputs, strict=True)
        ]


@dataclass(frozen=True)
class EncodeClips:
    """For an encoder whose frames interact. Patch tokens are pooled at once: a clip's take megabytes."""

    encoder: EncoderSpec
    batch_size: int
    gives_patches: bool
    kind = "motion"

    def key(self, item: Sample) -> object:
        return [*self.encoder.key(EncodeClips), *item.video.picture_key, *item[1:]]

    def read(self, items: Sequence[Sample]) -> list[decode.Frames]:
        return decode.read_samples(items, self.encoder.load().sizing)

    def compute(self, inputs: Sequence[decode.Frames]) -> list[Arrays]:
        encoder, pixels = self.encoder.load(), torch.from_numpy(np.stack([clip.pixels for clip in inputs]))
        features = (
            pool_patches(encoder.embed_patches(pixels)) if self.gives_patches else encoder.embed_clips(pixels)
        )
        return [
            {"feature": feature, "seconds": np.array(np.median(clip.seconds))}
            for feature, clip in zip(features.half().numpy(), inputs, strict=True)
        ]


@dataclass(frozen=True)
class EncodeTexts:
    encoder: EncoderSpec
    batch_size = 64
    kind = "texts"

    def key(self, item: str) -> object:
        return [*self.encoder.key(EncodeTexts), item]

    def read(self, items: Sequence[str]) -> Sequence[str]:
        return items

    def compute(self, inputs: Sequence[str]) -> list[Arrays]:
        return [{"feature": feature} for feature in self.encoder.load().embed_texts(inputs).numpy()]
