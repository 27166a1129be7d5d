"""Percept as another network than the backbone: the vision-language encoder, and the clip's rhythm.

Its frame vectors are the visual knowledge. Its cues go straight to the head, where a few clips can teach
their use: how well each class's text fits, whether that falls or rises in the clip, and the rhythm.
"""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from vidlens.compute.items import map_items
from vidlens.features.clips import LOGIT_SCALE, Clips, pool
from vidlens.features.rhythm import RHYTHM_SIZE, MeasureRhythm
from vidlens.features.sampling import encode_clips
from vidlens.methods.auto.examples import floored
from vidlens.methods.pca.description import Part, trend
from vidlens.methods.pca.knowledge import write_knowledge
from vidlens.methods.workspace import Workspace
from vidlens.params.prompts import PromptsParams
from vidlens.prompts.descriptions import describe_classes
from vidlens.prompts.texts import ClassTexts
from vidlens.store.cache import Arrays
from vidlens.video.source import Video

CUE = 0.1  # the variance of each kind of cue, where the backbone's description has 1


def cue_parts(classes: int) -> list[Part]:
    return [Part(classes, CUE), Part(classes, CUE), Part(RHYTHM_SIZE, CUE)]


def class_texts(workspace: Workspace, classes: Sequence[str]) -> Tensor:
    """(classes, dim), from their explanations or else their names."""
    params = workspace.params
    prompts = describe_classes(classes, PromptsParams(file=params.caption.explanations), params.compute)
    return ClassTexts.encode(workspace.source, prompts).scoring


def look(workspace: Workspace, videos: Sequence[Video]) -> Clips:
    """All the frames of the enhanced videos: a trend needs them, however clear the class."""
    clips = encode_clips(workspace.source, list(workspace.enhanced(videos).values()))
    workspace.skipped |= clips.skipped
    return clips


def gather_cues(workspace: Workspace, videos: Sequence[Video], texts: Tensor) -> dict[str, Arrays]:
    """The `frames` and `cues` of each readable video, by name."""
    clips, originals = look(workspace, videos), {video.name: video for video in videos}
    wanted = {name: [originals[name]] for name in clips.names}
    measured = map_items(MeasureRhythm(), wanted, workspace.params.compute)
    features, rows = dict(zip(clips.names, clips.features, strict=True)), {}
    for name, [item] in measured:
        # One clip at a time, so that its rounding does not depend on its company.
        vectors = torch.from_numpy(features[name]).float()[None]
        by_frame = LOGIT_SCALE * normalize(vectors, dim=-1) @ texts.T
        fit = floored(LOGIT_SCALE * pool(vectors) @ texts.T)
        rise = trend(by_frame - by_frame.mean(2, keepdim=True))
        rows[name] = {"frames": features[name], "cues": np.concatenate([fit[0], rise[0], item["rhythm"]])}
    workspace.skipped |= measured.skipped
    return rows


def write_cues(folder: Path, rows: Mapping[str, Arrays], model: str) -> None:
    keys = {
        name: sha256(b"".join(map(np.ndarray.tobytes, row.values()))).hexdigest()
        for name, row in rows.items()
    }
    write_knowledge(folder, keys, rows.values(), model)
