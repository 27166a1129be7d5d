"""Losses, scores and decisions, for one label a clip or several."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from vidlens.errors import UsageError
from vidlens.learning.heads import Head
from vidlens.metrics import balanced_accuracy, mean_average_precision, top_k, video_f1


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(logits, targets, reduction="none")


def soft_margin(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="none").sum(1)


def asymmetric(logits: Tensor, targets: Tensor) -> Tensor:
    """Ridnik et al. (2021), with gamma+ 1, gamma- 4 and a margin of 0.05."""
    positive = torch.sigmoid(-logits) * functional.logsigmoid(logits)
    shifted = (logits.sigmoid() - 0.05).clamp(min=0)
    return -(targets * positive + (1 - targets) * shifted**4 * torch.log1p(-shifted)).sum(1)


# (clips, classes) logits and 0/1 targets -> (clips,)
LOSSES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "asymmetric": asymmetric,
    "cross-entropy": cross_entropy,
    "soft-margin": soft_margin,
}


@dataclass(frozen=True)
class Objective:
    loss_name: str
    multi_label: bool

    @classmethod
    def choose(cls, loss: str, multi_label: bool) -> "Objective":
        if multi_label and loss == "cross-entropy":
            raise UsageError(
                "pca.training.loss is cross-entropy, but some clips have several labels. "
                "Choose from: asymmetric, auto, soft-margin."
            )
        usual = "soft-margin" if multi_label else "cross-entropy"
        return cls(usual if loss == "auto" else loss, multi_label)

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        return LOSSES[self.loss_name](logits, targets)

    def head(self, threshold: float | None = None) -> Head:
        return Head(self.loss_name != "cross-entropy", threshold)

    def scores(self, logits: Tensor) -> np.ndarray:
        return self.head().probabilities(logits)

    def quality(self, scores: np.ndarray, targets: np.ndarray) -> float:
        """In percent, over the classes that occur: balanced accuracy, or mAP."""
        if not self.multi_label:
            return 100 * balanced_accuracy(top_k(scores, targets.astype(bool), 1), targets.astype(bool))
        return 100 * mean_average_precision(scores, targets.astype(bool))

    def best_threshold(self, scores: np.ndarray, targets: np.ndarray) -> float | None:
        """The one with the highest F1 averaged over clips; of equals, the middle one."""
        if not self.multi_label:
            return None
        thresholds = np.arange(1, 100) / 100
        choices = (self.head(threshold).choose(scores) for threshold in thresholds)
        f1 = np.array([video_f1(chosen, targets.astype(bool)).mean() for chosen in choices])
        best = thresholds[f1 == f1.max()]
        return float(best[len(best) // 2])
