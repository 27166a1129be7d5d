"""SigLIP 2's default weights, which are ready in a fraction of a second. Each tower is read on first use."""

from collections.abc import Sequence
from functools import cached_property

import torch
from sentencepiece import SentencePieceProcessor
from torch import Tensor

from vidlens.models.encoders.towers import Normalisation, run_pixels, run_tokens
from vidlens.models.families.fused import fuse, fuse_text
from vidlens.models.families.siglip import ImageTower, TextTower, read_config
from vidlens.models.weights import loading, model_file
from vidlens.video.sizing import Square


class Siglip2Encoder:
    def __init__(self, model: str, checkpoint: str | None, device: torch.device, precision: str) -> None:
        self.model, self.device, self.precision = model, device, precision
        self.normalise = Normalisation.of(model)
        self.sizing = Square(read_config(model, "vision").image_size)
        # All that it may need is downloaded now, so that no later run needs the network.
        model_file(model, "model.safetensors")
        self.vocabulary = model_file(model, "tokenizer.model")

    @cached_property
    def _image_tower(self) -> ImageTower:
        return fuse(ImageTower(self.model), self.device, self.precision)

    @cached_property
    def _text_tower(self) -> TextTower:
        return fuse_text(TextTower(self.model), self.device, self.precision)

    @cached_property
    def _tokenizer(self) -> SentencePieceProcessor:
        with loading(self.model):
            return SentencePieceProcessor(str(self.vocabulary))

    def embed_frames(self, pixels: Tensor) -> Tensor:
        return run_pixels(self._image_tower, pixels, self.normalise, self.device, self.precision)

    def tokenise(self, texts: Sequence[str]) -> Tensor:
        """(texts, length) ids, as the tower was trained: lower case, cut, an end token, then padding."""
        tokenizer, length = self._tokenizer, len(self._text_tower.positions)
        ended = [[*tokenizer.encode(text.lower())[: length - 1], tokenizer.eos_id()] for text in texts]
        return torch.tensor([ids + [tokenizer.pad_id()] * (length - len(ids)) for ids in ended])

    def embed_texts(self, texts: Sequence[str]) -> Tensor:
        return run_tokens(self._text_tower, self.tokenise(texts), self.device)
