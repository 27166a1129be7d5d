"""A simulated user labels 30 clips in three rounds: in the review page's order, or at random."""

import io
from collections.abc import Callable
from contextlib import redirect_stderr
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from benchmarks.draws import draw
from benchmarks.suite import figures
from benchmarks.tasks import Rows, Task, Trial, read_tasks
from vidlens.console import say
from vidlens.datasets.readers.ucf101 import scene
from vidlens.methods.evidence import ReviewEvidence
from vidlens.methods.protocol import Answer
from vidlens.methods.teaching import teaching_order
from vidlens.params import Params
from vidlens.store.cache import scratch_folder

ROUNDS, LABELS_A_ROUND = 3, 10
SEEDS = 20
RANDOM_USERS = 3  # on each seed, since one user's luck would be most of the interval
KEPT_SHARE = 0.8  # of a set's own training clips; with all of them, every seed would give one queue

Order = Callable[[Answer], list[str]]


def page_order(answer: Answer) -> list[str]:
    return next(piece.order for piece in answer.evidence if isinstance(piece, ReviewEvidence))


def order_by_scores(answer: Answer) -> list[str]:
    """What the page does for a model that has no features."""
    return [answer.scores.videos[row] for row in teaching_order(answer.scores.scores, LABELS_A_ROUND)]


ORDERS: dict[str, Order] = {"page": page_order, "scores alone": order_by_scores}


def classify(trial: Trial, labelled: Rows, pool: Rows, asked: Rows) -> Answer:
    """`vidlens train` on the pool, of which some clips have labels, and then `classify --report`."""
    model = trial.learn({"method": "auto"}, labelled, np.setdiff1d(pool, labelled))
    with redirect_stderr(io.StringIO()):
        return model.predict([trial.task.videos[row] for row in asked], trial, explain=True)


def label_in_rounds(trial: Trial, pool: Rows, order: Order) -> list[int]:
    rows = {trial.task.videos[row].name: row for row in pool}
    labelled: list[int] = []
    for _ in range(ROUNDS):
        queue = [rows[name] for name in order(classify(trial, labelled, pool, pool))]
        labelled += [row for row in queue if row not in labelled][:LABELS_A_ROUND]
    return labelled


def measure(trial: Trial, task: Task, seed: int) -> dict[str, float]:
    """Every user chooses from one pool, and is scored on the same clips, from other groups."""
    division = draw(task.truth, np.array(task.groups), seed, task.test)
    generator = np.random.default_rng(seed)
    pool = generator.permutation(division.examples(None))
    pool = pool if task.test is None else pool[: round(KEPT_SHARE * len(pool))]

    def accuracy(labelled: Rows) -> float:
        scores = classify(trial, labelled, pool, division.test).scores.scores
        return figures(scores, task.truth[division.test])["balanced"]

    at_random = [generator.permutation(pool)[: ROUNDS * LABELS_A_ROUND] for _ in range(RANDOM_USERS)]
    return {"no labels": accuracy([]), "random": float(np.mean([*map(accuracy, at_random)]))} | {
        name: accuracy(label_in_rounds(trial, pool, order)) for name, order in ORDERS.items()
    }


def summarise(by_seed: dict[str, np.ndarray]) -> dict[str, Any]:
    """The paired 95% interval covers the choice of seeds, and not that of the sample sets."""
    summary: dict[str, Any] = {name: values.mean() for name, values in by_seed.items()}
    for name in ORDERS:
        gains = by_seed[name] - by_seed["random"]
        reach = stats.t.ppf(0.975, len(gains) - 1) * stats.sem(gains)
        summary[f"{name}, above random"] = {
            "mean": gains.mean(),
            "low": gains.mean() - reach,
            "high": gains.mean() + reach,
        }
    return summary


def run(videos: Path | None, params: Params) -> dict[str, Any]:
    tasks = {}
    for task in read_tasks(videos):
        say(task.name)
        # The page's CSV names no groups, so the learner knows only those that file names show.
        as_saved = replace(task, groups=[scene(video.name) or video.content for video in task.videos])
        with scratch_folder() as scratch:
            trial = Trial(as_saved, params, scratch)
            runs = [measure(trial, task, seed) for seed in range(SEEDS)]
        tasks[task.name] = {name: np.array([run[name] for run in runs]) for name in runs[0]}
    means = {name: np.mean([table[name] for table in tasks.values()], 0) for name in runs[0]}
    return {
        "mean_balanced_accuracy": summarise(means),
        "tasks": {name: summarise(table) for name, table in tasks.items()},
    }
