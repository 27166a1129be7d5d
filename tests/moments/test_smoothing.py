from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vidlens.moments.smoothing import SWITCH_COST, WORST_SECOND, change_points
from vidlens.results import Bounds, Prediction, Results, merge


def test_one_odd_second_makes_no_segment_but_a_short_event_does():
    logits = 20 * np.eye(3)[[0] * 5 + [1] + [0] * 5 + [2] * 3 + [0] * 5]
    assert change_points(logits) == [0, 11, 14]


@given(st.integers(0, 10_000), st.integers(1, 6))
def test_no_other_labelling_is_better(seed, steps):
    logits = np.random.default_rng(seed).normal(0, 4, (steps, 3))
    gains = np.maximum(logits - logits.max(1, keepdims=True), -WORST_SECOND)
    best = max(
        gains[range(steps), path].sum() - SWITCH_COST * np.count_nonzero(np.diff(path))
        for path in product(range(3), repeat=steps)
    )
    starts = change_points(iter(logits))
    result = sum(part.sum(0).max() for part in np.split(gains, starts[1:])) - SWITCH_COST * (len(starts) - 1)
    assert np.isclose(result, best)


def test_neighbours_with_one_label_merge_within_a_video():
    parts = [Prediction(str(score), "run", score, 1.0) for score in (0.2, 0.6, 0.9)]
    bounds = {"0.2": Bounds("a", 0, 1), "0.6": Bounds("a", 1, 4), "0.9": Bounds("b", 0, 2)}
    segments = merge(Results(parts, ["run"], np.array([[0.4], [0.8], [1]])), bounds)
    np.testing.assert_allclose(segments.scores, [[0.7], [1]])
    assert [(s.video, s.start_seconds, s.end_seconds, s.score) for s in segments] == [
        ("a", 0, 4, 0.5),
        ("b", 0, 2, 0.9),
    ]
