"""Timelines beside labelled spans: the events that were found and missed, and the false alarms."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from vidlens import metrics
from vidlens.datasets.index import LabelledSpan
from vidlens.methods.evidence import Table
from vidlens.report.outcome import percent
from vidlens.results import Results, Segment


def event_figures(
    segments: Results[Segment], spans: Mapping[str, Sequence[LabelledSpan]], classes: Sequence[str]
) -> dict[str, Any]:
    """For all the `classes` together, and for each. Only time that some span covers is scored."""
    rows = defaultdict(list)
    for row, segment in enumerate(segments):
        rows[segment.video].append(row)
    columns = dict(zip(segments.classes, segments.scores.T, strict=True))
    scores = np.stack([columns.get(name, np.zeros(len(segments))) for name in classes], 1)
    counts, pieces = np.zeros((len(classes), 3), int), []
    for video, own in rows.items():
        timeline = [segments[row] for row in own]
        counts += [_count(name, timeline, spans[video]) for name in classes]
        places, truth, seconds = _pieces(timeline, spans[video], classes)
        pieces.append((scores[own][places], truth, seconds))
    scores, truth, seconds = map(np.concatenate, zip(*pieces, strict=True))
    hours = float(seconds.sum()) / 3600
    precisions = metrics.average_precision(scores, truth, 1000 * seconds)
    precisions[[name not in columns for name in classes]] *= 0  # a class that is not scored is never found

    def figures(events: int, found: int, false_alarms: int) -> dict[str, Any]:
        alarms = {"false_alarms": false_alarms, "false_alarms_per_hour": round(false_alarms / hours, 2)}
        return {"events": events, "found": found, "missed": events - found} | alarms

    per_class = {
        name: figures(*row) | {"average_precision": percent(precision)}
        for name, row, precision in zip(classes, counts.tolist(), precisions, strict=True)
    }
    mean = percent(np.nanmean(precisions)) if truth.any() else None
    return {"hours": round(hours, 4), **figures(*counts.sum(0).tolist()), "map": mean, "classes": per_class}


def event_table(per_class: Mapping[str, Mapping[str, Any]]) -> Table:
    rows = [{"class": name, **figures} for name, figures in per_class.items()]
    text = "An event is found if a segment of its class overlaps it. Other segments are false alarms."
    return Table("Events", text, {key: [row[key] for row in rows] for key in rows[0]})


def _count(name: str, timeline: Sequence[Segment], spans: Sequence[LabelledSpan]) -> tuple[int, int, int]:
    """One class's events in one video, those that an alarm overlaps, and the alarms that overlap none."""
    events = [span[1:] for span in spans if name in span.labels]
    edges = np.array([0, *(segment.end_seconds for segment in timeline)])
    shown = [name in getattr(segment, "labels", [segment.label]) for segment in timeline]
    alarms = edges[np.diff([False, *shown, False])]  # neighbours that both show it are one alarm
    false = metrics.overlaps(alarms, [span[1:] for span in spans]) & ~metrics.overlaps(alarms, events)
    return len(events), metrics.overlaps(events, alarms).sum(), false.sum()


def _pieces(
    timeline: Sequence[Segment], spans: Sequence[LabelledSpan], classes: Sequence[str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The labelled time, cut at every boundary: each piece's segment, (pieces, classes) truth and seconds."""
    starts = [segment.start_seconds for segment in timeline]
    edges = np.unique([*starts, *(time for span in spans for time in span[1:])])
    truth, scored = np.zeros((len(edges) - 1, len(classes)), bool), np.zeros(len(edges) - 1, bool)
    for span in spans:
        within = slice(*np.searchsorted(edges, span[1:]))
        truth[within] |= np.isin(classes, span.labels)
        scored[within] = True
    places = np.searchsorted(starts, edges[:-1], side="right") - 1
    return places[scored], truth[scored], np.diff(edges)[scored]
