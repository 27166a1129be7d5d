"""What an encoder may offer. Its entry in ENCODERS says which of these methods it has.

Pixels are uint8 RGB, on any device. Outputs are float32, on the CPU, and not normalised.
"""

from collections.abc import Sequence
from typing import Protocol

import torch
from torch import Tensor

from vidlens.video.sizing import Square


class Encoder(Protocol):
    sizing: Square  # of the frames that it is given

    def __init__(self, model: str, checkpoint: str | None, device: torch.device, precision: str) -> None: ...

    def embed_frames(self, pixels: Tensor) -> Tensor:
        """(frames, side, side, 3) -> (frames, dim). Frames do not interact."""

    def temporal_head(self, frames: Tensor) -> Tensor:
        """Over the output of `embed_frames`: (clips, time, dim) -> the same shape."""

    def embed_clips(self, pixels: Tensor) -> Tensor:
        """(clips, time, side, side, 3) -> (clips, dim). A clip's frames interact."""

    def embed_patches(self, pixels: Tensor) -> Tensor:
        """(clips, time, side, side, 3) -> (clips, steps, rows, columns, channels)."""

    def embed_texts(self, texts: Sequence[str]) -> Tensor:
        """-> (texts, dim), in the space of the frames or clips. Text longer than the model takes is cut."""
