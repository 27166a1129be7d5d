"""Choosing between the networks with and without knowledge, on training clips that neither learned from."""

from dataclasses import dataclass
from typing import Any

import torch

from vidlens.methods.evidence import Table
from vidlens.methods.pca.labelled import Labelled
from vidlens.methods.pca.training import Trained


@dataclass(frozen=True)
class Choice:
    knowledge: bool  # the network with knowledge is the one that answers
    table: Table


def choose(clips: Labelled, baseline: Trained, adapted: Trained | None, keep: str) -> Choice:
    """By the score on the clips that both held out, and then by the loss."""
    runs = {"without knowledge": baseline} | ({"with knowledge": adapted} if adapted else {})
    held = clips.only(set.intersection(*(set(run.held_out) for run in runs.values())))
    objective, scores, losses = clips.objective, [], []
    for run in runs.values() if held.names else ():
        logits = torch.stack([run.held_out[name] for name in held.names])
        scores.append(objective.quality(objective.scores(logits), held.targets))
        losses.append(float(objective.loss(logits, torch.from_numpy(held.targets)).mean()))
    wins = len(scores) == 2 and (scores[1], -losses[1]) > (scores[0], -losses[0])
    knowledge = adapted is not None and (wins or keep == "adapted")
    text = f"Scores on {len(held.names):,} training clips, each from a model that saw none of its group."
    if adapted:
        text = f"The network {'with' if wins else 'without'} knowledge won, and " + (
            f"is the one that answers. {text}" if wins == knowledge else f"pca.keep chose the other. {text}"
        )
    if clips.within_scenes:
        text += " Most classes show only one scene, so single clips were held out: expect less in others."
    measure = "mAP" if objective.multi_label else "balanced accuracy"
    columns: dict[str, list[Any]] = {
        "network": list(runs),
        "epoch kept": [run.epoch for run in runs.values()],
        measure: [round(score, 1) for score in scores] if scores else [None] * len(runs),
    }
    return Choice(knowledge, Table("Validation", text, columns))
