"""Dividing examples for cross-validation. A group is never divided."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

FOLDS = 5  # the usual number


def assign_folds(targets: np.ndarray, groups: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each clip's fold. The largest groups go first, each to the fold that most lacks its classes.

    targets: (clips, classes), 0 or 1. groups: (clips,).
    """
    names, group_of = np.unique(groups, return_inverse=True)
    contents = np.zeros((len(names), targets.shape[1]))
    np.add.at(contents, group_of, targets)
    order = np.random.default_rng(seed).permutation(len(names))
    held, fold_of = np.zeros((count, contents.shape[1])), np.zeros(len(names), int)
    for group in order[np.argsort(-contents[order].sum(1), kind="stable")]:
        fold_of[group] = np.lexsort((held.sum(1), held @ contents[group]))[0]
        held[fold_of[group]] += contents[group]
    return fold_of[group_of]


def held_out(targets: np.ndarray, folds: np.ndarray) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """For each fold, row numbers: those to learn from, those held out, and those of them that can be scored.

    A clip cannot be scored if no other fold has its class.
    """
    for fold in np.unique(folds):
        is_held = folds == fold
        can_be_judged = is_held & (targets <= targets[~is_held].sum(0)).all(1)
        seen, held, scored = (
            torch.from_numpy(mask.nonzero()[0]) for mask in (~is_held, is_held, can_be_judged)
        )
        yield seen, held, scored
