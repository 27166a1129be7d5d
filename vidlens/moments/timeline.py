"""Labelled segments that cover a video, from any model's answers for its windows."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, tee
from typing import NamedTuple

import numpy as np

from vidlens.features.footage import Footage
from vidlens.methods.background import is_background
from vidlens.methods.protocol import Answer, Model
from vidlens.methods.workspace import Workspace
from vidlens.moments.notes import Windows
from vidlens.moments.smoothing import WORST_SECOND, smoothed
from vidlens.moments.windows import cut_windows
from vidlens.results import UNKNOWN, MultiLabelSegment, Results, Segment

BATCH = 1024  # windows that are scored together
TINY = 1e-6


class Scored(NamedTuple):
    """Some windows that follow one another, each of which stands for a stretch of time."""

    answer: Answer
    bounds: np.ndarray  # (windows + 1,) seconds


def timeline(
    model: Model, windows: Windows, footage: Sequence[Footage], workspace: Workspace
) -> Results[Segment]:
    """A video with a window that cannot be read is skipped."""
    classes: list[str] = []

    def batches(one: Footage) -> Iterator[Scored]:
        parts, starts = cut_windows(one, windows.seconds)
        for first in range(0, len(parts), BATCH):
            answer = model.predict(some := parts[first : first + BATCH], workspace)
            if unread := [part.name for part in some if part.name in workspace.skipped]:
                workspace.skipped[one.video.name], *_ = map(workspace.skipped.pop, unread)
                return
            classes[:] = answer.scores.classes
            yield Scored(answer, one.duration_seconds * starts[first : first + BATCH + 1] / len(one))

    found = [row for one in footage for row in segments(one.video.name, batches(one), windows.switch_cost)]
    found = [(segment, scores) for segment, scores in found if segment.video not in workspace.skipped]
    table = np.array([scores for _, scores in found], np.float32).reshape(len(found), len(classes))
    return Results([segment for segment, _ in found], classes, table, workspace.skipped)


def segments(
    video: str, batches: Iterable[Scored], switch_cost: float
) -> Iterator[tuple[Segment, np.ndarray]]:
    """Each with its mean scores, (classes,). It is given as soon as later windows can no longer change it."""
    ahead, behind = tee(batches)
    states = smoothed(((_logits(one.answer), np.diff(one.bounds)) for one in ahead), switch_cost)
    windows = ((one, row) for one in behind for row in range(len(one.bounds) - 1))
    for state, run in groupby(zip(states, windows, strict=True), lambda pair: pair[0].tolist()):
        yield _segment(video, state, (window for _, window in run))


def _segment(
    video: str, state: list[int], windows: Iterator[tuple[Scored, int]]
) -> tuple[Segment, np.ndarray]:
    """The windows' figures are averaged over time."""
    start, total = math.inf, np.zeros(1)
    for (answer, bounds), row in windows:
        scores, start, end = answer.scores, min(start, float(bounds[row])), float(bounds[row + 1])
        figures = np.append(scores.scores[row], 0 if scores.match is None else scores.match[row])
        total = total + (end - bounds[row]) * figures
    mean, match = total[:-1] / (end - start), total[-1] / (end - start)
    shown = np.flatnonzero(state if answer.multi_label else np.arange(len(mean)) == state)
    best = shown[mean[shown].argmax()] if len(shown) else mean.argmax()
    label, probability = scores.classes[best] if len(shown) else UNKNOWN, round(float(mean[best]), 6)
    score = probability if scores.match is None else round(float(match), 6)
    cells = video, label, score, probability, round(start, 3), round(end, 3)
    tags = [scores.classes[number] for number in shown]
    return MultiLabelSegment(*cells, tags) if answer.multi_label else Segment(*cells), mean


def _logits(answer: Answer) -> np.ndarray:
    """(windows, chains, states). A tag is a chain of off and on. Else the states are the classes and unknown.

    Where a threshold made the model choose another state than its likeliest, that choice counts as sure.
    """
    scores, chosen = answer.scores.scores, answer.scores.chosen
    if answer.multi_label:
        is_tag = ~np.array([*map(is_background, answer.scores.classes)])
        scores, chosen = np.stack([1 - scores * is_tag, scores * is_tag], 2), (chosen & is_tag).astype(int)
    else:
        scores = np.pad(scores, ((0, 0), (0, 1)))[:, None]
        chosen = np.where(chosen.any(1), chosen.argmax(1), chosen.shape[1])[:, None]
    logits = np.log(scores + TINY)
    overruled = (chosen[..., None] == np.arange(logits.shape[2])) & (chosen != logits.argmax(2))[..., None]
    return np.where(overruled, logits.max(2, keepdims=True) + WORST_SECOND, logits)
