"""Grad-CAM maps (the paper's Figure 6)."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from vidlens.methods.evidence import KnowledgeEvidence
from vidlens.methods.pca.loader import Loader
from vidlens.methods.pca.network import Network
from vidlens.store.scores import Scores
from vidlens.video.decode import Square
from vidlens.video.source import Video

CLIPS = 12
THUMBNAIL_SIDE = 112


def grad_cam(loader: Loader, network: Network, names: Sequence[str]) -> np.ndarray:
    """What speaks for each clip's best class, as (clips, frames, rows, columns) in [0, 1].

    The maps are of what enters the last block, since after it patches no longer reach a class token. If that
    block is frozen, they are of what leaves it.
    """
    entering: list[Tensor] = []
    last = network.backbone.blocks[-1]
    maps = []
    with last.register_forward_pre_hook(lambda _, inputs: entering.append(inputs[0].requires_grad_())):
        for batch in loader.batches(network, [[(name, 0)] for name in names]):
            if network.frozen == len(network.backbone.blocks):
                entering.append(batch.state.requires_grad_())
            logits, state = network(batch), entering.pop()
            gradient = network.backbone.patches(torch.autograd.grad(logits.max(), state)[0])[0]
            # Channels are weighted frame by frame: a trend's gradients would cancel over time.
            weights = gradient.mean((1, 2), keepdim=True)
            heat = (weights * network.backbone.patches(state.detach())[0]).sum(-1).relu()
            frames = np.arange(loader.frozen.frames) * len(heat) // loader.frozen.frames
            maps.append((heat / heat.max().clamp(min=1e-12)).cpu().numpy()[frames])
    return np.stack(maps)


def most_changed(scores: Scores) -> list[str]:
    """The few clips whose scores knowledge changed most."""
    change = np.abs(scores.scores - scores.baseline).sum(1)
    return [scores.videos[row] for row in np.argsort(-change, kind="stable")[:CLIPS]]


def gather_evidence(
    loader: Loader,
    networks: Sequence[Network],
    names: list[str],
    original: Mapping[str, Video],
    enhanced: Mapping[str, Video],
    texts: Mapping[str, str],
) -> KnowledgeEvidence:
    adapted, baseline = networks
    sizing = adapted.backbone.sizing
    small = Square(THUMBNAIL_SIDE, sizing.short_side and sizing.short_side * THUMBNAIL_SIDE // sizing.side)

    def thumbnails(videos: Mapping[str, Video]) -> np.ndarray:
        return np.stack([loader.frozen.pixels(videos[name], small) for name in names])

    return KnowledgeEvidence(
        names,
        thumbnails(original),
        thumbnails(enhanced),
        [texts.get(name, "") for name in names],
        with_knowledge=grad_cam(loader, adapted, names),
        without_knowledge=grad_cam(loader.without_adapters(), baseline, names),
    )
