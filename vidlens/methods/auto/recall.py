"""A threshold that finds a wanted share of one class."""

import math
from dataclasses import dataclass, replace

import numpy as np

from vidlens.datasets.classes import class_key
from vidlens.errors import UsageError
from vidlens.learning.rule import Validation
from vidlens.params.auto import AutoParams
from vidlens.store.scores import Scores


@dataclass(frozen=True)
class Threshold:
    number: int  # of the class
    probability: float
    target: float  # the recall that was asked for

    @classmethod
    def find(
        cls, params: AutoParams, classes: list[str], labels: np.ndarray, held_out: Validation
    ) -> "Threshold":
        """A new clip is as likely as any held-out example to score the lowest, or at any other rank."""
        numbers = {class_key(name): number for number, name in enumerate(classes)}
        if (number := numbers.get(class_key(params.recall_class or ""))) is None:
            raise UsageError(f'The recall is for "{params.recall_class}", which is not one of the classes.')
        rows = (labels == number) & held_out.measured.numpy()
        probabilities = np.sort(held_out.logits[:, number].exp().numpy()[rows])
        if not (rank := math.floor((len(probabilities) + 1) * (1 - params.recall) + 1e-9)):
            needed = math.ceil(1 / (1 - params.recall) - 1e-9) - 1
            raise UsageError(
                f'A recall of {params.recall:g} needs {needed} examples of "{classes[number]}", from '
                f"several scenes, and {len(probabilities)} can be held out. Give more, or ask for less."
            )
        return cls(number, float(probabilities[rank - 1]), params.recall)

    def choose(self, probabilities: np.ndarray) -> np.ndarray:
        """(clips,) this class where it reaches the threshold, and elsewhere the best of the others."""
        others = np.where(np.arange(probabilities.shape[1]) == self.number, -1, probabilities).argmax(1)
        return np.where(probabilities[:, self.number] >= self.probability, self.number, others)

    def applied(self, scores: Scores) -> Scores:
        """A video that matches no class stays unknown, unless it reaches the threshold."""
        best = self.choose(scores.scores)
        known = scores.chosen.any(1) | (best == self.number)
        return replace(scores, chosen=(best[:, None] == np.arange(len(scores.classes))) & known[:, None])
