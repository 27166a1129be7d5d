"""The training clips in groups that validation can keep apart: the user's, or else the scenes found."""

from collections.abc import Container
from dataclasses import replace

import numpy as np
import torch

from vidlens.methods.auto.scenes import find_scenes, given_groups
from vidlens.methods.pca.cues import look
from vidlens.methods.pca.labelled import Labelled
from vidlens.methods.protocol import Lesson
from vidlens.methods.workspace import Workspace


def training_clips(lesson: Lesson, workspace: Workspace, usable: Container[str]) -> Labelled:
    """The examples that are in `usable`."""
    clips = Labelled.of(lesson, workspace.params.pca.training.loss, usable)
    groups = given_groups(lesson.examples)
    loose = [
        one.video for one in lesson.examples if one.video.name in usable and one.video.name not in groups
    ]
    if not loose:
        return clips
    seen = look(workspace, loose)
    by_name, unseen = dict(zip(seen.names, seen.pooled(), strict=True)), torch.zeros(seen.features.shape[-1])
    looks = torch.stack([by_name.get(name, unseen) for name in clips.names])
    _, labels, sizes = np.unique(clips.targets, axis=0, return_inverse=True, return_counts=True)
    scenes = find_scenes(looks, labels, [groups.get(name) for name in clips.names])
    scenes_by_label = np.bincount(np.unique([labels, scenes], axis=1)[0])
    if sizes[(scenes_by_label == 1) & (sizes > 1)].sum() > len(labels) / 2:  # flattering, but a check
        return replace(clips, within_scenes=True)
    return replace(clips, groups=np.unique(scenes, return_inverse=True)[1])
