"""R(2+1)D in the layout of the IG-65M checkpoints. The state is (clips, time, rows, columns, channels)."""

from collections.abc import Sequence
from pathlib import Path

from torch import nn

from vidlens.models.backbones.backbone import Backbone, ChannelsLast, SpatialMean
from vidlens.models.weights import count_blocks, load_strictly, read_checkpoint
from vidlens.params.pca import BackboneParams
from vidlens.video.decode import Square

WIDTHS = (64, 128, 256, 512)


def network(depths: Sequence[int] = (3, 4, 6, 3), widths: Sequence[int] = WIDTHS) -> nn.Sequential:
    """With the checkpoints' key names, and without their classifier."""
    from torchvision.models.video.resnet import BasicBlock, Conv2Plus1D, R2Plus1dStem

    model, before = nn.Sequential(), 64
    model.stem = R2Plus1dStem()
    for stage, (depth, width) in enumerate(zip(depths, widths, strict=True), 1):
        stride, shortcut = 1 if stage == 1 else 2, None
        if stride != 1 or before != width:
            shortcut = nn.Sequential(nn.Conv3d(before, width, 1, stride, bias=False), nn.BatchNorm3d(width))
        first = BasicBlock(before, width, Conv2Plus1D, stride, shortcut)
        first.conv2[0] = Conv2Plus1D(width, width, width * 9 // 4)  # torchvision would reuse conv1's middle
        rest = [BasicBlock(width, width, Conv2Plus1D) for _ in range(depth - 1)]
        model.add_module(f"layer{stage}", nn.Sequential(first, *rest))
        before = width
    for module in model.modules():
        if isinstance(module, nn.BatchNorm3d):
            module.eps = 1e-3
    return model


def load(source: str, params: BackboneParams, frames: int) -> Backbone:
    state = {key: value for key, value in read_checkpoint(Path(source)).items() if not key.startswith("fc.")}
    depths = [count_blocks(state, f"layer{stage}") for stage in range(1, 5)]
    widths = [
        len(state.get(f"layer{stage}.0.conv1.1.bias", range(width))) for stage, width in enumerate(WIDTHS, 1)
    ]
    model = network(depths, widths)
    load_strictly(model, state, source)
    stem, *stages = model
    return Backbone(
        ChannelsLast(stem),
        [ChannelsLast(block) for stage in stages for block in stage.children()],
        SpatialMean(),
        [width for depth, width in zip(depths, widths, strict=True) for _ in range(depth)],
        lambda state: state,
        Square(112, 128),
        mean=(0.43216, 0.394666, 0.37645),
        std=(0.22803, 0.22145, 0.216989),
    )
