"""What PCA needs from a video network."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from vidlens.compute.device import DTYPES
from vidlens.video.decode import Square

Colour = tuple[float, float, float]


class Backbone(nn.Module):
    """A stem, blocks and a pool. The state between them is (clips, ..., channels), so that one adapter
    fits after any block of any network."""

    def __init__(
        self,
        stem: nn.Module,  # (clips, time, height, width, 3), normalised -> state
        blocks: Sequence[nn.Module],  # state -> state
        pool: nn.Module,  # state -> (clips, time, channels); time may have shrunk, down to 1
        widths: Sequence[int],  # channels after each block
        patches: Callable[[Tensor], Tensor],  # state -> (clips, time, rows, columns, channels)
        sizing: Square,
        mean: Colour,
        std: Colour,
        fuse: Callable[[torch.device, str], None] | None = None,  # swaps in layers that cannot train
    ) -> None:
        super().__init__()
        self.stem, self.blocks, self.pool = stem, nn.ModuleList(blocks), pool
        self.widths, self.patches, self.sizing, self.mean, self.std = widths, patches, sizing, mean, std
        self._fuse = fuse

    def freeze(self, device: torch.device, precision: str) -> "Backbone":
        """For inference alone, at its fastest."""
        self.requires_grad_(False)
        if self._fuse:
            self._fuse(device, precision)
        return self.to(device, DTYPES[precision])

    def drop_blocks(self, count: int) -> None:
        """Free the first blocks, whose output comes from a cache."""
        self._fuse = None
        for depth in range(count):
            self.blocks[depth] = nn.Identity()

    def embed(self, pixels: Tensor) -> Tensor:
        """(clips, time, side, side, 3) uint8 RGB -> the state that enters the first block."""
        mean, std = torch.tensor([self.mean, self.std], device=pixels.device)
        return self.stem(((pixels / 255 - mean) / std).to(next(self.parameters()).dtype))


class ChannelsLast(nn.Sequential):
    """Runs 3D convolutions on a (clips, time, rows, columns, channels) state."""

    def forward(self, state: Tensor) -> Tensor:
        return super().forward(state.movedim(-1, 1)).movedim(1, -1)


class SpatialMean(nn.Module):
    def forward(self, state: Tensor) -> Tensor:
        return state.mean((2, 3))
