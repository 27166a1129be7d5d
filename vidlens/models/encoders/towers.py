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
    """Embed uint8 frames or clips."""
    return run_tower(lambda frames: tower(normalise(frames).to(DTYPES[precision])), pixels, device)


def run_tower(tower: Callable[[Tensor], Tensor], inputs: Tensor, device: torch.device) -> Tensor:
    """One input to a stream on a CPU, and all at once elsewhere."""

    def embed(some: Tensor) -> Tensor:
        return tower(some.to(device, non_blocking=True)).float().cpu()

    if device.type == "cpu":
        return in_streams(embed, inputs.split(1))
    with torch.inference_mode():
        return embed(inputs.pin_memory() if inputs.is_cpu and device.type == "cuda" else inputs)
