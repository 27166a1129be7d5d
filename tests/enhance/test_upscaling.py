"""RealBasicVSR and basicsr's networks, with random weights."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.clips import random_pixels
from vidlens.compute.device import pick_precision
from vidlens.errors import UsageError, VidlensError
from vidlens.models.enhancers.basicsr import INSTALL, BasicSR, import_networks
from vidlens.models.enhancers.realbasicvsr import RealBasicVSR, load_network
from vidlens.params.compute import ComputeParams
from vidlens.params.enhance import EnhanceParams

FASTEST = pick_precision("auto", ComputeParams())


def as_input(pixels):
    return torch.tensor(pixels).permute(0, 3, 1, 2) / 255


def levels_apart(pixels, frames):
    return np.abs(pixels - 255 * frames.clamp(0, 1).permute(0, 2, 3, 1).numpy()).max()


def test_realbasicvsr_has_the_released_keys_and_size(network):
    state = network.state_dict()
    assert (len(state), sum(weight.numel() for weight in network.parameters())) == (320, 6_294_834)
    assert state["basicvsr.spynet.basic_module.5.basic_module.4.conv.weight"].shape == (2, 16, 7, 7)
    assert state["image_cleaning.0.main.2.19.conv2.weight"].shape == (64, 64, 3, 3)


@torch.no_grad()
def test_realbasicvsr_matches_basicsrs_parts(checkpoint, archs):
    network = load_network(checkpoint)
    # Random weights barely pass the state on, which would hide a wrong flow or direction.
    for trunk in (network.basicvsr.backward_resblocks, network.basicvsr.forward_resblocks):
        trunk.main[0].weight *= 2
    network.basicvsr.conv_last.weight *= 100

    def basicsr_name(key):
        key = re.sub(r"upsample(\d)\.upsample_conv", r"upconv\1", key.replace("_resblocks", "_trunk"))
        return re.sub(r"(\d)\.conv\.", lambda match: f"{2 * int(match[1])}.", key)

    reference = archs.basicvsr_arch.BasicVSR(64, 20)
    reference.load_state_dict(
        {basicsr_name(key): value for key, value in network.basicvsr.state_dict().items()}
    )
    cleaning = archs.basicvsr_arch.ConvResidualBlocks(3, 64, 20)
    cleaning.load_state_dict(network.image_cleaning[0].state_dict())
    clip = torch.rand(3, 3, 35, 44, generator=torch.Generator().manual_seed(0))

    flow = reference.spynet(clip[:1], clip[1:2])
    assert flow.abs().mean() > 0.05
    torch.testing.assert_close(network.basicvsr.spynet(clip[:1], clip[1:2]), flow)
    cleaned = clip + network.image_cleaning[1](cleaning(clip))
    torch.testing.assert_close(network(clip), reference(cleaned[None])[0], atol=2e-5, rtol=0)


@pytest.mark.parametrize("precision", sorted({"fp32", FASTEST}))
def test_realbasicvsr_enlarges_tiny_clips(network, checkpoint, precision):
    enlarge = RealBasicVSR(EnhanceParams(realbasicvsr_checkpoint=checkpoint), "auto", precision)
    for time, height, width in [(3, 10, 10), (1, 10, 13), (2, 1, 1)]:
        pixels = np.random.default_rng(0).integers(0, 256, (time, height, width, 3), np.uint8)
        large = enlarge(pixels)
        assert large.shape == (time, 4 * height, 4 * width, 3)
        assert levels_apart(large, network(as_input(pixels))) < (1 if precision == "fp32" else 3)


def test_realbasicvsr_without_a_running_average_takes_the_generator(network, tmp_path):
    state = {f"generator.{key}": value for key, value in network.state_dict().items()}
    torch.save({"state_dict": state | {"discriminator.weight": torch.ones(1)}}, tmp_path / "a.pth")
    torch.testing.assert_close(load_network(str(tmp_path / "a.pth")).state_dict(), network.state_dict())


def test_realbasicvsr_refuses_weights_that_do_not_fit_or_that_overflow(network, tmp_path):
    params, state = EnhanceParams(realbasicvsr_checkpoint=str(tmp_path / "a.pth")), network.state_dict()
    del state["basicvsr.fusion.bias"]
    torch.save(state, tmp_path / "a.pth")
    with pytest.raises(VidlensError, match=r"1 missing \(basicvsr.fusion.bias\)"):
        RealBasicVSR(params, "auto", "fp32")
    torch.save(state | {"basicvsr.fusion.bias": torch.full((64,), 1e6)}, tmp_path / "a.pth")
    with pytest.raises(VidlensError, match="not finite"):
        RealBasicVSR(params, "auto", "fp16")(random_pixels(0, 1, 4))


@pytest.mark.parametrize("precision", sorted({"fp32", FASTEST}))
@pytest.mark.parametrize(("video", "scale"), [(True, 4), (False, 4), (False, 2), (False, 1)])
def test_basicsr_runs_its_own_checkpoints_at_any_size(archs, tmp_path, video, scale, precision):
    torch.manual_seed(0)
    stock = archs.basicvsr_arch.BasicVSR(8, 2) if video else archs.rrdbnet_arch.RRDBNet(3, 3, scale, 8, 2, 4)
    torch.save({"params" if video else "params_ema": stock.state_dict()}, tmp_path / "a.pth")
    enlarge = BasicSR(EnhanceParams(basicsr_checkpoint=str(tmp_path / "a.pth")), "auto", precision)
    pixels = random_pixels(0, 2, 36)
    with torch.no_grad():
        expected = stock(as_input(pixels)[None])[0] if video else stock(as_input(pixels))
    assert levels_apart(enlarge(pixels), expected) < 1.5
    assert enlarge(pixels[:1, :10, :11]).shape == (1, 10 * scale, 11 * scale, 3)


def test_basicsr_refuses_another_networks_checkpoint(archs, checkpoint):
    with pytest.raises(VidlensError, match="neither basicsr's BasicVSR nor its ESRGAN"):
        BasicSR(EnhanceParams(basicsr_checkpoint=checkpoint), "auto", "fp32")


def test_without_basicsr_the_error_gives_the_documented_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "basicsr.archs", None)
    with pytest.raises(UsageError, match=re.escape(INSTALL)):
        import_networks()
    manual = (Path(__file__).parents[2] / "docs/enhance.md").read_text()
    assert all(command in manual for command in INSTALL.split(" && "))
