"""BERT's token features, which are PCA's text knowledge (Eq. 5)."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from vidlens.compute.device import pick_device
from vidlens.compute.items import Task
from vidlens.models.weights import pretrained_model, pretrained_tokenizer
from vidlens.store.cache import Arrays
from vidlens.store.code import code_digest


@functools.lru_cache(1)
def _load(source: str, revision: str, device: str) -> tuple[Any, Any]:
    from transformers import BertModel

    model = pretrained_model(BertModel, source, add_pooling_layer=False, dtype=torch.float32)
    return pretrained_tokenizer(source, model.config.vocab_size), model.to(pick_device(device))


@dataclass(frozen=True)
class EncodeText(Task):
    """A text -> `tokens`, (length, channels) float16, without padding."""

    model: str
    max_tokens: int
    revision: str
    device: str
    kind = "text-tokens"

    def key(self, item: str) -> object:
        return [code_digest(EncodeText), self.revision, self.max_tokens, item]

    @torch.inference_mode()
    def compute(self, inputs: Sequence[str]) -> Sequence[Arrays]:
        tokenizer, model = _load(self.model, self.revision, self.device)
        limit = min(self.max_tokens, model.config.max_position_embeddings)
        encoded = tokenizer(list(inputs), truncation=True, max_length=limit, return_tensors="pt")
        states = model(**encoded.to(model.device)).last_hidden_state
        return [{"tokens": tokens} for tokens in states.half().cpu().numpy()]
