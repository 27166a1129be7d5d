"""The suite's hard cases for the default method: odd collections, bad labels, bad names, unknown classes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor

from benchmarks.draws import FEW, mislabel
from benchmarks.tasks import Rows, Trial
from vidlens.prompts.templates import fill_templates

ONE_CLASS_EXAMPLES = 10


def hits(trial: Trial, examples: Rows, test: Rows, labels: np.ndarray | None = None) -> np.ndarray:
    return trial.scores({}, examples, test, labels).best == trial.task.truth[test]


def balanced(trial: Trial, examples: Rows, test: np.ndarray, labels: np.ndarray | None = None) -> float:
    right, truth = hits(trial, examples, test, labels), trial.task.truth[test]
    return 100 * fmean(right[truth == number].mean() for number in np.unique(truth))


def collections(trial: Trial) -> dict[str, float]:
    """From names alone: points of accuracy above plain zero-shot on the same clips."""
    truth, random = trial.task.truth, np.random.default_rng(0)
    plain = trial.encoded.logits(trial.class_texts.plain).argmax(1).numpy() == truth
    kinds = {
        f"{size} videos": [random.permutation(len(truth))[:size] for _ in range(count)]
        for size, count in ((1, 30), (5, 100), (30, 30))
    }
    kinds["one class"] = [np.flatnonzero(truth == number) for number in np.unique(truth)]
    gains = {
        name: fmean(hits(trial, [], rows).mean() - plain[rows].mean() for rows in some)
        for name, some in kinds.items()
    }
    among_others = [np.r_[row, np.flatnonzero(truth != truth[row])] for row in range(len(truth))]
    gains["one rare clip"] = fmean(hits(trial, [], rows)[0] for rows in among_others) - plain.mean()
    return {name: 100 * gain for name, gain in gains.items()}


def mislabelled(trial: Trial) -> dict[str, float]:
    """Five examples a class, of which a fifth get the label of another class that has examples."""
    task, runs = trial.task, []
    for seed, draw in enumerate(task.draws()):
        labels = mislabel(task.truth, examples := draw.examples(FEW), seed)
        planted = np.flatnonzero(labels != task.truth)
        model = trial.learn({}, examples, draw.test, labels)
        named = {name for table in model.summary() for name in table.columns.get("example", ())}
        caught = len(named & {task.videos[row].name for row in planted})
        change = balanced(trial, examples, draw.test, labels) - balanced(trial, examples, draw.test)
        runs.append(
            (
                change,
                100 * caught / len(planted),
                100 * (len(named) - caught) / (len(examples) - len(planted)),
            )
        )
    return dict(zip(("change", "planted_named", "sound_named"), np.mean(runs, 0).tolist(), strict=True))


@contextmanager
def with_texts(trial: Trial, vectors: Tensor) -> Iterator[None]:
    """The videos keep the frames that their true names gave them."""
    true_texts, trial.class_texts = trial.class_texts, replace(trial.class_texts, scoring=vectors)
    yield
    trial.class_texts = true_texts


def meaningless_names(trial: Trial) -> dict[str, float]:
    """Classes called "class 1" and so on: all of them with five examples, then each in turn with three."""
    task, draws, true_vectors = trial.task, trial.task.draws(), trial.class_texts.scoring
    present, jargon = np.unique(task.truth), true_vectors.clone()
    jargon[present] = trial.source.class_texts(
        {str(n): fill_templates(f"class {n + 1}") for n in range(len(present))}
    )
    nameless = jargon.index_copy(0, torch.tensor(present), jargon[present].mean(0).expand(len(present), -1))
    figures, recalls = {}, []
    for title, vectors in (("all classes", jargon), ("motion and looks alone", nameless)):
        with with_texts(trial, vectors):
            figures[title] = fmean(balanced(trial, draw.examples(FEW), draw.test) for draw in draws)
    for place, number in enumerate(present):
        draw = draws[place % len(draws)]
        with with_texts(trial, true_vectors.index_copy(0, torch.tensor([number]), jargon[[number]])):
            recalls.append(
                hits(trial, draw.by_class[place][:3], draw.test)[task.truth[draw.test] == number].mean()
            )
    return figures | {"recall of one such class": 100 * fmean(recalls)}


def one_class(trial: Trial) -> dict[str, Any]:
    """Ten examples of one class alone: the recall of the others, and whether unknown clips are still told."""
    task, draws, present = trial.task, trial.task.draws(), np.unique(trial.task.truth)
    recalls: dict[str, list[float]] = {}
    unknown: dict[str, list[list[float]]] = {"without examples": [], "with them": []}
    for turn in range(len(present) * len(draws) if len(present) == 2 else len(present)):
        place, draw = turn % len(present), draws[turn // 2 % len(draws)]
        examples, truth = draw.by_class[place][:ONE_CLASS_EXAMPLES], task.truth[draw.test]
        title = task.classes[present[1 - place]] if len(present) == 2 else "other classes"
        recalls.setdefault(title, []).append(
            100 * hits(trial, examples, draw.test)[truth != present[place]].mean()
        )
        listed = np.roll(present, -place)[: len(present) // 2]
        is_known = np.isin(truth, listed)
        for runs, taught in zip(unknown.values(), (examples[:0], examples), strict=True):
            model = trial.learn({}, taught, draw.test, classes=[task.classes[number] for number in listed])
            match = np.asarray(model.predict([task.videos[row] for row in draw.test], trial).scores.match)
            runs.append(
                [
                    roc_auc_score(is_known, match),
                    100 * (match[is_known] >= 0.5).mean(),
                    100 * (match[~is_known] < 0.5).mean(),
                ]
            )
    keys = ("auroc", "known_kept", "others_called_unknown")
    return {
        "recall": {title: fmean(values) for title, values in recalls.items()},
        "half the classes left off": {
            title: dict(zip(keys, np.mean(runs, 0).tolist(), strict=True)) for title, runs in unknown.items()
        },
    }


def stress(trial: Trial) -> dict[str, Any]:
    return {
        "collections": collections(trial),
        "a fifth mislabelled": mislabelled(trial),
        "meaningless names": meaningless_names(trial),
        "examples of one class": one_class(trial),
    }
