"""From the logits of windows, as they come, to states that do not flicker."""

from collections.abc import Iterable, Iterator

import numpy as np

WORST_SECOND = 3.0  # the most logits that a second counts against a state, so one odd frame makes no segment


def smoothed(batches: Iterable[tuple[np.ndarray, np.ndarray]], switch_cost: float) -> Iterator[np.ndarray]:
    """Each step's (chains,) states in the best labelling, where a change of state costs `switch_cost` logits.

    batches: logits, (steps, chains, states), and the seconds that each step lasts. Chains are independent.
    This is Viterbi's algorithm. A step is given as soon as the best paths to all states agree on it.
    """
    totals, sources = np.zeros((1, 1)), list[np.ndarray]()
    for logits, seconds in batches:
        gains = np.maximum(logits - logits.max(2, keepdims=True), -WORST_SECOND) * seconds[:, None, None]
        states = np.broadcast_to(np.arange(logits.shape[2]), logits.shape[1:])
        for gain in gains:
            floor = totals.max(1, keepdims=True) - switch_cost
            sources.append(np.where(totals < floor, totals.argmax(1, keepdims=True), states))
            totals = np.maximum(totals, floor) + gain
        paths = _traced(sources, states)
        agreed = int((paths == paths[..., :1]).all((1, 2)).sum())  # paths that meet stay together
        yield from paths[:agreed, :, 0]
        del sources[:agreed]
    if sources:
        yield from _traced(sources, totals.argmax(1, keepdims=True))[..., 0]


def _traced(sources: list[np.ndarray], ends: np.ndarray) -> np.ndarray:
    """(steps, chains, ends) the best paths to `ends`. sources: for each step, the state before each state."""
    path, chains = [], np.arange(len(ends))[:, None]
    for source in reversed(sources):
        path.append(ends)
        ends = source[chains, ends]
    return np.array(path[::-1]).reshape(-1, *ends.shape)
