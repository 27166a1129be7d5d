"""The page for clips: how well they were classified, and a place to correct them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from vidlens.datasets.index import Split
from vidlens.methods import Entry
from vidlens.methods.evidence import Evidence, KnowledgeEvidence, ReviewEvidence, SupportEvidence, Table
from vidlens.methods.teaching import teaching_order
from vidlens.params.report import ReportParams
from vidlens.report.confusion import confusion_section
from vidlens.report.curves import curves_section
from vidlens.report.outcome import Outcome, summarise
from vidlens.report.pictures import heat_strip, strip
from vidlens.report.predictions import rows_of
from vidlens.report.render import write_page
from vidlens.report.review import Item, Review, guesses_of
from vidlens.report.support import support_section
from vidlens.video.source import Video


def write_report(
    path: Path,
    method: Entry,
    outcomes: Mapping[str, Outcome],
    videos: Mapping[str, Video],
    skipped: Mapping[str, str],
    evidence: Sequence[Evidence] = (),
    params: ReportParams = ReportParams(),  # noqa: B008
    multi_label: bool = False,
    split: Split | None = None,
    warnings: Sequence[str] = (),
) -> None:
    """`outcomes` is by split name. The headline covers all splits; the rest, like `evidence`, the first.

    split: that first one, in a project. The labels that the page saves keep its division.
    """
    first = next(iter(outcomes.values()))
    pictures = params.thumbnails > 0
    by_kind: dict[type, Any] = {type(piece): piece for piece in evidence}
    support, knowledge = by_kind.get(SupportEvidence), by_kind.get(KnowledgeEvidence)
    galleries = _galleries(first, params.thumbnails)
    review = _review(first, videos, by_kind.get(ReviewEvidence), params.queue, split)
    review = replace(review, several=multi_label or first.multi_label)
    shown = [card["row"] for cards in galleries.values() for card in cards]
    write_page(
        path,
        "clips.html",
        review.for_script(path, [*review.queue, *shown] if pictures else []),
        skipped,
        warnings=warnings,
        method=method.title,
        baseline=method.baseline,
        summary=summarise(outcomes, skipped),
        splits=list(outcomes),
        outcome=first,
        unknown=int((~first.scores.chosen.any(1)).sum()),
        classes=_class_rows(first),
        confusion=confusion_section(first) if len(first.labelled) else None,
        curves=curves_section(first),
        galleries=galleries,
        tables=[piece for piece in evidence if isinstance(piece, Table)],
        support=support_section(support, pictures) if support else None,
        knowledge=_knowledge(knowledge, first) if knowledge and pictures else None,
    )


def _review(
    outcome: Outcome,
    videos: Mapping[str, Video],
    evidence: ReviewEvidence | None,
    length: int,
    split: Split | None,
) -> Review:
    """An item for each row of the scores. The queue is made without a look at `outcome.labels`."""
    scores = outcome.scores
    rows = {name: row for row, name in enumerate(scores.videos)}
    queue = [rows[name] for name in evidence.order] if evidence else teaching_order(scores.scores, length)
    items = [
        Item(name, None, np.flatnonzero(chosen).tolist(), guesses, outcome.labels.get(name))
        for name, chosen, guesses in zip(scores.videos, scores.chosen, guesses_of(scores.scores), strict=True)
    ]
    review = Review("clips", scores.classes, videos, items, queue[:length])
    return (
        review.in_project(split, outcome)
        if split
        else review.with_taught(evidence.taught if evidence else [])
    )


def _class_rows(outcome: Outcome) -> list[dict[str, Any]]:
    """The classes that occur or were predicted: the weakest first or, without labels, the commonest."""
    return sorted(
        (row for row in rows_of(outcome.per_class) if row["videos"] or row["predicted"]),
        key=lambda row: (not row["videos"], row["recall"] or 0, -row["predicted"]),
    )


def _card(outcome: Outcome, row: int) -> dict[str, Any]:
    scores, name = outcome.scores, outcome.scores.videos[row]
    best = np.lexsort((-scores.scores[row], ~scores.chosen[row]))[:2]
    return {
        "row": int(row),
        "name": name,
        "labels": outcome.labels.get(name, ()),
        "unknown": not scores.chosen[row].any(),
        "best": [(scores.classes[number], scores.scores[row, number]) for number in best],
        "baseline": scores.classes[scores.baseline[row].argmax()],
    }


def _galleries(outcome: Outcome, count: int) -> dict[str, list[dict[str, Any]]]:
    """The surest mistakes or, without labels, the surest video of each class."""
    surest = np.argsort(-outcome.scores.scores.max(1), kind="stable")
    if len(outcome.labelled):
        title, rows = "mistakes", surest[np.isin(surest, outcome.labelled[~outcome.hits])].tolist()
    else:
        typical = {outcome.predicted[row]: row for row in surest[::-1] if outcome.scores.chosen[row].any()}
        names = [row["class"] for row in _class_rows(outcome)]
        title, rows = "typical", [typical[name] for name in names if name in typical]
    return {title: [_card(outcome, row) for row in rows[:count]]}


def _knowledge(evidence: KnowledgeEvidence, outcome: Outcome) -> list[dict[str, Any]]:
    return [
        _card(outcome, outcome.scores.videos.index(name))
        | {
            "text": evidence.texts[clip],
            "strips": {
                "Original": strip(evidence.original[clip]),
                "Enhanced": strip(evidence.enhanced[clip]),
                "Grad-CAM without knowledge": heat_strip(
                    evidence.enhanced[clip], evidence.without_knowledge[clip]
                ),
                "Grad-CAM with knowledge": heat_strip(evidence.enhanced[clip], evidence.with_knowledge[clip]),
            },
        }
        for clip, name in enumerate(evidence.names)
    ]
