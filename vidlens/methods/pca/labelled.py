"""Training clips, and their division into folds. A group is never divided."""

from collections.abc import Container
from dataclasses import dataclass, replace

import numpy as np

from vidlens.errors import UsageError
from vidlens.learning.folds import assign_folds
from vidlens.methods.pca.objective import Objective
from vidlens.methods.protocol import TrainingSet


@dataclass(frozen=True)
class Labelled:
    classes: tuple[str, ...]
    objective: Objective
    names: list[str]
    targets: np.ndarray  # (clips, classes) float32, 0 or 1
    groups: np.ndarray  # (clips,) int
    within_scenes: bool = False  # most classes show one scene, so a group is a single clip

    @classmethod
    def of(cls, training: TrainingSet, loss: str, usable: Container[str]) -> "Labelled":
        """The examples that are in `usable`."""
        examples = [example for example in training.examples if example.video.name in usable]
        targets = [[label in example.labels for label in training.classes] for example in examples]
        groups = np.unique([example.group for example in examples], return_inverse=True)[1]
        if len(set(groups)) < 2:
            raise UsageError(
                f"pca needs labelled training clips from at least 2 groups, but has "
                f"{len(examples)} readable ones in {len(set(groups))}."
            )
        names = [example.video.name for example in examples]
        objective = Objective.choose(loss, training.multi_label)
        return cls(training.classes, objective, names, np.array(targets, np.float32), groups)

    def take(self, rows: np.ndarray) -> "Labelled":
        names = [self.names[row] for row in rows]
        return replace(self, names=names, targets=self.targets[rows], groups=self.groups[rows])

    def where(self, kept: np.ndarray) -> "Labelled":
        return self.take(np.flatnonzero(kept))

    def only(self, names: Container[str]) -> "Labelled":
        return self.where(np.array([name in names for name in self.names], bool))

    def folds(self, count: int, seed: int) -> np.ndarray:
        return assign_folds(self.targets, self.groups, count, seed)

    def hold_out(self, share: float, seed: int) -> tuple["Labelled", "Labelled"]:
        """Clips to fit and clips to validate on. No class loses all its clips to validation."""
        folds = self.folds(round(1 / share), seed)
        for fold in np.unique(folds)[::-1]:
            held = folds == fold
            lost = ~self.targets[~held].any(0)
            held &= ~np.isin(self.groups, self.groups[self.targets[:, lost].any(1)])
            if held.any():
                return self.where(~held), self.where(held)
        raise UsageError(
            "pca cannot set validation clips aside: each training group is the only one of some class. "
            "Label more clips, or use smaller groups."
        )
