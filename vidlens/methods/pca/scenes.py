"""The training clips in groups that validation can keep apart: the user's, or else the scenes found."""

from collections.abc import Container
from dataclasses import replace

import numpy as np
import torch

from vidlens.datasets.examples import given_groups
from vidlens.learning.features import LOOKS
from vidlens.learning.scenes import find_scenes
from vidlens.methods.pca.labelled import Labelled
from vidlens.methods.protocol import TrainingSet
from vidlens.methods.workspace import Workspace


def training_clips(training: TrainingSet, workspace: Workspace, usable: Container[str]) -> Labelled:
    """The examples that are in `usable`."""
    clips = Labelled.of(training, workspace.params.pca.training.loss, usable)
    groups = given_groups(training.examples)
    loose = [
        one.video for one in training.examples if one.video.name in usable and one.video.name not in groups
    ]
    if not loose:
        return clips
    seen = workspace.block(LOOKS, loose)
    by_name, unseen = dict(zip(seen.names, seen.pooled(), strict=True)), torch.zeros(seen.features.shape[-1])
    looks = torch.stack([by_name.get(name, unseen) for name in clips.names])
    identities = [*map(str, clips.groups)]
    scenes, fallback = find_scenes(looks, clips.targets, [*map(groups.get, clips.names)], identities)
    if fallback is not None:
        return replace(clips, within_scenes=True)
    return replace(clips, groups=np.unique(scenes, return_inverse=True)[1])
