"""The order in which to label videos, so that the labels teach the most. It does not import torch.

The next video is the one with the largest doubt * novelty:

    doubt      1 minus the best class's margin over the next
    novelty    the variance that a linear Gaussian process leaves at the video, once it has seen the examples
               and the videos before this one in the order

Doubt alone asks about one hard scene again and again, and novelty alone about what the model gets right.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from vidlens.methods.evidence import ReviewEvidence, Taught
from vidlens.params.report import LONGEST_QUEUE
from vidlens.store.scores import Scores

if TYPE_CHECKING:
    from torch import Tensor

    from vidlens.features.clips import Clips
    from vidlens.methods.support import SupportSet

NOISE = 0.1  # the variance of a label, for features of unit length
CANDIDATES, EXAMPLES = 2000, 1000  # the most doubtful videos and a sample of the examples, to bound the cost


def review_evidence(
    scores: Scores,
    clips: "Clips",
    examples: "SupportSet | None" = None,
    block: "Mapping[str, Tensor] | None" = None,
    classes: Sequence[str] = (),
) -> ReviewEvidence:
    """clips: those that were scored, in the same order.

    block: one more vector, by identity, for those of them and of the examples that have it. NaN is none.
    classes: those that the examples' labels number, if they are more than were scored.
    """
    known = examples.clips if examples else clips.take([])
    labels = examples.labels.tolist() if examples else []
    taught = [
        Taught(video.content, (classes or scores.classes)[label])
        for video, label in zip(known.videos, labels, strict=True)
        if video.span is None
    ]
    # Copies are asked about once, and copies of an example not at all.
    first_rows = {video.identity: row for row, video in reversed(list(enumerate(clips.videos)))}
    unlabelled = np.array(sorted(first_rows[name] for name in first_rows.keys() - _identities(known)), int)
    if not len(unlabelled):
        return ReviewEvidence([], taught)
    rows = unlabelled[_most_doubtful(scores.scores[unlabelled])]
    parts = [clips.take(rows.tolist()), known.take(range(0, len(known), len(known) // EXAMPLES + 1))]
    looks = np.concatenate([part.pooled().numpy() for part in parts if part])
    features = _unit(looks - looks.mean(0))
    vectors = {identity: row.numpy() for identity, row in (block or {}).items() if not row[0].isnan()}
    if vectors.keys() & _identities(parts[0]):
        moving = _standardised([vectors.get(name) for part in parts for name in _identities(part)])
        features = _unit(np.hstack([features, moving]))
    order = _order(_doubt(scores.scores[rows]), features, LONGEST_QUEUE)
    return ReviewEvidence([scores.videos[row] for row in rows[order]], taught)


def teaching_order(scores: np.ndarray, count: int) -> list[int]:
    """The first `count` rows of (videos, classes) scores, for a model without features.

    Videos count as alike if their scores are, which spreads the order over the classes.
    """
    rows = _most_doubtful(scores)
    return rows[_order(_doubt(scores[rows]), _unit(np.sqrt(scores[rows])), count)].tolist()


def _identities(clips: "Clips") -> list[str]:
    return [video.identity for video in clips.videos]


def _doubt(scores: np.ndarray) -> np.ndarray:
    """(videos,) in (0, 1]. Scores that do not sum to 1 are tags, whose margin is from being absent."""
    best = np.sort(scores, 1)[:, -2:]
    are_tags = not np.allclose(scores.sum(1), 1, atol=0.05)
    margin = np.abs(2 * scores - 1).min(1) if are_tags else best[:, -1] - best[:, 0]
    return (1 - margin).clip(1e-6)


def _most_doubtful(scores: np.ndarray) -> np.ndarray:
    return np.argsort(-_doubt(scores), kind="stable")[:CANDIDATES]


def _unit(features: np.ndarray) -> np.ndarray:
    return features / np.linalg.norm(features, axis=1, keepdims=True).clip(1e-9)


def _standardised(vectors: Sequence[np.ndarray | None]) -> np.ndarray:
    """(vectors, dim), of unit length, and zero for each that is missing."""
    present = np.array([vector for vector in vectors if vector is not None], np.float32)
    features = np.zeros((len(vectors), present.shape[1]), np.float32)
    features[[vector is not None for vector in vectors]] = (present - present.mean(0)) / (
        present.std(0) + 1e-6
    )
    return _unit(features)


def _order(doubt: np.ndarray, features: np.ndarray, count: int) -> list[int]:
    """features: a row for each `doubt`, and then for each example. This is a pivoted Cholesky factoring."""
    kernel, videos = features @ features.T, len(doubt)
    count = min(count, videos)
    variance = kernel.diagonal().copy()
    factors = np.zeros((len(features) - videos + count, len(features)), kernel.dtype)

    def learn(row: int, step: int) -> None:
        factors[step] = (kernel[row] - factors[:step, row] @ factors[:step]) / np.sqrt(variance[row] + NOISE)
        variance[:] -= factors[step] ** 2

    examples = range(videos, len(features))
    for step, row in enumerate(examples):
        learn(row, step)
    order: list[int] = []
    for step in range(len(examples), len(factors)):
        worth = doubt * variance[:videos]
        worth[order] = -np.inf
        order.append(int(worth.argmax()))
        learn(order[-1], step)
    return order
