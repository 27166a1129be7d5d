"""What the examples say of a model, as tables for the terminal and the report."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np
from torch import Tensor

from vidlens.methods.auto.learner import HeldOut, Learner
from vidlens.methods.auto.recall import Threshold
from vidlens.methods.evidence import Table


def _percent(hits: np.ndarray) -> float | None:
    return round(100 * float(hits.mean()), 1) if len(hits) else None


def learning_table(
    classes: Sequence[str],
    labels: np.ndarray,
    by_names: np.ndarray,
    scenes: np.ndarray,
    held_out: HeldOut,
    learner: Learner,
    within_scenes: bool,
) -> Table:
    """by_names: (examples,) the class that the texts alone give each."""
    measured = held_out.measured.numpy()
    best = held_out.logits.argmax(1).numpy()
    taught = np.unique(labels).tolist()
    columns = {
        "class": [classes[number] for number in taught],
        "examples": [int((labels == number).sum()) for number in taught],
        "scenes": [len(set(scenes[labels == number])) for number in taught],
    }
    for title, chosen in (("recall", best), ("from names alone", by_names)):
        columns[title] = [_percent(chosen[measured & (labels == number)] == number) for number in taught]
    if measured.any():
        learned, named = (
            fmean(value for value in columns[title] if value is not None) for title in list(columns)[3:]
        )
        held = "clips" if within_scenes else "scenes"
        text = f"Balanced accuracy on held-out {held}: {learned:.1f}%, against {named:.1f}% from names alone."
        if within_scenes:
            text += " Most classes show only one scene, so expect less in others."
    else:
        text = "Accuracy cannot be measured."
    if None in columns["recall"]:
        text += " A class needs examples from two scenes to be measured."
    if untaught := len(classes) - len(taught):
        text += f" {untaught:,} of the {len(classes):,} classes have no examples, and rest on their names."
    if rule := learner.by_motion or learner.by_looks:
        names, motion = rule.trust.tolist()
        text += f" Weights: names {names:.2f}, looks {1 - motion:.2f}, motion {motion:.2f}."
    return Table("What the examples taught", text, columns)


def suspects_table(
    classes: Sequence[str], labels: np.ndarray, names: Sequence[str], held_out: HeldOut
) -> Table:
    probabilities = held_out.logits.exp().numpy()
    rows = sorted(np.flatnonzero(held_out.suspect).tolist(), key=lambda row: probabilities[row, labels[row]])
    columns = {
        "example": [names[row] for row in rows],
        "labelled": [classes[labels[row]] for row in rows],
        "looks like": [classes[probabilities[row].argmax()] for row in rows],
    }
    return Table(
        "Examples that look mislabelled",
        "The least likely first. They count for less until you mend them.",
        columns,
    )


def recall_table(
    classes: Sequence[str], labels: np.ndarray, held_out: HeldOut, threshold: Threshold, target: float
) -> Table:
    measured = held_out.measured.numpy()
    chosen = threshold.choose(held_out.logits.exp().numpy()[measured]) == threshold.number
    is_member = labels[measured] == threshold.number
    text = f"Chosen from a probability of {threshold.probability:.3g}. In percent of held-out examples:"
    columns: dict[str, list[Any]] = {
        "class": [classes[threshold.number]],
        "target": [round(100 * target, 1)],
        "recall": [_percent(chosen[is_member])],
        "false alarms among the others": [_percent(chosen[~is_member])],
    }
    return Table("Threshold for a recall", text, columns)


def tags_table(verdicts: Mapping[str, tuple[Tensor, Tensor, HeldOut]]) -> Table:
    """For each tag: whether each of its examples has it, their logits from its name, and how they fare."""
    rows = []
    for name, (labels, by_name, held_out) in verdicts.items():
        has, measured = labels.numpy() == 1, held_out.measured.numpy()
        figures = [
            _percent(chosen[measured & side])
            for chosen in (held_out.logits.argmax(1).numpy() == 1, by_name.numpy() >= 0)
            for side in (has, ~has)
        ]
        rows.append([name, int(has.sum()), *figures])
    titles = "tag", "examples", "recall", "false alarms", "recall from its name", "false alarms from its name"
    return Table(
        "What the examples taught",
        "In percent of the examples with and without each tag, on held-out scenes. That needs two scenes.",
        {title: [row[column] for row in rows] for column, title in enumerate(titles)},
    )
