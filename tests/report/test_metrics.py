import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, balanced_accuracy_score, f1_score, precision_recall_curve

from vidlens import metrics
from vidlens.report.outcome import UNKNOWN, Outcome, summarise
from vidlens.store.scores import Scores


def draw(seed):
    random = np.random.default_rng(seed)
    scores, truth = random.integers(0, 6, (30, 7)) / 5, random.random((30, 7)) < 0.3  # many ties
    truth[0] = True
    return scores, truth


@given(st.integers(0, 999))
def test_f1_and_map_agree_with_scikit_learn(seed):
    scores, truth = draw(seed)
    f1 = f1_score(truth, scores > 0.5, average="samples", zero_division=0)
    assert metrics.video_f1(scores > 0.5, truth).mean() == pytest.approx(f1)
    assert metrics.mean_average_precision(scores, truth) == pytest.approx(
        average_precision_score(truth, scores)
    )


@given(st.integers(0, 999), st.integers(1, 8))
def test_top_k_agrees_with_sorting(seed, k):
    scores, truth = draw(seed)
    best = np.argsort(-scores, kind="stable")[:, :k]
    assert (metrics.top_k(scores, truth, k) == np.take_along_axis(truth, best, 1).any(1)).all()


def test_a_resample_counts_as_repeated_videos():
    scores, truth = draw(0)
    counts = np.arange(1, 31) % 3
    repeated = metrics.average_precision(scores.repeat(counts, 0), truth.repeat(counts, 0))
    assert metrics.average_precision(scores, truth, counts[None])[0] == pytest.approx(repeated)


def test_intervals_are_wilsons_and_copies_do_not_narrow_them():
    hits, alone = np.arange(100) < 80, np.arange(100)
    assert metrics.share_interval(hits, alone) == pytest.approx((0.7112, 0.8666), abs=1e-4)
    assert metrics.share_interval(hits.repeat(5), alone.repeat(5)) == pytest.approx(
        (0.7112, 0.8666), abs=1e-4
    )
    assert metrics.share_interval(np.ones(10), np.arange(10)) == pytest.approx((0.7225, 1), abs=1e-4)


def test_the_gains_interval_covers_the_true_gain():
    random = np.random.default_rng(0)
    runs = [
        metrics.gain_interval(*(random.random((2, 100)) < [[0.8], [0.7]]), np.arange(100)) for _ in range(500)
    ]
    assert 0.93 <= np.mean([low <= 0.1 <= high for low, high in runs]) <= 0.98


def outcome(predicted, baseline, labels):
    scores, plain = (
        np.array([[letter == name for name in "abc"] for letter in row]) for row in (predicted, baseline)
    )
    videos = [str(index) for index in range(len(predicted))]
    truth = {video: tuple(tags) for video, tags in zip(videos, labels, strict=True) if tags}
    return Outcome(Scores(videos, list("abc"), scores * 0.7 + 0.1, plain * 0.7 + 0.1, scores), truth)


def test_figures_of_one_split():
    one = outcome("abb?ca", "aaaacc", ["a", "b", "a", "a", "z", ""])
    summary = summarise({"split1": one}, {"x.mp4": "empty"})
    assert [summary[key] for key in ("videos", "labelled", "skipped")] == [6, 5, 1]
    assert [summary[key] for key in ("top1", "baseline_top1", "gain", "top5")] == [40, 60, -20, 80]
    assert one.confusion == [("a", "a"), ("b", "b"), ("a", "b"), ("a", UNKNOWN), ("z", "c")]
    assert one.per_class["recall"] == [33.33, 100, None, 0]
    assert one.per_class["baseline_recall"] == [100, 0, None, 0]
    assert one.per_class["precision"] == [100, 50, 0, None]


def test_mean_and_deviation_over_splits():
    summary = summarise({"split1": outcome("ab", "aa", "ab"), "split2": outcome("aa", "aa", "ab")}, {})
    assert (summary["top1"], summary["top1_std"], summary["splits"]["split2"]["top1"]) == (75, 35.36, 50)


def test_several_labels_give_f1_and_an_interval_for_map():
    figures = outcome("abca", "aaaa", ["ab", "b", "a", "az"]).figures
    assert figures["f1"] == pytest.approx(100 * (2 / 3 + 1 + 0 + 2 / 3) / 4)
    assert figures["map_low"] < figures["map"] < figures["map_high"]


def test_no_labels_no_accuracy():
    assert summarise({"split1": outcome("ab", "aa", ["", ""])}, {}) == {
        "videos": 2,
        "labelled": 0,
        "skipped": 0,
    }


@given(st.integers(0, 10_000))
def test_balanced_accuracy_and_precision_at_a_recall_are_scikit_learns(seed):
    random = np.random.default_rng(seed)
    truth, scores = np.r_[0, 1, random.random(30) < 0.2].astype(bool), random.random(32).round(1)
    hits, one_hot = (scores > 0.5) == truth, np.stack([~truth, truth], 1)
    assert metrics.balanced_accuracy(hits, one_hot) == pytest.approx(
        balanced_accuracy_score(truth, scores > 0.5)
    )
    precisions, recalls, _ = precision_recall_curve(truth, scores)
    wanted = np.array([0.1, 0.5, 1])
    expected = [precisions[recalls >= recall].max() for recall in wanted]
    np.testing.assert_allclose(metrics.precision_at(scores, truth, wanted), expected)


def test_the_balanced_interval_covers_the_truth_with_a_rare_class():
    random, one_hot, covered = np.random.default_rng(0), np.eye(2, dtype=bool)[[0] * 6 + [1] * 200], []
    for _ in range(300):
        hits = random.random(206) < one_hot @ [0.8, 0.95]
        low, high = metrics.balanced_interval(1.0 * hits, one_hot, np.arange(206), 0)
        covered.append(low <= 0.875 <= high)
    assert np.mean(covered) >= 0.93
