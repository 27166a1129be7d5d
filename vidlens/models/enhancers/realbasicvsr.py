"""RealBasicVSR (Chan et al., 2022): 4x video super-resolution, with mmagic's key names."""

from collections import OrderedDict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vidlens.compute.device import pick_device
from vidlens.models.enhancers.mixed import mix_precision
from vidlens.models.enhancers.spynet import SpyNet, warp
from vidlens.models.enhancers.upscale import checkpoint_digest, upscale
from vidlens.models.weights import load_strictly, read_checkpoint
from vidlens.params.enhance import EnhanceParams

ORIGIN = (
    "https://download.openmmlab.com/mmediting/restorers/real_basicvsr/"
    "realbasicvsr_c64b20_1x30x8_lr5e-5_150k_reds_20211104-52f77c2c.pth"
)
WIDTH, BLOCKS = 64, 20


def _conv(inputs: int, outputs: int) -> nn.Module:
    return nn.Conv2d(inputs, outputs, 3, padding=1)


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.conv2 = _conv(WIDTH, WIDTH), _conv(WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        return self.conv2(self.conv1(x).relu_()).add_(x)


def _trunk(inputs: int) -> nn.Module:
    blocks = nn.Sequential(*(Block() for _ in range(BLOCKS)))
    return nn.Sequential(OrderedDict(main=nn.Sequential(_conv(inputs, WIDTH), nn.LeakyReLU(0.1), blocks)))


def _doubler() -> nn.Module:
    return nn.Sequential(OrderedDict(upsample_conv=_conv(WIDTH, 4 * WIDTH), shuffle=nn.PixelShuffle(2)))


class BasicVSR(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.spynet = SpyNet()
        self.backward_resblocks, self.forward_resblocks = _trunk(3 + WIDTH), _trunk(3 + WIDTH)
        self.fusion = nn.Conv2d(2 * WIDTH, WIDTH, 1)
        self.upsample1, self.upsample2 = _doubler(), _doubler()
        self.conv_hr, self.conv_last = _conv(WIDTH, WIDTH), _conv(WIDTH, 3)

    def propagate(self, trunk: nn.Module, frames: Tensor) -> Iterator[Tensor]:
        """For each frame, a state that holds it and those before it."""
        flows = self.spynet(frames[1:], frames[:-1]).split(1) if len(frames) > 1 else ()
        state = frames.new_zeros(1, WIDTH, *frames.shape[2:])
        for frame_index, frame in enumerate(frames.split(1)):
            if frame_index:
                state = warp(state.float(), flows[frame_index - 1], "zeros")
            state = trunk(torch.cat([frame, state], dim=1))
            yield state

    def forward(self, frames: Tensor) -> Tensor:
        backward = list(self.propagate(self.backward_resblocks, frames.flip(0)))
        enlarged = F.interpolate(frames, scale_factor=4, mode="bilinear")
        for frame_index, state in enumerate(self.propagate(self.forward_resblocks, frames)):
            x = torch.cat([backward.pop(), state], dim=1)
            for layer in (self.fusion, self.upsample1, self.upsample2, self.conv_hr):
                x = F.leaky_relu_(layer(x), 0.1)
            enlarged[frame_index] += self.conv_last(x)[0]
        return enlarged


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.image_cleaning = nn.Sequential(_trunk(3), _conv(WIDTH, 3))
        self.basicvsr = BasicVSR()

    def forward(self, frames: Tensor) -> Tensor:
        """(time, 3, height, width) in [0, 1] -> 4 times as high and wide, not clamped."""
        # One pass of cleaning, which is what the authors' threshold for further passes amounts to.
        return self.basicvsr(frames + self.image_cleaning(frames))


def load_network(path: str) -> Network:
    """From mmagic's training checkpoint, which also holds a discriminator, or from the bare network's."""
    checkpoint = read_checkpoint(Path(path))
    state = checkpoint.get("state_dict", checkpoint)
    averaged, latest = (
        {key.removeprefix(prefix): value for key, value in state.items() if key.startswith(prefix)}
        for prefix in ("generator_ema.", "generator.")
    )
    network = Network()
    load_strictly(network, averaged or latest or state, path)
    return network.eval()


class RealBasicVSR:
    mixed_precision = True

    def __init__(self, params: EnhanceParams, device: str, precision: str) -> None:
        self.device, self.long_side = pick_device(device), params.long_side
        self.network = load_network(str(params.realbasicvsr_checkpoint))
        self.network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        mix_precision(self.network, self.device, precision)

    @staticmethod
    def identity(params: EnhanceParams) -> object:
        return checkpoint_digest(params.realbasicvsr_checkpoint, "realbasicvsr_checkpoint", ORIGIN)

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        return upscale(self.network, pixels, self.long_side, self.device)
