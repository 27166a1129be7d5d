"""CLIP and SigLIP (1 and 2): an image tower and a text tower that meet in one space."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from vidlens.errors import VidlensError
from vidlens.models.families.siglip import Tokenizer
from vidlens.models.weights import model_file, model_type, pretrained_model, pretrained_tokenizer

CLASSES = {  # a checkpoint's model_type -> its class in transformers
    "clip": "CLIPModel",
    "clip_vision_model": "CLIPVisionModel",
    "siglip": "SiglipModel",
    "siglip_vision_model": "SiglipVisionModel",
}


class ImageText:
    """A checkpoint. Its weights are read on first use, in float32."""

    def __init__(self, source: str, accepted: Sequence[str] = tuple(CLASSES)) -> None:
        self.model_type = model_type(source)
        if self.model_type not in accepted:
            wanted = " or ".join(name for name in accepted if "_" not in name)
            raise VidlensError(
                f'"{source}" does not fit the model: it holds {self.model_type}, not {wanted}.'
            )
        self.source = source
        self.is_clip, self.has_text = self.model_type.startswith("clip"), "_" not in self.model_type

    @cached_property
    def network(self) -> Any:
        import transformers

        loader = getattr(transformers, CLASSES[self.model_type])
        return pretrained_model(loader, self.source, dtype=torch.float32)

    @property
    def image_tower(self) -> Any:
        return self.network.vision_model if self.has_text else self.network

    @cached_property
    def tokenise(self) -> Callable[[Sequence[str]], Tensor]:
        """Texts -> (texts, length) ids. Text longer than the tower takes is cut."""
        files = [file.name for file in model_file(self.source, "config.json").parent.iterdir()]
        if not self.is_clip and "tokenizer.model" in files and "tokenizer_config.json" not in files:
            return Tokenizer(self.source)
        config = self.network.config.text_config
        tokenizer = pretrained_tokenizer(self.source, config.vocab_size)
        # SigLIP reads the last position, and was trained on lower-case text padded to full length.
        # CLIP's tower is causal and reads the end token, so padding after it needs no mask.
        return lambda texts: tokenizer(
            [text.lower() for text in texts],
            padding=True if self.is_clip else "max_length",
            max_length=config.max_position_embeddings,
            truncation=True,
            return_tensors="pt",
        )["input_ids"]
