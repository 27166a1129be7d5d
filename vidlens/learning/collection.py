"""Equations 1 to 3 of learner.py: what the class names and a collection of clips say together."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from vidlens.learning.features import Features

# Searched:
STRENGTH = 8.0  # the most logits that the collection gives a class
HALF_STRENGTH_CLIPS = 30  # a collection of this size has half its strength
HALF_PULL_CLIPS = 3  # other clips that the texts give a clip's class, at which half of the pull away acts
PENALTY = 0.1  # of R
ROUNDS = 5

# By hand:
NEAR, NEAR_WIDTH = 0.8, 0.02  # a cosine that clips of different classes seldom reach
OVERSHOOT = 1.5  # times what the examples lack on average, so that most clips like them are chosen


class Collection(NamedTuple):
    """Clips that look alike tend to show one thing, while the texts' mistakes on them scatter.

    A clip that is the only one of its class keeps its label, so a rare event is not voted away.
    """

    centre: Tensor  # (dim,)
    weights: Tensor  # (dim, classes)
    strength: Tensor  # (): s
    sizes: Tensor  # (classes,) the members that the texts give each class
    identities: list[str]  # of its members
    left_out: Tensor  # (members, classes): R - mean P for each, fitted without it

    @classmethod
    def fit(cls, clips: Features, labels: Tensor | None = None) -> "Collection":
        """`labels` are those of the first clips."""
        count, classes = clips.text.shape
        centre, sizes = clips.looks.sum(0) / max(1, count), clips.text.argmax(1).bincount(minlength=classes)
        weights, left_out = torch.zeros(len(centre), classes), torch.zeros(count, classes)
        fitted = cls(centre, weights, torch.zeros(()), sizes, clips.identities, left_out)
        if count < 3 or classes < 2:  # with one other clip, its labels are the mean
            return fitted
        # Where the texts can hardly tell the classes apart, the collection would only spread their bias.
        clarity = 1 - torch.special.entr(clips.text.softmax(1)).sum(1).mean() / math.log(classes)
        fitted = fitted._replace(strength=STRENGTH * clarity * count / (count + HALF_STRENGTH_CLIPS))
        centred = clips.looks - centre
        projection = _projection(centred)
        leverage = (centred * projection.T).sum(1, keepdim=True) + 1 / count
        for _ in range(ROUNDS):
            shares = fitted._pulled(clips.text, left_out, torch.ones(count, dtype=torch.bool)).softmax(1)
            if labels is not None:
                shares[: len(labels)] = one_hot(labels, classes).float()
            deviations = shares - shares.mean(0)
            weights = projection @ deviations
            left_out = deviations * count / (count - 1) - (deviations - centred @ weights) / (1 - leverage)
        return fitted._replace(weights=weights, left_out=left_out)

    def logits(self, clips: Features) -> Tensor:
        predicted = clips.looks @ self.weights - self.centre @ self.weights
        members = {identity: row for row, identity in enumerate(self.identities)}
        rows = torch.tensor([members.get(identity, -1) for identity in clips.identities], dtype=torch.long)
        predicted[rows >= 0] = self.left_out[rows[rows >= 0]]
        return self._pulled(clips.text, predicted, is_member=rows >= 0)

    def _pulled(self, text: Tensor, predicted: Tensor, is_member: Tensor) -> Tensor:
        best = text.argmax(1, keepdim=True)
        others = (self.sizes[best] - is_member[:, None].long()).clamp_min(0)
        pull = predicted - predicted.gather(1, best)
        return text + self.strength * pull.where(pull < 0, pull * others / (others + HALF_PULL_CLIPS))


def _projection(centred: Tensor) -> Tensor:
    """(clips, dim) -> (dim, clips), which turns targets into R's weights, and tells each clip's leverage."""
    few = len(centred) < centred.shape[1]
    tall = centred.T if few else centred
    solved = torch.linalg.solve(tall.T @ tall + PENALTY * torch.eye(tall.shape[1]), tall.T)
    return solved.T if few else solved


class Anchors(NamedTuple):
    """Near its examples, a class is given what its text lacks. So its name may mean nothing."""

    looks: Tensor  # (examples, dim)
    labels: Tensor  # (examples,)
    deficits: Tensor  # (classes,): d

    @classmethod
    def fit(cls, examples: Features, labels: Tensor, rival: Tensor) -> "Anchors":
        """rival: (examples,) the logit to beat. Little more is given: other classes may share the scene."""
        deficits = torch.zeros(examples.text.shape[1])
        behind = (rival - examples.text.gather(1, labels[:, None])[:, 0]).relu()
        for label in labels.unique():
            deficits[label] = OVERSHOOT * behind[labels == label].mean() + 1 / (labels == label).sum()
        return cls(examples.looks, labels, deficits)

    def raised(self, text: Tensor, looks: Tensor) -> Tensor:
        """The logits of the texts, (clips, classes), for clips with these `looks`."""
        if not self.deficits.any():
            return text
        nearest = torch.full_like(text, -1)
        for part, rows in zip(nearest.split(2048), looks.split(2048), strict=True):
            part.scatter_reduce_(1, self.labels.expand(len(rows), -1), rows @ self.looks.T, "amax")
        return text + torch.sigmoid((nearest - NEAR) / NEAR_WIDTH) * self.deficits
