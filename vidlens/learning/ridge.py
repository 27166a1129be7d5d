"""Class-balanced ridge regression over blocks of features, for several balances of the blocks at once.

    minimise  |W^(1/2) S (X b + c - Y)|^2 + PENALTY sum_k |b_k|^2 / share_k

b_k are the coefficients of block k, W holds the examples' weights, and S takes out of their errors what the
clips of a scene have in common. The intercept c is that of a class-balanced mean, so no class has a prior.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.linalg import solve_triangular

PENALTY = 0.5  # for blocks of unit length; searched
SCENE_SHARE = 0.8  # of an example's error that its scene explains; searched
RANK = 1024  # principal directions kept of a block, so that the cost is linear in many examples


@dataclass(frozen=True)
class Ridge:
    """With few examples, the system has a row for each of them (the dual), and else one for each column."""

    bases: list[Tensor]  # for each block (dim, columns): its principal directions, or else the examples
    inputs: Tensor  # (examples, columns) the blocks along their bases, side by side
    is_dual: bool
    labels: Tensor  # (examples,) the classes to balance
    scenes: Tensor  # (examples,)
    shares: Tensor  # (balances, blocks)

    @classmethod
    def of(cls, blocks: Sequence[Tensor], labels: Tensor, scenes: Tensor, shares: Tensor) -> "Ridge":
        """blocks: each (examples, dim)."""
        is_dual = len(labels) <= 1.5 * sum(min(block.shape[1], RANK) for block in blocks)
        bases = [block.T if is_dual else _principal_directions(block) for block in blocks]
        inputs = torch.cat([*map(_gram, blocks)] if is_dual else [*map(torch.mm, blocks, bases)], 1)
        return cls(bases, inputs, is_dual, labels, scenes, shares)

    def solve(self, rows: Tensor, targets: Tensor, sample_weight: Tensor) -> Tensor:
        """From the examples numbered in `rows`. -> (balances, columns + 1, outputs), the intercept last.

        targets: (examples, outputs). sample_weight: (examples,).
        """
        scenes, inputs = self.scenes[rows].unique(return_inverse=True)[1], self.inputs[rows]
        weights, average = _balanced(self.labels[rows], scenes, sample_weight[rows])
        centre, level = average @ inputs, average @ targets[rows]
        if self.is_dual:
            coefficients = self._dual(rows, inputs, targets[rows] - level, scenes, weights, average)
        else:
            coefficients = self._primal(inputs - centre, targets[rows] - level, scenes, weights)
        return torch.cat([coefficients, (level - centre @ coefficients)[:, None]], 1)

    def predict(self, rows: Tensor, solution: Tensor) -> Tensor:
        """(..., columns + 1, outputs) -> (..., rows, outputs)."""
        return self.inputs[rows] @ solution[..., :-1, :] + solution[..., -1:, :]

    def weights(self, solution: Tensor) -> list[Tensor]:
        """(columns + 1, outputs) -> for each block, (dim, outputs) on its own channels."""
        parts = solution[:-1].split([basis.shape[1] for basis in self.bases])
        return [basis @ part for basis, part in zip(self.bases, parts, strict=True)]

    def _primal(self, inputs: Tensor, targets: Tensor, scenes: Tensor, weights: Tensor) -> Tensor:
        sizes, kept = _scene_means_kept(scenes)

        def whitened(values: Tensor) -> Tensor:
            sums = torch.zeros(len(values), values.shape[1]).index_add_(0, scenes, values)[scenes]
            deviations = values - ((1 - kept) / sizes)[:, None] * sums
            return (weights / (1 - SCENE_SHARE)).sqrt()[:, None] * deviations

        inputs, targets = whitened(inputs), whitened(targets)
        gram, moments = _gram(inputs.T).double(), (inputs.T @ targets).double()
        widths = torch.tensor([basis.shape[1] for basis in self.bases])
        roots = self.shares.sqrt().repeat_interleave(widths, 1)[..., None]
        penalty = PENALTY * torch.eye(len(gram))
        solved = [root * _solve(root * gram * root.T + penalty, root * moments) for root in roots]
        return torch.stack(solved).float()

    def _dual(
        self, rows: Tensor, inputs: Tensor, targets: Tensor, scenes: Tensor, weights: Tensor, average: Tensor
    ) -> Tensor:
        kernels = [part.index_select(1, rows) for part in inputs.chunk(len(self.bases), 1)]
        means = self.shares @ torch.stack([kernel @ average for kernel in kernels])
        means -= (means @ average / 2)[:, None]
        noise = _error_covariance(scenes, weights / PENALTY)
        solved = torch.zeros(len(self.shares), len(self.inputs), targets.shape[1])
        for balance, shares, mean in zip(solved, self.shares.tolist(), means, strict=True):
            system = (noise - mean).sub_(mean[:, None])  # as if the blocks were centred
            for kernel, share in zip(kernels, shares, strict=True):
                system.add_(kernel, alpha=share)
            part = _solve(system, targets)
            balance[rows] = part - average[:, None] * part.sum(0)
        return (self.shares[..., None, None] * solved[:, None]).flatten(1, 2)


def _gram(rows: Tensor) -> Tensor:
    """rows @ rows.T, of which only about half is computed."""
    if len(rows) < 256:
        return rows @ rows.T
    upper, lower = rows.chunk(2)
    across = upper @ lower.T
    return torch.cat([torch.cat([_gram(upper), across], 1), torch.cat([across.T, _gram(lower)], 1)])


def _solve(system: Tensor, values: Tensor) -> Tensor:
    """The system is symmetric, and is overwritten: copies would take as long as solving."""
    lower = torch.linalg.cholesky(system.T, out=system.T)
    return solve_triangular(lower.T, solve_triangular(lower, values, upper=False), upper=True)


def _principal_directions(features: Tensor) -> Tensor:
    """(examples, dim) -> orthonormal (dim, rank). Up to RANK channels, nothing is lost."""
    if features.shape[1] <= RANK:
        return torch.eye(features.shape[1])
    mixing = torch.randn(len(features), RANK, generator=torch.Generator().manual_seed(0))
    return torch.linalg.qr(features.T @ (features @ torch.linalg.qr(features.T @ mixing).Q)).Q


def _balanced(labels: Tensor, scenes: Tensor, sample_weight: Tensor) -> tuple[Tensor, Tensor]:
    """(examples,) W, which gives every class the same total, and the shares of a mean that does so."""
    pairs = (scenes * (labels.max() + 1) + labels).unique(return_inverse=True)[1]
    worth = 1 / (1 + SCENE_SHARE * (pairs.bincount()[pairs] - 1))  # beside a clip that is alone in its scene
    totals = torch.bincount(labels, sample_weight * worth)
    weights = sample_weight * (totals[totals > 0].mean() / totals)[labels]
    return weights, weights * worth / (weights @ worth)


def _scene_means_kept(scenes: Tensor) -> tuple[Tensor, Tensor]:
    """For each example, the size of its scene, and the share of the scene's mean error that S keeps."""
    sizes = scenes.bincount()[scenes]
    return sizes, ((1 - SCENE_SHARE) / (1 + SCENE_SHARE * (sizes - 1))).sqrt()


def _error_covariance(scenes: Tensor, weights: Tensor) -> Tensor:
    """(S W S)^-1, (examples, examples). A clip that is alone in its scene has the variance 1 / weight."""
    sizes, kept = _scene_means_kept(scenes)
    own, spread = (1 - SCENE_SHARE) / weights, (1 / kept - 1) / sizes
    shared = spread * own + spread.square() * scenes.bincount(own)[scenes] / 2
    covariance = (shared + shared[:, None]).mul_(scenes == scenes[:, None])
    covariance.diagonal().add_(own)
    return covariance
