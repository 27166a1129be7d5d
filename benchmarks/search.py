"""Precision in the first ten hits, among clips and in long videos, and a query's time over 100 hours."""

import random
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

import vidlens
from benchmarks.archive import query_times
from benchmarks.inputs import label_of
from benchmarks.joining import FPS, frames_of, join, sample_sets
from vidlens.results import Hit
from vidlens.store.cache import scratch_folder
from vidlens.video.find import find_videos
from vidlens.video.source import Video

TOP = 10
JOINED_CLIPS, JOINED_SECONDS = 11, (2.5, 6.0)  # of each class, and how much of each is kept


class Piece(NamedTuple):
    """Where a clip is among the videos that are searched."""

    clip: Video
    video: str
    start_seconds: float = 0
    end_seconds: float = np.inf

    def overlap(self, hit: Hit) -> float:
        shared = min(hit.end_seconds, self.end_seconds) - max(hit.start_seconds, self.start_seconds)
        return shared if hit.video == self.video else -np.inf

    def iou(self, hit: Hit) -> float:
        union = max(hit.end_seconds, self.end_seconds) - min(hit.start_seconds, self.start_seconds)
        return self.overlap(hit) / union


def join_all(clips: Sequence[Video], folder: Path) -> list[Piece]:
    """Three long videos of seeded rounds, each with a clip of every class. No class is next to itself."""
    generator, labels = random.Random(0), sorted({label_of(clip.name) for clip in clips})
    left = {label: [clip for clip in clips if label_of(clip.name) == label] for label in labels}
    order: list[Video] = []
    for _ in range(JOINED_CLIPS):
        turn = [label for label in generator.sample(labels, len(labels)) if left[label]]
        if order and turn and turn[0] == label_of(order[-1].name):
            turn.reverse()
        order += [left[label].pop(generator.randrange(len(left[label]))) for label in turn]
    pieces = []
    for number, rows in enumerate(np.array_split(range(len(order)), min(3, len(order)))):
        some, name = [order[row] for row in rows], f"{number}.mp4"
        cut = [frames_of(clip, round(FPS * generator.uniform(*JOINED_SECONDS))) for clip in some]
        bounds = pairwise(join(cut, folder / name))
        pieces += [Piece(clip, name, *span) for clip, span in zip(some, bounds, strict=True)]
    return pieces


def judge(
    hits: Sequence[Hit], pieces: Sequence[Piece], label: str, example: Video | None
) -> list[float | None]:
    """For each of the first hits, its IoU with the clip that it overlaps most, or None if that is wrong.

    A clip counts once. Hits in the example's own place are passed over.
    """
    verdicts: list[float | None] = []
    seen = set()
    for hit in hits:
        piece = max(pieces, key=lambda piece: piece.overlap(hit))
        if piece.clip != example:
            is_right = label_of(piece.clip.name) == label and piece not in seen
            verdicts.append(piece.iou(hit) if is_right else None)
            seen.add(piece)
    return (verdicts + [None] * TOP)[:TOP]


def measure(folder: Path, pieces: Sequence[Piece]) -> dict[str, dict[str, float]]:
    """Each class's name is a text, and each whole clip is an example."""
    labels = sorted({label_of(piece.clip.name) for piece in pieces})
    queries = {
        "text": [judge(vidlens.search(folder, label, top=TOP), pieces, label, None) for label in labels],
        "example": [
            judge(vidlens.search(folder, like=clip.path, top=TOP + 2), pieces, label_of(clip.name), clip)
            for clip, *_ in pieces
        ],
    }
    figures = {}
    for kind, verdicts in queries.items():
        ious = [iou for hits in verdicts for iou in hits if iou is not None]
        figures[kind] = {"precision": 100 * len(ious) / (TOP * len(verdicts))}
        if ious and np.isfinite(pieces[0].end_seconds):
            figures[kind] |= {
                "mean_iou": fmean(ious),
                "iou_from_half": 100 * fmean(iou >= 0.5 for iou in ious),
            }
    return figures


def run(videos: Path | None) -> dict[str, Any]:
    sets: dict[str, Any] = {}
    for name, folder in sample_sets(videos, "kinetics", "ucf101").items():
        clips = find_videos([folder])
        with scratch_folder() as scratch:
            joined = measure(scratch, join_all(clips, scratch))
        sets[name] = {"clips": measure(folder, [Piece(clip, clip.name) for clip in clips]), "joined": joined}
    means = {
        form: {
            kind: fmean(one[form][kind]["precision"] for one in sets.values()) for kind in ("text", "example")
        }
        for form in ("clips", "joined")
    }
    return {"mean_precision": means, "sets": sets, "100 hours": query_times()}
