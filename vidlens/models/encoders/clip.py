"""CLIP and SigLIP, and the base of the encoders that are a CLIP with other weights."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from vidlens.compute.device import DTYPES
from vidlens.models.encoders.towers import Normalisation, run_pixels, run_tower
from vidlens.models.families.fused import fuse, fuse_text
from vidlens.models.families.image_text import ImageText
from vidlens.video.sizing import Square


class ClipEncoder:
    model_type = "clip"

    def __init__(self, model: str, checkpoint: str | None, device: torch.device, precision: str) -> None:
        self.towers, self.device, self.precision = ImageText(model, [self.model_type]), device, precision
        self.network = self.towers.network = self.load_network(model, checkpoint)
        tower = fuse(self.network.vision_model, device, precision)
        # The patch embedding is a transposed view, and every residual sum would inherit its slow layout.
        tower.embeddings.register_forward_hook(lambda module, inputs, output: output.contiguous())
        if self.towers.is_clip:
            for projection in (self.network.visual_projection, self.network.text_projection):
                projection.to(device, DTYPES[precision])
        self.normalise = Normalisation.of(model)
        side = self.network.config.vision_config.image_size
        self.sizing = Square(side, short_side=side if self.towers.is_clip else None)

    def load_network(self, model: str, checkpoint: str | None) -> Any:
        """The network with its final weights, before it is fused."""
        return self.towers.network

    def embed_frames(self, pixels: Tensor) -> Tensor:
        def tower(frames: Tensor) -> Tensor:
            return self.network.get_image_features(frames).pooler_output

        return run_pixels(tower, pixels, self.normalise, self.device, self.precision)

    @cached_property
    def _text_tower(self) -> Any:
        """Prepared on first use: a run whose texts are cached never reads its weights."""
        fuse_text(self.network.text_model, self.device, self.precision, causal=self.towers.is_clip)
        return lambda ids: self.network.get_text_features(ids).pooler_output

    def embed_texts(self, texts: Sequence[str]) -> Tensor:
        return run_tower(self._text_tower, self.towers.tokenise(texts), self.device)


class SiglipEncoder(ClipEncoder):
    model_type = "siglip"
