"""BLIP's contrastive towers (Li et al., 2022). Its matching head, which reads both at once, is not used."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import BlipForImageTextRetrieval

from vidlens.compute.device import DTYPES
from vidlens.models.encoders.towers import Normalisation, run_pixels, run_tower
from vidlens.models.weights import pretrained_model, pretrained_tokenizer
from vidlens.video.decode import Square


class Blip:
    def __init__(self, model: str, checkpoint: str | None, device: torch.device, precision: str) -> None:
        # Not BlipModel, whose text tower and projections a retrieval checkpoint does not fill.
        self.network = pretrained_model(BlipForImageTextRetrieval, model).to(device, DTYPES[precision])
        self.tokenizer = pretrained_tokenizer(model, self.network.config.text_config.vocab_size)
        self.normalise = Normalisation.of(model)
        self.sizing = Square(self.network.config.vision_config.image_size)
        self.device, self.precision = device, precision

    def embed_frames(self, pixels: Tensor) -> Tensor:
        def tower(frames: Tensor) -> Tensor:
            return self.network.vision_proj(self.network.vision_model(frames).last_hidden_state[:, 0])

        return run_pixels(tower, pixels, self.normalise, self.device, self.precision)

    def embed_texts(self, texts: Sequence[str]) -> Tensor:
        def tower(ids: Tensor) -> Tensor:
            states = self.network.text_encoder(ids, attention_mask=ids != self.tokenizer.pad_token_id)
            return self.network.text_proj(states.last_hidden_state[:, 0])

        length = self.network.config.text_config.max_position_embeddings
        tokens = self.tokenizer(
            list(texts), padding=True, max_length=length, truncation=True, return_tensors="pt"
        )
        return run_tower(tower, tokens["input_ids"], self.device)
