"""LaVie's UNet: Stable Diffusion's, with GroupNorm over whole clips and attention over time.

Frames are folded into the batch, as (clips * time, ...). Attribute names are the checkpoint's keys.
"""

import math
from collections.abc import Mapping
from typing import Any

import torch
from diffusers import Transformer2DModel, UNet2DConditionModel
from diffusers.models.resnet import ResnetBlock2D
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from vidlens.models.weights import load_strictly

ROTARY_CHANNELS = 32
BUCKETS = 32


class ClipNorm(nn.GroupNorm):
    """GroupNorm whose statistics span all frames of a clip."""

    def __init__(self, norm: nn.GroupNorm, frames: int) -> None:
        super().__init__(norm.num_groups, norm.num_channels, norm.eps)
        self.frames = frames

    def forward(self, x: Tensor) -> Tensor:
        clips = x.unflatten(0, (-1, self.frames)).transpose(1, 2)  # (clips, channels, time, h, w)
        return super().forward(clips).transpose(1, 2).flatten(0, 1)


def rotary_frequencies() -> Tensor:
    return 10000 ** -(torch.arange(0, ROTARY_CHANNELS, 2) / ROTARY_CHANNELS)


class Rotary(nn.Module):
    """Turns adjacent pairs of each head's first channels by angles that grow with the frame's index."""

    def __init__(self) -> None:
        super().__init__()
        self.freqs = nn.Parameter(rotary_frequencies(), requires_grad=False)

    def forward(self, x: Tensor) -> Tensor:
        # x: (..., time, head size)
        angles = torch.arange(x.shape[-2], device=x.device)[:, None] * self.freqs
        cos, sin = angles.cos().to(x.dtype), angles.sin().to(x.dtype)
        a, b = x[..., 0:ROTARY_CHANNELS:2], x[..., 1:ROTARY_CHANNELS:2]
        turned = torch.stack([a * cos - b * sin, b * cos + a * sin], dim=-1).flatten(-2)
        return torch.cat([turned, x[..., ROTARY_CHANNELS:]], dim=-1)


def bucket(offset: int) -> int:
    """T5's bucket for key index minus query index: exact below 8, then logarithmic up to 32."""
    distance = abs(offset)
    if distance >= 8:
        distance = min(15, 8 + math.floor(4 * math.log2(distance / 8)))
    return distance + BUCKETS // 2 * (offset > 0)


class RelativeBias(nn.Module):
    def __init__(self, heads: int, frames: int) -> None:
        super().__init__()
        self.relative_attention_bias = nn.Embedding(BUCKETS, heads)
        offsets = [[bucket(key - query) for key in range(frames)] for query in range(frames)]
        self.buckets = nn.Buffer(torch.tensor(offsets, device="cpu"), persistent=False)

    def forward(self) -> Tensor:
        return self.relative_attention_bias(self.buckets).permute(2, 0, 1).contiguous()  # (heads, time, time)


class TemporalAttention(nn.Module):
    def __init__(self, width: int, heads: int, frames: int, rotary: Rotary) -> None:
        super().__init__()
        self.heads = heads
        self.to_q, self.to_k, self.to_v = (nn.Linear(width, width, bias=False) for _ in range(3))
        self.to_out = nn.Sequential(nn.Linear(width, width))
        self.time_rel_pos_bias = RelativeBias(heads, frames)
        self.rotary_emb = rotary

    def forward(self, x: Tensor) -> Tensor:
        # x: (clips * positions, time, width)
        q, k, v = (
            linear(x).unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for linear in (self.to_q, self.to_k, self.to_v)
        )
        mixed = scaled_dot_product_attention(
            self.rotary_emb(q), self.rotary_emb(k), v, self.time_rel_pos_bias()[None]
        )
        return self.to_out(mixed.transpose(1, 2).flatten(2))


class VideoBlock(nn.Module):
    """A transformer block of the image model, with attention over time before its feed-forward."""

    def __init__(self, block: Any, frames: int, rotary: Rotary) -> None:
        super().__init__()
        self.frames = frames
        self.norm1, self.attn1 = block.norm1, block.attn1
        self.norm2, self.attn2 = block.norm2, block.attn2
        self.norm_temp = nn.LayerNorm(block.dim)
        self.attn_temp = TemporalAttention(block.dim, block.attn1.heads, frames, rotary)
        self.norm3, self.ff = block.norm3, block.ff

    def forward(self, x: Tensor, encoder_hidden_states: Tensor, **_: Any) -> Tensor:
        # x: (clips * time, positions, width)
        x = x + self.attn1(self.norm1(x))
        x = x + self.attn2(self.norm2(x), encoder_hidden_states)
        # (clips, positions, time, width)
        tracks = self.norm_temp(x).unflatten(0, (-1, self.frames)).transpose(1, 2)
        x = x + self.attn_temp(tracks.flatten(0, 1)).view_as(tracks).transpose(1, 2).flatten(0, 1)
        return x + self.ff(self.norm3(x))


def build_unet(config: Mapping[str, Any], frames: int) -> Any:
    """The UNet for clips of `frames` frames, from the configuration of Stable Diffusion's."""
    unet = UNet2DConditionModel.from_config(dict(config))
    rotary = Rotary()  # one for all blocks
    for module in list(unet.modules()):
        if isinstance(module, ResnetBlock2D):
            module.norm1, module.norm2 = ClipNorm(module.norm1, frames), ClipNorm(module.norm2, frames)
        elif isinstance(module, Transformer2DModel):  # its own GroupNorm stays per frame
            blocks = [VideoBlock(block, frames, rotary) for block in module.transformer_blocks]
            module.transformer_blocks = nn.ModuleList(blocks)
    unet.conv_norm_out = ClipNorm(unet.conv_norm_out, frames)
    return unet.eval()


def load_unet(
    unet: Any, state: Mapping[str, Tensor], source: str, dtype: torch.dtype, device: torch.device
) -> None:
    """Fill a UNet that was built on the meta device, so that it never exists in fp32."""
    # Not every checkpoint holds the frequencies. Half precision would blur the angles.
    constants = {key: rotary_frequencies() for key in unet.state_dict() if key.endswith("rotary_emb.freqs")}
    empty = {
        key: torch.empty(value.shape, dtype=torch.float32 if key in constants else dtype, device=device)
        for key, value in unet.state_dict().items()
    }
    unet.load_state_dict(empty, assign=True)
    load_strictly(unet.to(device), {**constants, **state}, source)
