from itertools import count, islice, product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vidlens.methods.protocol import Answer
from vidlens.moments.smoothing import WORST_SECOND, smoothed
from vidlens.moments.timeline import FRAME_COST, Scored, segments
from vidlens.store.scores import Scores


def states_of(logits, seconds, cuts=()):
    return np.array(
        [*smoothed(zip(np.split(logits, cuts), np.split(seconds, cuts), strict=True), FRAME_COST)]
    )


def test_one_odd_second_makes_no_segment_but_a_short_event_does():
    logits = 20 * np.eye(3)[[0] * 5 + [1] + [0] * 5 + [2] * 3 + [0] * 5]
    assert states_of(logits[:, None], np.ones(19))[:, 0].tolist() == [0] * 11 + [2] * 3 + [0] * 5


@given(st.integers(0, 10_000), st.integers(1, 6), st.sets(st.integers(1, 5)))
def test_no_other_labelling_is_better_however_the_steps_come(seed, steps, cuts):
    random = np.random.default_rng(seed)
    logits, seconds = random.normal(0, 4, (steps, 2, 3)), random.integers(1, 3, steps)
    states = states_of(logits, seconds, sorted(cut for cut in cuts if cut < steps))
    for chain in range(2):
        gains = np.maximum(logits[:, chain] - logits[:, chain].max(1, keepdims=True), -WORST_SECOND)
        worth = {
            path: gains[range(steps), path] @ seconds - FRAME_COST * np.count_nonzero(np.diff(path))
            for path in product(range(3), repeat=steps)
        }
        assert np.isclose(worth[tuple(states[:, chain])], max(worth.values()))


def scored(run_chances, bounds):
    scores = np.array([[chance, 1 - chance] for chance in run_chances])
    answer = Scores([""] * len(scores), ["run", "sit"], scores, scores, scores > 0.5, match=scores[:, 0] / 2)
    return Scored(Answer(answer), np.array(bounds))


def test_a_segments_figures_are_its_windows_means_over_time():
    [(segment, scores)] = segments("a", [scored([0.6], [0, 1]), scored([0.8], [1, 4])], FRAME_COST)
    assert (segment.label, segment.start_seconds, segment.end_seconds) == ("run", 0, 4)
    np.testing.assert_allclose([segment.score, segment.probability, *scores], [0.375, 0.75, 0.75, 0.25])


def test_an_endless_stream_gives_each_segment_soon_after_it_ends():
    clock = count()
    stream = (scored([0.01 if second // 10 % 2 else 0.99], [second, second + 1]) for second in clock)
    found = [(one.label, one.end_seconds) for one, _ in islice(segments("live", stream, FRAME_COST), 3)]
    assert found == [("run", 10), ("sit", 20), ("run", 30)]
    assert next(clock) <= 35
