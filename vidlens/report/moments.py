"""The pages for timelines and for the hits of a search."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from vidlens.errors import UnreadableVideo
from vidlens.methods.background import is_background
from vidlens.methods.evidence import Taught
from vidlens.methods.teaching import teaching_order
from vidlens.params.report import ReportParams
from vidlens.report.exports import labels_of
from vidlens.report.pictures import is_present
from vidlens.report.predictions import Columns, rows_of
from vidlens.report.render import write_page
from vidlens.report.review import Item, Review, guesses_of
from vidlens.video.decode import duration_seconds
from vidlens.video.source import Video

MEASURED = 200  # videos whose length is read; any other's timeline ends with its last moment


def write_timeline_report(
    path: Path,
    columns: Columns,
    classes: Sequence[str],
    videos: Mapping[str, Video],
    skipped: Mapping[str, str],
    scores: np.ndarray | None = None,
    taught: Iterable[Taught] = (),
    params: ReportParams = ReportParams(),  # noqa: B008
    **values: Any,
) -> None:
    """columns: video, start_seconds, end_seconds, label or labels, and score. scores: (rows, classes).

    The background is shown as no class. values: any `tables` and `warnings`, which go above the timelines.
    """
    shown = [not is_background(name) for name in classes]
    classes = list(compress(classes, shown))
    items = _items(columns, classes, scores[:, shown] if scores is not None and len(classes) > 1 else None)
    several = "labels" in columns or any(len(item.predicted or ()) > 1 for item in items)
    readable = {name: video for name, video in videos.items() if name not in skipped}
    review = Review("timeline", classes, readable, items, [], several).with_taught(taught)
    guessed, is_known = _guessed_scores(items, len(classes)), _mostly_labelled(review.items)[: len(items)]
    queue = [
        int(rows[place])
        for rows in (np.flatnonzero(~is_known), np.flatnonzero(is_known))
        for place in teaching_order(guessed[rows], 2 * params.queue)
    ]
    review = replace(review, queue=queue[: 2 * params.queue])
    _write(path, review, skipped, params, query=None, totals=_totals(items, classes), **values)


def write_search_report(
    path: Path,
    columns: Columns,
    query: str,
    videos: Mapping[str, Video],
    skipped: Mapping[str, str],
    params: ReportParams = ReportParams(),  # noqa: B008
) -> None:
    """columns: video, start_seconds, end_seconds and score, the best first. `query` is their label."""
    name = " ".join(query.split())
    items = _items(columns, [name], None)
    with_hits = {item.video: videos[item.video] for item in items}
    review = Review("search", [name], with_hits, items, range(min(len(items), 2 * params.queue)))
    _write(path, review, skipped, params, query=query, searched=len(videos.keys() - skipped.keys()))


def _items(columns: Columns, classes: Sequence[str], scores: np.ndarray | None) -> list[Item]:
    """Rows with the same times are the tags of one moment."""
    numbers = {name: number for number, name in enumerate(classes)}
    all_guesses = None if scores is None else guesses_of(scores)
    items: dict[object, Item] = {}
    for place, row in enumerate(rows_of(columns)):
        key = row["video"], (row["start_seconds"], row["end_seconds"])
        earlier = items.get(key, Item(*key))
        tags = [numbers[label] for label in labels_of(row, classes)]
        guesses = [*earlier.guesses, *((tag, round(100 * row["score"])) for tag in tags)]
        items[key] = Item(
            *key, [*(earlier.predicted or ()), *tags], all_guesses[place] if all_guesses else guesses
        )
    return list(items.values())


def _guessed_scores(items: Sequence[Item], classes: int) -> np.ndarray:
    """(items, classes + 1). The last column has what the guesses leave for any other answer."""
    scores = np.zeros((len(items), classes + 1), np.float32)
    for row, item in zip(scores, items, strict=True):
        for number, percent in item.guesses:
            row[number] = percent / 100
    scores[:, -1] = (1 - scores.sum(1)).clip(0)
    return scores


def _mostly_labelled(items: Sequence[Item]) -> np.ndarray:
    """(items,) whether spans that have labels cover over half of each. A new model cuts at other times."""
    labelled = defaultdict(list)
    for item in items:
        if item.given is not None and item.seconds:
            labelled[item.video].append(item.seconds)
    spans = {video: np.array(seconds) for video, seconds in labelled.items()}
    return np.array(
        [
            item.seconds is not None
            and item.video in spans
            and np.diff(spans[item.video].clip(*item.seconds)).sum() > np.ptp(item.seconds) / 2
            for item in items
        ],
        bool,
    )


def _totals(items: Sequence[Item], classes: Sequence[str]) -> list[tuple[str, int, int]]:
    """For each class that occurs, the longest first: its name, moments and seconds."""
    counts, seconds = Counter[int](), Counter[int]()
    for item in items:
        start, end = item.seconds or (0, 0)
        counts.update(item.predicted or ())
        seconds.update(dict.fromkeys(item.predicted or (), end - start))
    return [(classes[number], counts[number], round(total)) for number, total in seconds.most_common()]


def _write(
    path: Path, review: Review, skipped: Mapping[str, str], params: ReportParams, **values: Any
) -> None:
    data = review.for_script(path, review.queue if params.thumbnails else [])
    data["durations"] = {}
    for number, video in enumerate(list(review.videos.values())[:MEASURED]):
        with suppress(UnreadableVideo):
            data["durations"][number] = round(duration_seconds(video), 3) if is_present(video) else 0
    moments = sum(bool(item.predicted) for item in review.items)
    write_page(path, "moments.html", data, skipped, moments=moments, **values)
