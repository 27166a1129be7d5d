"""Accuracy figures and their 95% intervals, as fractions.

`scores` is (videos, classes) float; `chosen` and `truth` are (videos, classes) bool.
"""

import numpy as np
from numpy.typing import ArrayLike

Z = 1.959964
RESAMPLES = 200


def top_k(scores: np.ndarray, truth: np.ndarray, k: int) -> np.ndarray:
    """(videos,) whether a true class is among the k best. A tie goes to the earlier class, as in argmax."""
    best = np.where(truth, scores, -np.inf).argmax(1)[:, None]
    true_score = np.take_along_axis(scores, best, 1)
    ahead = (scores > true_score) | ((scores == true_score) & (np.arange(scores.shape[1]) < best))
    return truth.any(1) & (ahead.sum(1) < k)


def balanced_accuracy(hits: np.ndarray, truth: np.ndarray) -> float:
    """The mean recall of the classes that have a video. hits: (videos,)."""
    sizes = truth.sum(0)
    return float(((hits.astype(float) @ truth)[sizes > 0] / sizes[sizes > 0]).mean())


def calibration_error(confidence: np.ndarray, hits: np.ndarray) -> float:
    """The expected gap between the best class's probability and its accuracy, over ten equal bins."""
    bins = np.minimum((10 * confidence).astype(int), 9)
    return float(np.abs(np.bincount(bins, confidence - hits)).sum() / len(hits))


def video_f1(chosen: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """(videos,) the F1 of each video's set of labels; 0 where both are empty. TinyVIRAT reports its mean."""
    return 2 * (chosen & truth).sum(1) / np.maximum(chosen.sum(1) + truth.sum(1), 1)


def average_precision(scores: np.ndarray, truth: np.ndarray, counts: np.ndarray | None = None) -> np.ndarray:
    """(classes,) without interpolation; NaN for a class with no video.

    `counts` (draws, videos) says how often each resample holds each video, and gives (draws, classes).
    """
    weights = np.ones(len(scores)) if counts is None else counts
    result = np.full((*weights.shape[:-1], scores.shape[1]), np.nan)
    for column in np.flatnonzero(truth.any(0)):
        order = np.argsort(-scores[:, column])
        ranked, true = -scores[order, column], truth[order, column]
        last_tied = np.searchsorted(ranked, ranked[true], side="right") - 1
        sizes = weights[..., order]
        hits, chosen = (counted.cumsum(-1)[..., last_tied] for counted in (sizes * true, sizes))
        precision = hits / np.maximum(chosen, 1)
        with np.errstate(invalid="ignore"):
            result[..., column] = (precision * sizes[..., true]).sum(-1) / sizes[..., true].sum(-1)
    return result


def mean_average_precision(scores: np.ndarray, truth: np.ndarray) -> float:
    """Averaged over the classes that have a video."""
    return float(np.nanmean(average_precision(scores, truth))) if truth.any() else 0.0


def precision_at(scores: np.ndarray, truth: np.ndarray, recalls: np.ndarray) -> np.ndarray:
    """For one class, (videos,) each: the best precision of any threshold that reaches each recall."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))  # a threshold cannot part equal scores
    hits = truth[order].cumsum()[ends]
    best = np.maximum.accumulate((hits / (ends + 1))[::-1])[::-1]
    return best[np.searchsorted(hits, recalls * truth.sum() - 1e-9)]


def overlaps(spans: ArrayLike, others: ArrayLike) -> np.ndarray:
    """(spans,) whether each shares some time with any of the others. Both are (n, 2): start and end."""
    (starts, ends), (other_starts, other_ends) = (np.reshape(pairs, (-1, 2)).T for pairs in (spans, others))
    return ((starts[:, None] < other_ends) & (other_starts < ends[:, None])).any(1)


def balanced_interval(
    values: np.ndarray, truth: np.ndarray, groups: np.ndarray, low: float
) -> tuple[float, float]:
    """For the mean over classes of `values`, (videos,): hits with `low` 0, or changes in them with `low` -1.

    Each class gets its share of four made-up videos, two at each end (Price and Bonett), so a class that is
    all right or all wrong still has a spread. It is widened for groups.
    """
    members = truth[:, truth.any(0)].astype(float)
    classes, sizes = members.shape[1], members.sum(0)
    extra = 2 / classes
    means = (values @ members + extra * (1 + low)) / (sizes + 2 * extra)
    squares = (np.square(values) @ members + extra * (1 + low**2)) / (sizes + 2 * extra)
    independent = ((squares - means**2) / (sizes + 2 * extra)).sum()
    deviations = (members * (values[:, None] - values @ members / sizes) / sizes).sum(1)
    spread = Z * max(independent, np.square(np.bincount(groups, deviations)).sum()) ** 0.5 / classes
    return max(low, means.mean() - spread), min(1.0, means.mean() + spread)


def share_interval(values: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """Wilson's interval for the mean of values in [0, 1]. `groups` (videos,) numbers each video's group.

    Clips of one scene succeed or fail together, so they count for fewer independent videos.
    """
    mean, variance = float(values.mean()), _variance_of_mean(values, groups)
    size = min(len(values), mean * (1 - mean) / variance) if variance > 1e-12 else len(np.unique(groups))
    spread = Z * (mean * (1 - mean) / size + Z**2 / (4 * size**2)) ** 0.5
    centre, scale = mean + Z**2 / (2 * size), 1 + Z**2 / size
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


def gain_interval(hits: np.ndarray, baseline_hits: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """For the difference of two accuracies on the same videos (Agresti and Min), widened for groups."""
    change = hits.astype(float) - baseline_hits
    size = len(change) + 2
    centre = change.sum() / size
    variance = max(((np.abs(change).sum() + 1) / size - centre**2) / size, _variance_of_mean(change, groups))
    return max(-1.0, centre - Z * variance**0.5), min(1.0, centre + Z * variance**0.5)


def map_interval(scores: np.ndarray, truth: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """A seeded bootstrap of whole groups."""
    count = groups.max() + 1
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    resampled = average_precision(scores, truth, draws.astype(np.float32)[:, groups])
    means = np.ma.masked_invalid(resampled).mean(1)
    centre, spread = mean_average_precision(scores, truth), Z * means.filled(0).std()
    return max(0.0, centre - spread), min(1.0, centre + spread)


def _variance_of_mean(values: np.ndarray, groups: np.ndarray) -> float:
    return float(np.square(np.bincount(groups, values - values.mean())).sum() / len(values) ** 2)
