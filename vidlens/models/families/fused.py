"""Speeds up a CLIP or SigLIP tower in place, by swapping parts of its layers."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

from vidlens.compute.device import DTYPES
from vidlens.models.families.linear import GELU, LARGEST_WEIGHT, IntegerLinear, PackedLinear, can_pack


class FusedAttention(nn.Module):
    """Unmasked self-attention with one projection for queries, keys and values."""

    def __init__(self, stock: Any) -> None:
        super().__init__()
        self.heads = stock.num_heads
        self.qkv = nn.Linear(stock.embed_dim, 3 * stock.embed_dim, device="meta")
        for part in ("weight", "bias"):
            query, key, value = (
                getattr(linear, part) for linear in (stock.q_proj, stock.k_proj, stock.v_proj)
            )
            setattr(self.qkv, part, nn.Parameter(torch.cat([query * stock.scale, key, value])))
        self.out_proj = stock.out_proj

    def forward(self, hidden_states: Tensor, **_: Any) -> tuple[Tensor, None]:
        qkv = self.qkv(hidden_states).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        if hidden_states.is_cpu:
            query, key, value = qkv.contiguous()  # at these sizes, twice as fast as the fused CPU kernel
            mixed = (query @ key.mT).softmax(-1) @ value
        else:
            query, key, value = qkv
            # Not cuDNN's kernel, which takes longer to plan for each new thread and batch size than to run.
            with sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
                mixed = scaled_dot_product_attention(query, key, value, scale=1.0)
        return self.out_proj(mixed.transpose(1, 2).flatten(2)), None


def fuse(
    tower: Any, device: torch.device, precision: str, *, causal: bool = False, packed: bool = True
) -> Any:
    """Fuse the tower's layers, and move it to the device and precision."""
    activation = tower.config.hidden_act if tower.config.hidden_act in GELU else None

    for depth, layer in enumerate(tower.encoder.layers):
        # Integers keep their accuracy only right after a LayerNorm, and not in the first layer.
        after_norm = IntegerLinear if precision in LARGEST_WEIGHT and depth else PackedLinear
        if not causal:
            layer.self_attn = FusedAttention(layer.self_attn)
        if packed and can_pack(device, precision):
            attention, mlp = layer.self_attn, layer.mlp
            if not causal:
                attention.qkv = after_norm(attention.qkv, precision)
            attention.out_proj = PackedLinear(attention.out_proj, precision)
            mlp.fc1, mlp.fc2 = after_norm(mlp.fc1, precision, activation), PackedLinear(mlp.fc2, precision)
            if activation:
                mlp.activation_fn = nn.Identity()
    return tower.to(device, DTYPES[precision])


def fuse_text(tower: Any, device: torch.device, precision: str, *, causal: bool = False) -> Any:
    """Every score depends on the texts, so they are never rounded to integers."""
    floats = {"int8": "bf16", "int7": "fp32"}.get(precision, precision)
    # In fp32, a text's few tokens gain nothing from packed weights.
    return fuse(tower, device, floats, causal=causal, packed=floats != "fp32")
