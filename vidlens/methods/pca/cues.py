"""Percept as another network than the backbone: the vision-language encoder, and other feature blocks.

Its frame vectors are the visual knowledge. Its cues go straight to the head, where a few clips can teach
their use: how well each class's text fits, whether that falls or rises in the clip, and each block.
"""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from vidlens.features.blocks import BLOCKS, chosen_blocks
from vidlens.features.clips import LOGIT_SCALE, pool
from vidlens.learning.features import LOOKS
from vidlens.learning.rule import floored
from vidlens.methods.pca.description import Part, trend
from vidlens.methods.pca.knowledge import write_knowledge
from vidlens.methods.workspace import Workspace
from vidlens.params import Params
from vidlens.params.prompts import PromptsParams
from vidlens.prompts.descriptions import describe_classes
from vidlens.prompts.texts import ClassTexts
from vidlens.store.cache import Arrays
from vidlens.video.source import Video

CUE = 0.1  # the variance of each kind of cue, where the backbone's description has 1


def cue_blocks(params: Params) -> list[str]:
    """By default, not those that the backbone's own description stands for."""
    return chosen_blocks(params.percept.blocks, params, unless=[LOOKS, "motion"])


def class_texts(workspace: Workspace, classes: Sequence[str]) -> Tensor:
    """(classes, dim), from their explanations or else their names."""
    params = workspace.params
    prompts = describe_classes(classes, PromptsParams(file=params.caption.explanations), params.compute)
    return ClassTexts.encode(workspace.source, prompts).scoring


def gather_cues(
    workspace: Workspace, videos: Sequence[Video], texts: Tensor
) -> tuple[dict[str, Arrays], list[Part]]:
    """The `frames` and `cues` of each readable video, by name, and the parts of the cues."""
    looks, rows = workspace.block(LOOKS, videos), {}
    for name, frames in zip(looks.names, looks.features, strict=True):
        # One clip at a time, so that its rounding does not depend on its company.
        vectors = torch.from_numpy(frames).float()[None]
        by_frame = LOGIT_SCALE * normalize(vectors, dim=-1) @ texts.T
        fit = floored(LOGIT_SCALE * pool(vectors) @ texts.T)
        rise = trend(by_frame - by_frame.mean(2, keepdim=True))
        rows[name] = {"frames": frames, "cues": np.concatenate([fit[0], rise[0]])}
    parts = [Part(len(texts), CUE)] * 2
    for block in cue_blocks(workspace.params):
        clips = workspace.block(block, [video for video in videos if video.name in rows])
        parts.append(Part(clips.features.shape[-1], CUE, BLOCKS[block].by_channel))
        rows = {
            name: rows[name] | {"cues": np.append(rows[name]["cues"], vectors.mean(0, np.float32))}
            for name, vectors in zip(clips.names, clips.features, strict=True)
        }
    return rows, parts


def write_cues(folder: Path, rows: Mapping[str, Arrays], parts: Sequence[Part], model: str) -> None:
    keys = {
        name: sha256(b"".join(map(np.ndarray.tobytes, row.values()))).hexdigest()
        for name, row in rows.items()
    }
    write_knowledge(folder, keys, rows.values(), model, parts)
