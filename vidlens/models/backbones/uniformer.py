"""UniFormer, with its authors' key names. The state is (clips, time, rows, columns, channels)."""

from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from torch import Tensor, nn
from torch.nn import functional

from vidlens.models.backbones.backbone import Backbone, ChannelsLast, SpatialMean
from vidlens.models.weights import count_blocks, load_strictly, read_checkpoint
from vidlens.params.pca import BackboneParams
from vidlens.video.decode import Square

WIDTHS = (64, 128, 320, 512)
HEAD_SIZE = 64


class PatchEmbedding(nn.Module):
    def __init__(self, before: int, width: int, first: bool) -> None:
        super().__init__()
        kernel, stride, padding = ((3, 4, 4), (2, 4, 4), (1, 0, 0)) if first else ((1, 2, 2), (1, 2, 2), 0)
        self.proj = nn.Conv3d(before, width, kernel, stride, padding)
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(self.proj(x).movedim(1, -1)).movedim(-1, 1)


def mlp(first: nn.Module, second: nn.Module) -> nn.Module:
    return nn.Sequential(OrderedDict(fc1=first, act=nn.GELU(), fc2=second))


class LocalBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.pos_embed = nn.Conv3d(width, width, 3, padding=1, groups=width)
        self.norm1, self.norm2 = nn.BatchNorm3d(width), nn.BatchNorm3d(width)
        self.conv1, self.conv2 = nn.Conv3d(width, width, 1), nn.Conv3d(width, width, 1)
        self.attn = nn.Conv3d(width, width, 5, padding=2, groups=width)
        self.mlp = mlp(nn.Conv3d(width, 4 * width, 1), nn.Conv3d(4 * width, width, 1))

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.pos_embed(x)
        x = x + self.conv2(self.attn(self.conv1(self.norm1(x))))
        return x + self.mlp(self.norm2(x))


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = max(1, width // HEAD_SIZE)
        self.qkv, self.proj = nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(self, tokens: Tensor) -> Tensor:
        q, k, v = self.qkv(tokens).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        return self.proj(functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2))


class GlobalBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.pos_embed = nn.Conv3d(width, width, 3, padding=1, groups=width)
        self.norm1, self.norm2 = nn.LayerNorm(width, eps=1e-6), nn.LayerNorm(width, eps=1e-6)
        self.attn = Attention(width)
        self.mlp = mlp(nn.Linear(width, 4 * width), nn.Linear(4 * width, width))

    def forward(self, x: Tensor) -> Tensor:
        tokens = (x + self.pos_embed(x)).flatten(2).mT
        tokens = tokens + self.attn(self.norm1(tokens))
        return (tokens + self.mlp(self.norm2(tokens))).mT.reshape(x.shape)


def network(depths: Sequence[int] = (3, 4, 8, 3), widths: Sequence[int] = WIDTHS) -> Any:
    """UniFormer-S by default, without its classifier. It takes (clips, 3, time, height, width)."""
    model = nn.Sequential()
    for stage, (depth, before, width) in enumerate(zip(depths, (3, *widths), widths, strict=False), 1):
        block = LocalBlock if stage < 3 else GlobalBlock
        model.add_module(f"patch_embed{stage}", PatchEmbedding(before, width, first=stage == 1))
        model.add_module(f"blocks{stage}", nn.Sequential(*(block(width) for _ in range(depth))))
    model.norm = nn.BatchNorm3d(widths[-1])
    return model


def load(source: str, params: BackboneParams, frames: int) -> Backbone:
    state = {
        key: value for key, value in read_checkpoint(Path(source)).items() if not key.startswith("head.")
    }
    depths = [count_blocks(state, f"blocks{stage}") for stage in range(1, 5)]
    widths = [
        len(state.get(f"patch_embed{stage}.norm.bias", range(width))) for stage, width in enumerate(WIDTHS, 1)
    ]
    model = network(depths, widths)
    load_strictly(model, state, source)
    stem, first, *later, norm = model
    blocks = [ChannelsLast(block) for block in first]
    for embedding, (block, *rest) in zip(later[::2], later[1::2], strict=True):
        blocks += [ChannelsLast(embedding, block), *map(ChannelsLast, rest)]
    return Backbone(
        ChannelsLast(stem),
        blocks,
        nn.Sequential(ChannelsLast(norm), SpatialMean()),
        [width for depth, width in zip(depths, widths, strict=True) for _ in range(depth)],
        lambda state: state,
        Square(224, 224),
        mean=(0.45, 0.45, 0.45),
        std=(0.225, 0.225, 0.225),
    )
