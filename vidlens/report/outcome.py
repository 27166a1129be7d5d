"""One split's scores beside its labels, and the figures that follow from them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np

from vidlens import metrics
from vidlens.datasets.index import Labels
from vidlens.store.files import write_file
from vidlens.store.scores import Scores

UNKNOWN = "(unknown)"  # stands for the prediction of a video that fits no class
UNEVEN = 2  # the largest class has more than this many times the videos of the smallest
RAREST = 6  # classes whose precision is shown against their recall
RECALLS = (50, 80, 90, 95)
LEADING = ("balanced_accuracy", "baseline_balanced_accuracy", "balanced_gain", "map", "baseline_map")
HEADLINES = {  # by a key that only such a summary has: of spans, tags, uneven classes, and any other labels
    "events": "{found:,} of {events:,} events found, {false_alarms_per_hour:,.1f} false alarms an hour, ",
    "map_low": "mAP {map:.1f}% (baseline {baseline_map:.1f}%), ",
    "precision_at_recall": (
        "balanced accuracy {balanced_accuracy:.1f}% (baseline {baseline_balanced_accuracy:.1f}%), "
    ),
    "top1": "top-1 {top1:.1f}% (baseline {baseline_top1:.1f}%), ",
}


@dataclass(frozen=True)
class Outcome:
    scores: Scores
    labels: Labels = field(default_factory=dict)  # of any of the videos
    groups: Mapping[str, str] = field(default_factory=dict)  # without them, videos count as independent

    @cached_property
    def labelled(self) -> np.ndarray:
        """The rows of the videos that have a label."""
        return np.flatnonzero([video in self.labels for video in self.scores.videos])

    @cached_property
    def _columns(self) -> dict[str, int]:
        """The candidates, then any label that was not among them and so is always missed."""
        others = sorted(
            {label for labels in self._true_labels for label in labels} - set(self.scores.classes)
        )
        return {name: column for column, name in enumerate([*self.scores.classes, *others])}

    def _padded(self, values: np.ndarray) -> np.ndarray:
        return np.pad(values, [(0, 0), (0, len(self._columns) - values.shape[1])])

    def _top_k(self, scores: np.ndarray, k: int) -> np.ndarray:
        return metrics.top_k(scores[self.labelled], self.truth[:, : scores.shape[1]], k)

    @cached_property
    def truth(self) -> np.ndarray:
        """(labelled, columns) bool."""
        truth = np.zeros((len(self.labelled), len(self._columns)), bool)
        for row, labels in enumerate(self._true_labels):
            truth[row, [self._columns[label] for label in labels]] = True
        return truth

    @cached_property
    def _true_labels(self) -> list[tuple[str, ...]]:
        return [self.labels[self.scores.videos[row]] for row in self.labelled]

    @cached_property
    def multi_label(self) -> bool:
        return any(len(labels) > 1 for labels in self._true_labels)

    @cached_property
    def uneven(self) -> bool:
        """Whether top-1 would hide the small classes."""
        sizes = self.truth.sum(0)
        return bool(sizes.any() and not self.multi_label and sizes.max() > UNEVEN * sizes[sizes > 0].min())

    @cached_property
    def rarest(self) -> list[int]:
        """The columns of the candidate classes that have the fewest videos, but some."""
        sizes = self.truth.sum(0)[: len(self.scores.classes)]
        return [column for column in np.argsort(sizes, kind="stable").tolist() if sizes[column]][:RAREST]

    @cached_property
    def precision_at_recall(self) -> dict[str, dict[str, float]]:
        """In percent, for the rarest classes."""
        scores, recalls = self.scores.scores[self.labelled], np.array(RECALLS) / 100
        precisions = {
            self.scores.classes[column]: metrics.precision_at(
                scores[:, column], self.truth[:, column], recalls
            )
            for column in self.rarest
        }
        return {
            name: dict(zip(map(str, RECALLS), (100 * values).round(2).tolist(), strict=True))
            for name, values in precisions.items()
        }

    @cached_property
    def predicted(self) -> list[str]:
        """Each video's best class."""
        best, known = self.scores.best, self.scores.chosen.sum(1)
        return [
            self.scores.classes[number] if sure else UNKNOWN for number, sure in zip(best, known, strict=True)
        ]

    @cached_property
    def hits(self) -> np.ndarray:
        """(labelled,) whether the best class is a true one."""
        pairs = zip(self.labelled, self._true_labels, strict=True)
        return np.array([self.predicted[row] in labels for row, labels in pairs], bool)

    @cached_property
    def baseline_hits(self) -> np.ndarray:
        return self._top_k(self.scores.baseline, 1)

    @cached_property
    def figures(self) -> dict[str, float]:
        """In percent, with `_low` and `_high` for the ends of intervals. Empty without labels."""
        if not len(self.labelled):
            return {}
        rows, truth = self.labelled, self.truth
        names = [self.scores.videos[row] for row in rows]
        groups = np.unique([self.groups.get(name, name) for name in names], return_inverse=True)[1]
        scores, baseline = self._padded(self.scores.scores[rows]), self._padded(self.scores.baseline[rows])
        per_video = {
            "top1": self.hits,
            "baseline_top1": self.baseline_hits,
            "top5": self._top_k(self.scores.scores, 5),
            "baseline_top5": self._top_k(self.scores.baseline, 5),
            "f1": metrics.video_f1(self._padded(self.scores.chosen[rows]), truth),
        }
        if (chosen := self.scores.baseline_chosen) is not None:
            per_video["baseline_f1"] = metrics.video_f1(self._padded(chosen[rows]), truth)
        estimates: dict[str, tuple[float, ...]] = {
            name: (values.mean(), *metrics.share_interval(values, groups))
            for name, values in per_video.items()
        }
        gain = self.hits.mean() - self.baseline_hits.mean()
        estimates["gain"] = (gain, *metrics.gain_interval(self.hits, self.baseline_hits, groups))
        for name, values, low in (
            ("balanced_accuracy", self.hits.astype(float), 0),
            ("baseline_balanced_accuracy", self.baseline_hits.astype(float), 0),
            ("balanced_gain", self.hits.astype(float) - self.baseline_hits, -1),
        ):
            if not self.multi_label:
                interval = metrics.balanced_interval(values, truth, groups, low)
                estimates[name] = (metrics.balanced_accuracy(values, truth), *interval)
        if not self.multi_label:
            sureness, best = scores.max(1), self._top_k(self.scores.scores, 1)
            estimates["calibration_error"] = (metrics.calibration_error(sureness, best),)
        for name, values in (("map", scores), ("baseline_map", baseline)):
            # The bootstrap is slow for hundreds of classes, so only where mAP is the headline.
            ends = metrics.map_interval(values, truth, groups) if self.multi_label else ()
            estimates[name] = (metrics.mean_average_precision(values, truth), *ends)
        return {
            name + end: 100 * float(value)
            for name, values in estimates.items()
            for end, value in zip(("", "_low", "_high"), values, strict=False)
        }

    @cached_property
    def per_class(self) -> dict[str, list[Any]]:
        """Columns, in percent; None where a class has nothing to measure."""
        rows, truth = self.labelled, self.truth
        scores, chosen = self._padded(self.scores.scores), self._padded(self.scores.chosen)
        sizes, right = truth.sum(0), (chosen[rows] & truth).sum(0)
        baseline_right = np.bincount(
            self.scores.baseline[rows].argmax(1)[self.baseline_hits], minlength=len(sizes)
        )
        with np.errstate(invalid="ignore"):
            shares = {
                "recall": right / sizes,
                # The baseline names one class a video, which is no fair recall when several are true.
                "baseline_recall": baseline_right / sizes * (np.nan if self.multi_label else 1),
                "precision": right / chosen[rows].sum(0),
                "average_precision": metrics.average_precision(scores[rows], truth),
                "mean_score": scores.sum(0, where=chosen) / chosen.sum(0),
            }
        counts = {"videos": sizes.tolist(), "predicted": chosen.sum(0).tolist()}
        percents = {name: [*map(percent, values)] for name, values in shares.items()}
        return {"class": list(self._columns)} | counts | percents

    @cached_property
    def confusion(self) -> list[tuple[str, str]]:
        """(actual, predicted) for each true label: itself if it was chosen, and otherwise the best class."""
        chosen = self._padded(self.scores.chosen)
        return [
            (label, label if chosen[row, self._columns[label]] else self.predicted[row])
            for row, labels in zip(self.labelled, self._true_labels, strict=True)
            for label in labels
        ]


def percent(share: float) -> float | None:
    return None if np.isnan(share) else round(100 * float(share), 2)


def summarise(outcomes: Mapping[str, Outcome], skipped: Mapping[str, str]) -> dict[str, Any]:
    """metrics.json: counts, each figure's mean over the splits and, for several, their deviation."""
    scored = {name: outcome.figures for name, outcome in outcomes.items() if outcome.figures}
    videos = {video: video in one.labels for one in outcomes.values() for video in one.scores.videos}
    summary: dict[str, Any] = {
        "videos": len(videos),
        "labelled": sum(videos.values()),
        "skipped": len(skipped),
    }
    for key in next(iter(scored.values()), {}):
        values = [figures[key] for figures in scored.values() if key in figures]
        summary[key] = round(fmean(values), 2)
        if len(values) > 1 and not key.endswith(("_low", "_high")):
            summary[f"{key}_std"] = round(stdev(values), 2)
    if (first := next(iter(outcomes.values()))).uneven:
        leading = {key: summary[key] for name in LEADING for key in summary if key.startswith(name)}
        summary = leading | summary | {"precision_at_recall": first.precision_at_recall}
    if len(scored) > 1:
        summary["splits"] = {
            name: {key: round(value, 2) for key, value in figures.items()} for name, figures in scored.items()
        }
    return summary


def write_metrics(path: Path, summary: Mapping[str, Any]) -> None:
    write_file(path, f"{json.dumps(summary, indent=2)}\n".encode())


def headline(summary: Mapping[str, Any]) -> str:
    """The figure that says the most, and the counts."""
    lead = next((line for key, line in HEADLINES.items() if key in summary), "")
    return (lead + "{videos:,} videos, {skipped:,} skipped").format(**summary)
