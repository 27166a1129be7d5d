"""Labelled segments that cover a video, from any model's answers for its windows.

Single frames say too little to label by. They only place the cuts, and what lies between is then a window.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise, tee
from typing import Any, NamedTuple

import numpy as np

from vidlens.features.footage import Footage
from vidlens.methods.background import is_background
from vidlens.methods.protocol import Answer, Model
from vidlens.methods.workspace import Workspace
from vidlens.methods.zero_shot import MATCH_SCALE
from vidlens.moments.smoothing import WORST_SECOND, smoothed
from vidlens.moments.windows import cut_windows
from vidlens.results import UNKNOWN, MultiLabelSegment, Results, Segment
from vidlens.video.source import Video

BATCH = 1024  # windows that are scored together
# In logits: what a change of class must gain. Between windows, one sure second can just pay for two changes.
WINDOW_COST, FRAME_COST = 1.4, 4.0
TINY = 1e-6


class Scored(NamedTuple):
    """Some windows that follow one another, each of which stands for a stretch of time."""

    answer: Answer
    bounds: np.ndarray  # (windows + 1,) seconds


def timeline(
    model: Model,
    seconds: int,
    footage: Sequence[Footage],
    workspace: Workspace,
    relearn: Callable[[list[Video]], Model],
) -> Results[Segment]:
    """From windows of that many `seconds`. relearn: the model for a collection of views that are at hand."""
    classes: list[str] = []

    def scored(one: Footage, parts: list[Video], starts: np.ndarray, quick: bool = False) -> Iterator[Scored]:
        """A video with a window that cannot be read is skipped."""
        for first in range(0, len(parts), BATCH):
            answer = model.predict(some := parts[first : first + BATCH], workspace, quick=quick)
            if unread := [part.name for part in some if part.name in workspace.skipped]:
                workspace.skipped[one.video.name], *_ = map(workspace.skipped.pop, unread)
                return
            classes[:] = answer.scores.classes
            yield Scored(answer, one.duration_seconds * starts[first : first + BATCH + 1] / len(one))

    def between_cuts(one: Footage) -> tuple[list[Video], np.ndarray]:
        runs = segments("", scored(one, *cut_windows(one, 1), quick=True), FRAME_COST, is_cutting=True)
        starts = [0, *(round(run.end_seconds * len(one) / one.duration_seconds) for run, _ in runs)]
        return [one.part(*bounds) for bounds in pairwise(starts)], np.array(starts)

    windows: Iterable[Any] = (cut_windows(one, seconds) for one in footage)
    if seconds == 1:
        windows = [*map(between_cuts, footage)]
        model = relearn([part for parts, _ in windows for part in parts])
    found = []
    for one, (parts, starts) in zip(footage, windows, strict=True):
        rows = [*segments(one.video.name, scored(one, parts, starts), WINDOW_COST if seconds > 1 else 0)]
        found += [] if one.video.name in workspace.skipped else rows
    table = np.array([scores for _, scores in found], np.float32).reshape(len(found), len(classes))
    return Results([segment for segment, _ in found], classes, table, workspace.skipped)


def segments(
    video: str, batches: Iterable[Scored], switch_cost: float, is_cutting: bool = False
) -> Iterator[tuple[Segment, np.ndarray]]:
    """Each with its mean scores, (classes,). It is given as soon as later windows can no longer change it."""
    ahead, behind = tee(batches)
    states = smoothed(((_logits(one.answer, is_cutting), np.diff(one.bounds)) for one in ahead), switch_cost)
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


def _logits(answer: Answer, is_cutting: bool) -> np.ndarray:
    """(windows, chains, states). A tag is a chain of off and on. Else the states are the classes and unknown.

    Where a threshold made the model choose another state than its likeliest, that choice counts as sure.
    In cutting, unknown always competes, or a stretch that matches no class would join the least bad one.
    """
    scores, chosen = answer.scores.scores, answer.scores.chosen
    if answer.multi_label:
        is_tag = ~np.array([*map(is_background, answer.scores.classes)])
        scores, chosen = np.stack([1 - scores * is_tag, scores * is_tag], 2), (chosen & is_tag).astype(int)
    else:
        scores = np.pad(scores, ((0, 0), (0, 1)))[:, None]
        chosen = np.where(chosen.any(1), chosen.argmax(1), chosen.shape[1])[:, None]
    logits = np.log(scores + TINY)
    if is_cutting and (match := answer.scores.match) is not None:
        logits[:, 0, -1] = logits.max((1, 2)) - MATCH_SCALE * np.log((match + TINY) / (1 - match + TINY))
        return logits
    overruled = (chosen[..., None] == np.arange(logits.shape[2])) & (chosen != logits.argmax(2))[..., None]
    return np.where(overruled, logits.max(2, keepdims=True) + WORST_SECOND, logits)
