"""The class of what shows none of the others: the time between labelled spans, or a clip without a tag."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vidlens.datasets.classes import class_key
from vidlens.store.scores import Scores

BACKGROUND = "background"


def is_background(name: str) -> bool:
    return class_key(name) == BACKGROUND


def background_in(classes: Sequence[str]) -> str:
    """As the user spelled it, if they did."""
    return next(filter(is_background, classes), BACKGROUND)


def with_background(tags: Scores, classes: Sequence[str]) -> Scores:
    """If the background is one of the classes and has no scores, it is the answer "none of these tags"."""
    if (name := background_in(classes)) not in classes or name in tags.classes:
        return tags

    def scored(scores: np.ndarray) -> np.ndarray:
        return np.column_stack([scores, 1 - scores.max(1)])

    def chosen(tagged: np.ndarray) -> np.ndarray:
        return np.column_stack([tagged, ~tagged.any(1)])

    return replace(
        tags,
        classes=[*tags.classes, name],
        scores=scored(tags.scores),
        baseline=scored(tags.baseline),
        chosen=chosen(tags.chosen),
        baseline_chosen=None if tags.baseline_chosen is None else chosen(tags.baseline_chosen),
    )
