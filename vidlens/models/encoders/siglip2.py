"""SigLIP 2's default weights, which are ready in a fraction of a second. Each tower is read on first use."""

from collections.abc import Sequence
from functools import cached_property

import torch
from torch import Tensor

from vidlens.models.encoders.towers import Normalisation, run_pixels, run_tower
from vidlens.models.families.fused import fuse, fuse_text
from vidlens.models.families.siglip import ImageTower, TextTower, Tokenizer, tower_config
from vidlens.models.weights import model_file
from vidlens.video.sizing import Square


class Siglip2Encoder:
    def __init__(self, model: str, checkpoint: str | None, device: torch.device, precision: str) -> None:
        self.model, self.device, self.precision = model, device, precision
        self.normalise = Normalisation.of(model)
        self.sizing = Square(tower_config(model, "vision").image_size)
        # All that it may need is downloaded now, so that no later run needs the network.
        model_file(model, "model.safetensors")
        model_file(model, "tokenizer.model")

    @cached_property
    def _image_tower(self) -> ImageTower:
        return fuse(ImageTower(self.model), self.device, self.precision)

    @cached_property
    def _text_tower(self) -> TextTower:
        return fuse_text(TextTower(self.model), self.device, self.precision)

    @cached_property
    def tokenise(self) -> Tokenizer:
        return Tokenizer(self.model)

    def embed_frames(self, pixels: Tensor) -> Tensor:
        return run_pixels(self._image_tower, pixels, self.normalise, self.device, self.precision)

    def embed_texts(self, texts: Sequence[str]) -> Tensor:
        return run_tower(self._text_tower, self.tokenise(texts), self.device)
