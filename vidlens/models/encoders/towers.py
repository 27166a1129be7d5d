"""What the encoders share: reading a processor's settings, and feeding a tower."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from vidlens.compute.device import DTYPES
from vidlens.compute.streams import in_streams
from vidlens.models.weights import loading, read_config


@dataclass(frozen=True)
class Normalisation:
    mean: Sequence[float]
    std: Sequence[float]

    @classmethod
    def of(cls, model: str) -> "Normalisation":
        with loading(model):
            settings = read_config(model, "preprocessor_config.json")
            return cls(settings["image_mean"], settings["image_std"])

    def __call__(self, pixels: Tensor) -> Tensor:
        """(..., height, width, 3) uint8 -> (..., 3, height, width) float32."""
        mean, std = torch.tensor([self.mean, self.std], device=pixels.device) * 255
        return ((pixels - mean) / std).movedim(-1, -3)


def run_pixels(
    tower: Callable[[Tensor], Tensor],
    pixels: Tensor,
    normalise: Normalisation,
    device: torch.device,
    precision: str,
) -> Tensor:
    """Embed uint8 frames or clips: one to a stream on a CPU, all at once elsewhere."""

    def embed(frames: Tensor) -> Tensor:
        return tower(normalise(frames.to(device, non_blocking=True)).to(DTYPES[precision])).float().cpu()

    if device.type == "cpu":
        return in_streams(embed, pixels.split(1))
    with torch.inference_mode():
        return embed(pixels.pin_memory() if pixels.is_cpu and device.type == "cuda" else pixels)


def run_tokens(tower: Callable[[Tensor], Tensor], tokens: Tensor, device: torch.device) -> Tensor:
    """Embed (texts, length) token ids, likewise."""

    def embed(ids: Tensor) -> Tensor:
        return tower(ids.to(device)).float().cpu()

    if device.type == "cpu":
        return in_streams(embed, tokens.split(1))
    with torch.inference_mode():
        return embed(tokens)
