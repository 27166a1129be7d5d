"""Every method on six tasks: from names alone, and with 1, 5 and all examples a class."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.stress import stress
from benchmarks.tasks import Rows, Trial, read_tasks
from vidlens import metrics
from vidlens.console import say
from vidlens.methods import METHODS
from vidlens.params import Params
from vidlens.store.cache import scratch_folder

SHOTS = {"1 example": 1, "5 examples": 5, "all examples": None}
Contestant = Callable[[Trial, Rows, Rows], np.ndarray | None]  # examples and test rows -> (test, classes)


def method(settings: Mapping[str, Any], trial: Trial, examples: Rows, test: Rows) -> np.ndarray | None:
    if not len(examples) and METHODS[settings["method"]].training_labels == "required":
        return None
    return trial.scores(settings, examples, test).scores


def logistic_regression(trial: Trial, examples: Rows, test: Rows) -> np.ndarray | None:
    """On the standardised looks. It can answer only with classes that have examples."""
    if not len(examples):
        return None
    features, scores = trial.encoded.pooled().numpy(), np.zeros((len(test), len(trial.task.classes)))
    model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000))
    with warnings.catch_warnings(action="ignore"):  # one example a class looks to it like a regression
        model.fit(features[examples], trial.task.truth[examples])
    scores[:, model.classes_] = model.predict_proba(features[test])
    return scores


CONTESTANTS: dict[str, Contestant] = {
    **{name: partial(method, {"method": name}) for name in METHODS},
    "tip-x": partial(method, {"method": "testv", "testv.weights": "none"}),
    "logistic-regression": logistic_regression,
}
TRAINED_ANEW = ("pca",)  # hours for all the draws, so only when it is asked for


def figures(scores: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    is_true = truth[:, None] == np.arange(scores.shape[1])
    hits = scores.argmax(1) == truth
    measured = {
        "balanced": 100 * metrics.balanced_accuracy(hits, is_true),
        "map": 100 * metrics.mean_average_precision(scores, is_true),
        "calibration_error": metrics.calibration_error(scores.max(1), hits),
    }
    return measured | ({"auc": roc_auc_score(truth, scores[:, 1])} if scores.shape[1] == 2 else {})


def measure(contestant: Contestant, trial: Trial) -> dict[str, dict[str, float]]:
    """Names alone on the whole set; the rest as means over the draws, each paired with its names alone."""
    truth, draws, table = trial.task.truth, trial.task.draws(), {}
    if (scores := contestant(trial, [], np.arange(len(truth)))) is not None:
        table["names"] = figures(scores, truth)
    by_names: list[float] = []
    for title, count in {"names, on the draws": 0, **SHOTS}.items():
        answers = [(contestant(trial, draw.examples(count), draw.test), truth[draw.test]) for draw in draws]
        if runs := [figures(scores, labels) for scores, labels in answers if scores is not None]:
            balanced = [run["balanced"] for run in runs]
            by_names = balanced if count == 0 else by_names
            table[title] = {key: fmean(run[key] for run in runs) for key in runs[0]} | {
                "worst_draw": min(balanced)
            }
            # One draw has too few clips to fill the bins.
            pooled = figures(*(np.concatenate(part) for part in zip(*answers, strict=True)))
            table[title]["calibration_error"] = pooled["calibration_error"]
            if by_names:
                table[title]["worst_draw_against_names"] = min(np.subtract(balanced, by_names))
    return table


def run(videos: Path | None, params: Params, methods: Sequence[str]) -> dict[str, Any]:
    names = methods or [name for name in CONTESTANTS if name not in TRAINED_ANEW]
    tasks: dict[str, Any] = {}
    hard_cases = {}
    for task in read_tasks(videos):
        with scratch_folder() as scratch:
            say(task.name)
            trial = Trial(task, params, scratch)
            tasks[task.name] = {name: measure(CONTESTANTS[name], trial) for name in names}
            if params.method in names:
                hard_cases[task.name] = stress(trial)
    means = {
        name: {title: fmean(tables[name][title]["balanced"] for tables in tasks.values()) for title in titles}
        for name, titles in next(iter(tasks.values())).items()
    }
    compared = {params.method, "zero-shot"} <= means.keys()
    ratio = means[params.method]["names"] / means["zero-shot"]["names"] if compared else None
    return {
        "ratio": ratio,
        "mean_balanced_accuracy": means,
        "tasks": tasks,
        f"hard cases for {params.method}": hard_cases,
    }
