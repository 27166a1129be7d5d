"""What the examples say of a model, as tables for the terminal and the report."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from vidlens.learning.learner import Learner
from vidlens.learning.rule import Validation
from vidlens.learning.tags import Tagger
from vidlens.methods.auto.recall import Threshold
from vidlens.methods.evidence import Table
from vidlens.methods.support import SupportSet
from vidlens.methods.tags import tag_logits
from vidlens.prompts.texts import ClassTexts


def label_tables(
    texts: ClassTexts, examples: SupportSet, learner: Learner, threshold: Threshold | None
) -> list[Table]:
    classes, labels = texts.classes, examples.labels.numpy()
    tables = [_learning(classes, labels, examples.clips.logits(texts.scoring).argmax(1).numpy(), learner)]
    if threshold:
        tables.append(_recall(classes, labels, learner.validation, threshold))
    if learner.validation.suspect.any():
        tables.append(_suspects(classes, labels, examples.clips.names, learner.validation))
    return tables


def _percent(hits: np.ndarray) -> float | None:
    return round(100 * float(hits.mean()), 1) if len(hits) else None


def _learning(classes: Sequence[str], labels: np.ndarray, by_names: np.ndarray, learner: Learner) -> Table:
    """by_names: (examples,) the class that the texts alone give each."""
    measured, best = learner.validation.measured.numpy(), learner.validation.logits.argmax(1).numpy()
    scenes, within_scenes = learner.scenes.numpy(), bool(learner.within_scenes)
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
    if learner.rules:
        shares = (f"{name} {term.share:.2f}" for name, term in learner.rules[-1].terms.items())
        text += f" Weights: names {learner.rules[-1].name_share:.2f}, {', '.join(shares)}."
    return Table("What the examples taught", text, columns)


def _suspects(
    classes: Sequence[str], labels: np.ndarray, names: Sequence[str], held_out: Validation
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


def _recall(classes: Sequence[str], labels: np.ndarray, held_out: Validation, threshold: Threshold) -> Table:
    measured = held_out.measured.numpy()
    chosen = threshold.choose(held_out.logits.exp().numpy()[measured]) == threshold.number
    is_member = labels[measured] == threshold.number
    text = f"Chosen from a probability of {threshold.probability:.3g}. In percent of held-out examples:"
    columns: dict[str, list[Any]] = {
        "class": [classes[threshold.number]],
        "target": [round(100 * threshold.target, 1)],
        "recall": [_percent(chosen[is_member])],
        "false alarms among the others": [_percent(chosen[~is_member])],
    }
    return Table("Threshold for a recall", text, columns)


def tag_tables(texts: ClassTexts, examples: SupportSet, tagger: Tagger) -> list[Table]:
    by_name, identities, rows = (
        tag_logits(examples.clips, texts).numpy(),
        np.array(examples.clips.identities),
        [],
    )
    for tag, learner in tagger.learners.items():
        having = set(identities[examples.labels.numpy() == tag])
        has, held_out = np.isin(identities, [*having]), learner.validation
        figures = [
            _percent(chosen[held_out.measured.numpy() & side])
            for chosen in (held_out.logits.argmax(1).numpy() == 1, by_name[:, tag] >= 0)
            for side in (has, ~has)
        ]
        rows.append([texts.classes[tag], len(having), *figures])
    titles = "tag", "examples", "recall", "false alarms", "recall from its name", "false alarms from its name"
    text = "In percent of the examples with and without each tag, on held-out scenes. That needs two scenes."
    columns = {title: [row[column] for row in rows] for column, title in enumerate(titles)}
    return [Table("What the examples taught", text, columns)] if rows else []
