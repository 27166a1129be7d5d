"""Features on request. Whatever was encoded before comes from the item cache."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from vidlens.compute.device import pick_precision
from vidlens.compute.items import Mapped, map_items
from vidlens.errors import UsageError
from vidlens.features.tasks import EncoderSpec, EncodeSamples, EncodeTexts
from vidlens.models.encoders import ENCODERS
from vidlens.models.weights import is_model, pin, revision
from vidlens.params.compute import ComputeParams
from vidlens.params.features import FeaturesParams
from vidlens.store.cache import Arrays
from vidlens.store.origin import Origin
from vidlens.video.source import Sample


def stacked(items: Sequence[Arrays], name: str = "feature") -> np.ndarray:
    return np.stack([item[name] for item in items])


class FeatureSource:
    def __init__(self, params: FeaturesParams, compute: ComputeParams) -> None:
        self.params, self.compute = params, compute
        self.backend = ENCODERS[params.encoder]
        if self.backend.checkpoint and not Path(params.checkpoint or "").is_file():
            raise UsageError(
                f"features.checkpoint must be the path of {params.encoder}'s weights file, "
                f"from {self.backend.checkpoint}"
            )
        if params.checkpoint and not self.backend.checkpoint:
            raise UsageError(
                f"{params.encoder} takes no features.checkpoint. Name its weights in features.model."
            )
        model = params.model or self.backend.model
        is_default = is_model(model, self.backend.model)
        precision = pick_precision(params.precision, compute, sound=self.backend.sound if is_default else ())
        weights = "+".join(revision(source) for source in (model, params.checkpoint) if source)
        target = (is_default and self.backend.quick_target) or self.backend.target
        self.encoder = EncoderSpec(target, model, params.checkpoint, compute.device, precision, weights)
        self.origin = Origin(params.encoder, model, weights, precision)
        self.batch_frames = compute.batch_size or (64 if precision == "fp16" else 32)

    def pinned(self) -> FeaturesParams:
        """The parameters, naming the same weights from any folder and on any day."""
        sources = {"model": self.encoder.model, "checkpoint": self.encoder.checkpoint}
        return self.params.model_copy(update={key: pin(source) for key, source in sources.items() if source})

    def encode(self, wanted: Mapping[str, Sequence[Sample]]) -> Mapped:
        """See `EncodeSamples`."""
        task = EncodeSamples(self.encoder, self.batch_frames, self.params.exact_frames)
        if self.backend.gives != "frames":
            batch_size = max(1, 4 * self.batch_frames // self.params.frames)
            task = EncodeSamples(self.encoder, batch_size, gives=self.backend.gives)
        return map_items(task, wanted, self.compute)

    def class_texts(self, sentences: Mapping[str, Sequence[str]]) -> Tensor:
        """The mean direction of each class's sentences: (classes, dim), unit length."""
        if not self.backend.reads_text:
            readers = ", ".join(name for name, backend in ENCODERS.items() if backend.reads_text)
            raise UsageError(
                f"features.encoder is {self.params.encoder}, which reads no text. Choose from: {readers}."
            )
        means = [
            normalize(torch.from_numpy(stacked(items)), dim=-1).mean(0)
            for _, items in map_items(EncodeTexts(self.encoder), sentences, self.compute)
        ]
        return normalize(torch.stack(means), dim=-1)

    def through_temporal_head(self, frames: Tensor) -> Tensor:
        """(clips, time, dim) after the encoder's temporal head, if it has one."""
        if not self.backend.temporal_head:
            return frames
        head = self.encoder.load().temporal_head
        return torch.cat([head(chunk.float()) for chunk in frames.split(256)]).to(frames.dtype)
