"""basicsr's own BasicVSR and ESRGAN networks. The checkpoint says which, and of what size."""

import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import numpy as np
import torch
import torchvision.transforms.functional
from torch import Tensor, nn
from torch.nn import functional as F

from vidlens.compute.device import pick_device
from vidlens.errors import UsageError
from vidlens.models.enhancers.mixed import mix_precision
from vidlens.models.enhancers.upscale import checkpoint_digest, upscale
from vidlens.models.weights import count_blocks, load_strictly, loading, read_checkpoint
from vidlens.params.enhance import EnhanceParams

ORIGIN = (
    "a BasicVSR or ESRGAN checkpoint for basicsr, such as "
    "https://github.com/xinntao/Real-ESRGAN/releases/download/v0.1.0/RealESRGAN_x4plus.pth"
)
INSTALL = (
    "pip install setuptools opencv-python-headless && "
    "pip install --no-deps --no-build-isolation basicsr==1.4.2"
)
LEAST_SIDE = 33  # of the frames that basicsr's SPyNet accepts


def import_networks() -> ModuleType:
    # basicsr imports a module that torchvision has removed.
    sys.modules.setdefault("torchvision.transforms.functional_tensor", torchvision.transforms.functional)
    try:
        import basicsr.archs
    except ImportError as error:
        raise UsageError(f"the basicsr step cannot be imported ({error}). Run: {INSTALL}") from None
    return basicsr.archs


def load_network(path: str) -> nn.Module:
    networks, checkpoint = import_networks(), read_checkpoint(Path(path))
    state = checkpoint.get("params_ema") or checkpoint.get("params") or checkpoint
    with loading(path):
        if "fusion.weight" in state:
            width, blocks = len(state["fusion.weight"]), count_blocks(state, "forward_trunk.main.2")
            network = networks.basicvsr_arch.BasicVSR(width, blocks)
        elif "body.0.rdb1.conv1.weight" in state:
            growth, width = state["body.0.rdb1.conv1.weight"].shape[:2]
            # For less than 4x, the network first folds squares of pixels into channels.
            scale = {12: 2, 48: 1}.get(state["conv_first.weight"].shape[1], 4)
            network = networks.rrdbnet_arch.RRDBNet(3, 3, scale, width, count_blocks(state, "body"), growth)
        else:
            raise ValueError("it has the keys of neither basicsr's BasicVSR nor its ESRGAN (RRDBNet).")
    load_strictly(network, state, path)
    return network.eval()


class BasicSR:
    mixed_precision = True

    def __init__(self, params: EnhanceParams, device: str, precision: str) -> None:
        self.device, self.long_side = pick_device(device), params.long_side
        self.network = load_network(str(params.basicsr_checkpoint))
        self.network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.recurrent = hasattr(self.network, "spynet")
        # BasicVSR makes its pixel grid in the type of the trunks' output, and adds the frame in conv_last's.
        inner = ("backward_trunk", "forward_trunk", "conv_last") if self.recurrent else ()
        for name in ("", *inner):
            mix_precision(self.network.get_submodule(name), self.device, precision)

    @staticmethod
    def identity(params: EnhanceParams) -> object:
        return checkpoint_digest(params.basicsr_checkpoint, "basicsr_checkpoint", ORIGIN)

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        return upscale(
            self._basicvsr if self.recurrent else self._esrgan, pixels, self.long_side, self.device
        )

    def _basicvsr(self, frames: Tensor) -> Tensor:
        height, width = frames.shape[2:]
        padded = F.pad(frames, (0, max(0, LEAST_SIDE - width), 0, max(0, LEAST_SIDE - height)), "replicate")
        return self.network(padded[None])[0, :, :, : 4 * height, : 4 * width]

    def _esrgan(self, frames: Tensor) -> Iterator[Tensor]:
        height, width = frames.shape[2:]
        scale = int(self.network.scale)  # type: ignore[arg-type]
        padded = F.pad(frames, (0, -width % (4 // scale), 0, -height % (4 // scale)), "replicate")
        for frame in padded.split(1):
            yield self.network(frame)[0, :, : scale * height, : scale * width]
