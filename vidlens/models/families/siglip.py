"""SigLIP's two towers, straight from a checkpoint's file.

Importing transformers and parsing its tokenizer take longer than one video's answer. The layers here have
transformers' names, so the weights load as they are and `fuse` applies. Of the mapped file, only what is
used is ever read.
"""

from collections.abc import Sequence
from types import SimpleNamespace

import torch
from safetensors import safe_open
from sentencepiece import SentencePieceProcessor
from torch import Tensor, nn

from vidlens.errors import VidlensError
from vidlens.models.weights import load_strictly, loading, model_file, read_config

DEFAULTS = {  # transformers', which a checkpoint's configuration leaves out
    "hidden_size": 768,
    "intermediate_size": 3072,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "hidden_act": "gelu_pytorch_tanh",
    "layer_norm_eps": 1e-6,
    "image_size": 224,
    "patch_size": 16,
    "vocab_size": 32000,
    "max_position_embeddings": 64,
}


def tower_config(source: str, tower: str) -> SimpleNamespace:
    """tower: "vision" or "text"."""
    return SimpleNamespace(**DEFAULTS | read_config(source).get(f"{tower}_config", {}))


class Tokenizer:
    """SigLIP 2's, from its tokenizer.model alone. transformers would take that file for SigLIP 1's."""

    def __init__(self, source: str) -> None:
        self.config = tower_config(source, "text")
        with loading(source):
            self.pieces = SentencePieceProcessor(str(model_file(source, "tokenizer.model")))
        if (len(self.pieces), self.pieces.eos_id()) != (self.config.vocab_size, self.pieces["<eos>"]):
            raise VidlensError(f'cannot load "{source}": tokenizer.model is not this SigLIP 2\'s tokenizer.')

    def __call__(self, texts: Sequence[str]) -> Tensor:
        """(texts, length) ids, as the tower was trained: lower case, cut, an end token, then padding."""
        pieces, length = self.pieces, self.config.max_position_embeddings
        ended = [[*pieces.encode(text.lower())[: length - 1], pieces.eos_id()] for text in texts]
        return torch.tensor([ids + [pieces.pad_id()] * (length - len(ids)) for ids in ended])


def _read_weights(source: str, tower: str) -> dict[str, Tensor]:
    prefix = f"{tower}_model."
    with loading(source), safe_open(model_file(source, "model.safetensors"), "pt") as file:
        names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
        return {name.removeprefix(prefix): file.get_tensor(name) for name in names}


def _norm(config: SimpleNamespace) -> nn.LayerNorm:
    return nn.LayerNorm(config.hidden_size, config.layer_norm_eps)


class Projections(nn.Module):
    """The weights of one attention, which fusing turns into a layer that runs."""

    def __init__(self, config: SimpleNamespace) -> None:
        super().__init__()
        self.embed_dim, self.num_heads = config.hidden_size, config.num_attention_heads
        self.scale = (self.embed_dim // self.num_heads) ** -0.5
        for name in ("q_proj", "k_proj", "v_proj", "out_proj"):
            self.add_module(name, nn.Linear(self.embed_dim, self.embed_dim))


class Mlp(nn.Sequential):
    def __init__(self, config: SimpleNamespace) -> None:
        super().__init__()
        self.fc1 = nn.Linear(config.hidden_size, config.intermediate_size)
        self.activation_fn = nn.GELU("tanh")
        self.fc2 = nn.Linear(config.intermediate_size, config.hidden_size)


class Layer(nn.Module):
    def __init__(self, config: SimpleNamespace) -> None:
        super().__init__()
        self.layer_norm1, self.self_attn = _norm(config), Projections(config)
        self.layer_norm2, self.mlp = _norm(config), Mlp(config)

    def forward(self, state: Tensor) -> Tensor:
        state = state + self.self_attn(self.layer_norm1(state))[0]
        return state + self.mlp(self.layer_norm2(state))


class Encoder(nn.Module):
    def __init__(self, config: SimpleNamespace) -> None:
        super().__init__()
        self.layers = nn.Sequential(*(Layer(config) for _ in range(config.num_hidden_layers)))


class AttentionPool(nn.Module):
    def __init__(self, config: SimpleNamespace) -> None:
        super().__init__()
        self.probe = nn.Parameter(torch.empty(1, 1, config.hidden_size))
        self.attention = nn.MultiheadAttention(
            config.hidden_size, config.num_attention_heads, batch_first=True
        )
        self.layernorm, self.mlp = _norm(config), Mlp(config)

    def forward(self, tokens: Tensor) -> Tensor:
        pooled = self.attention(self.probe.expand(len(tokens), -1, -1), tokens, tokens)[0][:, 0]
        return pooled + self.mlp(self.layernorm(pooled))


class ImageTower(nn.Module):
    """It runs once it is fused."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self.config = config = tower_config(source, "vision")
        weights = _read_weights(source, "vision")
        self.positions = nn.Buffer(weights.pop("embeddings.position_embedding.weight"), persistent=False)
        with torch.device("meta"):
            patches = nn.Conv2d(3, config.hidden_size, config.patch_size, config.patch_size)
            self.embeddings = nn.ModuleDict({"patch_embedding": patches})
            self.encoder = Encoder(config)
            self.post_layernorm = _norm(config)
            self.head = AttentionPool(config)
        load_strictly(self.eval(), weights, source, assign=True)

    def forward(self, pixels: Tensor) -> Tensor:
        """(frames, 3, side, side), normalised -> (frames, dim)"""
        patches = self.embeddings["patch_embedding"](pixels).flatten(2).mT.contiguous()
        return self.head(self.post_layernorm(self.encoder.layers(patches + self.positions)))


class TextTower(nn.Module):
    """It runs once it is fused. The table of tokens, most of the file, stays where it is."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self.config = config = tower_config(source, "text")
        weights = _read_weights(source, "text")
        self.table = weights.pop("embeddings.token_embedding.weight")
        self.positions = nn.Buffer(weights.pop("embeddings.position_embedding.weight"), persistent=False)
        with torch.device("meta"):
            self.encoder, self.final_layer_norm = Encoder(config), _norm(config)
            self.head = nn.Linear(config.hidden_size, len(weights["head.bias"]))
        load_strictly(self.eval(), weights, source, assign=True)

    def forward(self, ids: Tensor) -> Tensor:
        """(texts, length), padded to the full length -> (texts, dim)"""
        state = self.encoder.layers(self.table[ids.cpu()].to(self.positions) + self.positions)
        return self.head(self.final_layer_norm(state[:, -1]))
