"""Class-balanced ridge regression over looks and motion, for several balances of the two at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

PENALTY = 0.5  # on the squared weights, for inputs of unit length
SCENE_SHARE = 0.8  # of an example's error that its scene explains, so differences within a scene teach most
RANK = 1024  # principal directions kept of each kind of feature, so that the cost is linear in the examples


@dataclass(frozen=True)
class Scaler:
    """Brings a kind of feature to unit length around the examples' mean. A row of NaN becomes zero."""

    centre: Tensor  # (dim,)
    scale: Tensor

    @classmethod
    def fit(cls, features: Tensor, by_channel: bool) -> "Scaler":
        """features: (examples, dim). With few examples, channels are taken to vary more alike."""
        variance, centre = torch.var_mean(features[~features[:, 0].isnan()].float(), 0, correction=0)
        variance = (variance + variance.median() / len(features)).clamp_min(1e-12)
        return cls(centre, variance.rsqrt() if by_channel else torch.ones_like(centre))

    def __call__(self, features: Tensor) -> Tensor:
        return normalize((features - self.centre).mul_(self.scale).nan_to_num_(), dim=-1, eps=1e-3)


def principal_directions(features: Tensor) -> tuple[Tensor, Tensor]:
    """(examples, dim) -> orthonormal directions (dim, rank), and the features along them.

    Up to RANK examples or channels, nothing is lost.
    """
    if min(features.shape) > RANK:
        mixing = torch.randn(len(features), RANK, generator=torch.Generator().manual_seed(0))
        basis = torch.linalg.qr(features.T @ (features @ torch.linalg.qr(features.T @ mixing).Q)).Q
    elif len(features) < features.shape[1]:
        basis = torch.linalg.qr(features.T).Q
    else:
        basis = torch.eye(features.shape[1])
    return basis, features @ basis


def balanced_weights(labels: Tensor, scenes: Tensor, trust: Tensor) -> tuple[Tensor, Tensor]:
    """(examples,) weights that give every class the same total, and what each is worth in its scene."""
    pairs = (scenes * (labels.max() + 1) + labels).unique(return_inverse=True)[1]
    worth = 1 / (1 + SCENE_SHARE * (pairs.bincount()[pairs] - 1))
    totals = torch.bincount(labels, trust * worth)
    return trust * (totals[totals > 0].mean() / totals)[labels], worth


def _within_scenes(values: Tensor, scenes: Tensor) -> Tensor:
    """Whitens errors of which the clips of a scene have SCENE_SHARE in common. A lone clip stays as it is."""
    scenes = scenes.unique(return_inverse=True)[1]
    sizes = scenes.bincount()[:, None]
    means = torch.zeros(len(sizes), values.shape[1]).index_add_(0, scenes, values) / sizes
    removed = 1 - ((1 - SCENE_SHARE) / (1 + SCENE_SHARE * (sizes - 1))).sqrt()
    return (values - (removed * means)[scenes]) / (1 - SCENE_SHARE) ** 0.5


def solve(
    inputs: Tensor, targets: Tensor, labels: Tensor, scenes: Tensor, trust: Tensor, gains: Sequence[Tensor]
) -> list[tuple[Tensor, Tensor]]:
    """For each (columns,) of `gains`, which are the columns' prior variances: coefficients and intercept.

    inputs: (examples, columns). targets: (examples, outputs). labels, scenes, trust: (examples,).
    """
    weights, worth = balanced_weights(labels, scenes, trust)
    share = weights * worth / (weights @ worth)
    centre, mean = share @ inputs, share @ targets
    inputs, targets = (
        weights.sqrt()[:, None] * _within_scenes(values, scenes)
        for values in (inputs - centre, targets - mean)
    )
    gram, moments = (inputs.T @ inputs).double(), (inputs.T @ targets).double()
    solutions = []
    for gain in gains:
        root = gain.sqrt()[:, None]
        system = root * gram * root.T + PENALTY * torch.eye(len(gram))
        coefficients = (root * torch.cholesky_solve(root * moments, torch.linalg.cholesky(system))).float()
        solutions.append((coefficients, mean - centre @ coefficients))
    return solutions
