"""A head turns any model's logits into one label, or into several tags."""

from typing import NamedTuple

import numpy as np
from torch import Tensor


class Head(NamedTuple):
    gives_tags: bool  # each class is a question of its own, so the probabilities need not sum to 1
    threshold: float | None = None  # every class that reaches it is chosen
    takes_best: bool = True  # and the best class in any case

    def probabilities(self, logits: Tensor) -> np.ndarray:
        return (logits.sigmoid() if self.gives_tags else logits.softmax(-1)).numpy()

    def choose(self, probabilities: np.ndarray) -> np.ndarray:
        """(clips, classes) bool."""
        best = (np.arange(probabilities.shape[1]) == probabilities.argmax(1)[:, None]) & self.takes_best
        return best if self.threshold is None else best | (probabilities >= self.threshold)


ONE_LABEL = Head(gives_tags=False)
TAGS = Head(gives_tags=True, threshold=0.5, takes_best=False)
