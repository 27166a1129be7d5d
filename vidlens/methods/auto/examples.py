"""Equations 4 to 7 of learner.py: what labelled examples teach about their own classes."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from vidlens.methods.auto.ridge import Scaler, principal_directions, solve
from vidlens.methods.folds import assign_folds

NAME_WEIGHTS = torch.tensor([0, 0, 0.125, 0.25, 0.5, 1])  # a; that names mean nothing counts twice
MOTION_SHARES = (0.25, 0.5, 0.75, 1.0)  # w
SHARPNESSES = 2 ** torch.arange(-2, 2.6, 0.5)  # g
FLOOR = 0.5  # over the number of classes: among classes that are all unlikely, the order means little
FOLDS = 5
SLIPS, SLIPS_WORTH = 0.05, 20  # the share of wrong labels that is expected, and as how many examples
SUSPECT = 20  # a label looks wrong if another is this many times as likely
EVEN_WORTH = 5  # held-out examples of a class, at which half of its measured bias is taken away
JUDGES = 2000  # at most this many held-out examples weigh the grid


@dataclass(frozen=True)
class Rule:
    """f, which is linear in t, x and m."""

    name_weight: Tensor  # () on the floored log-probabilities
    looks: Scaler
    looks_weights: Tensor  # (dim, classes)
    bias: Tensor  # (classes,)
    trust: Tensor  # (2,) the grid's mean a and w, for the user to see
    motion: Scaler | None = None
    motion_weights: Tensor | None = None

    def logits(self, names: Tensor, looks: Tensor, motion: Tensor | None = None) -> Tensor:
        logits = self.name_weight * floored(names) + self.looks(looks) @ self.looks_weights + self.bias
        if self.motion and self.motion_weights is not None and motion is not None:
            logits += self.motion(motion) @ self.motion_weights
        return logits


@dataclass(frozen=True)
class Verdict:
    """On each example, from the folds that do not hold it."""

    logits: Tensor  # (examples, classes)
    measured: Tensor  # (examples,) bool; if no other fold has its class, only the names speak
    suspect: Tensor  # (examples,) bool
    trust: Tensor  # (examples,) the chance that its label is right
    grid: Tensor  # (w, a, g), which sums to 1


def floored(names: Tensor) -> Tensor:
    values = (names.softmax(1) + FLOOR / names.shape[1]).log()
    return values - values.mean(1, keepdim=True)


def _balanced(labels: Tensor) -> Tensor:
    """(examples,) weights of mean 1, under which every class has the same total."""
    sizes = labels.bincount()
    return sizes.float().mean() / sizes[labels]


@dataclass(frozen=True)
class _Problem:
    inputs: Tensor  # (examples, columns): looks, then motion, along their principal directions
    gains: list[Tensor]  # for each w, the prior variance of each column
    names: Tensor  # (examples, classes): t
    labels: Tensor
    scenes: Tensor
    folds: Tensor

    def solve(self, rows: Tensor, trust: Tensor) -> list[tuple[Tensor, Tensor]]:
        """G is linear in its targets, so it is fitted to the labels and to t once, for every a."""
        classes = self.names.shape[1]
        targets = (one_hot(self.labels[rows], classes) * classes - 1) / (classes - 1) ** 0.5  # of variance 1
        outputs = torch.cat([targets, self.names[rows]], 1)
        return solve(
            self.inputs[rows], outputs, self.labels[rows], self.scenes[rows], trust[rows], self.gains
        )

    def cross_validate(self, trust: Tensor) -> Verdict:
        weights = _balanced(self.labels)
        from_labels = torch.zeros(len(self.gains), *self.names.shape)
        from_names = from_labels + self.names - weights @ self.names / weights.sum()
        measured = torch.zeros(len(trust), dtype=torch.bool)
        for fold in self.folds.unique():
            seen = self.folds != fold
            if (held := ~seen & torch.isin(self.labels, self.labels[seen])).any():
                measured |= held
                for share, (coefficients, intercept) in enumerate(self.solve(seen, trust)):
                    predicted = self.inputs[held] @ coefficients + intercept
                    from_labels[share, held], explained = predicted.chunk(2, 1)
                    from_names[share, held] = self.names[held] - explained

        judges = torch.randperm(len(trust), generator=torch.Generator().manual_seed(0))[:JUDGES]
        grid, slips = _weigh_grid(
            from_labels[:, judges], from_names[:, judges], self.labels[judges], weights[judges]
        )
        sharpness = _sharpness(grid)
        logits = torch.tensordot(sharpness.sum(1), from_labels, 1)
        logits += torch.tensordot(sharpness @ NAME_WEIGHTS, from_names, 1)
        chances = logits.softmax(1)
        given = chances.gather(1, self.labels[:, None])[:, 0]
        trust = (1 - slips) * given / _likelihood(given, slips, chances.shape[1])
        suspect = measured & (chances.amax(1) > SUSPECT * given)
        return Verdict(logits, measured, suspect, trust.where(measured, 1).clamp_min(0.01), grid)


def _sharpness(grid: Tensor) -> Tensor:
    """(w, a) weights, which sum to the geometric mean of g: where g is uncertain, that is the safer guess."""
    return grid @ SHARPNESSES * (grid.sum((0, 1)) @ SHARPNESSES.log()).exp() / (grid @ SHARPNESSES).sum()


def _likelihood(given: Tensor, slips: float, classes: int) -> Tensor:
    """Of a label whose class has the probability `given`, when a share `slips` of labels is another class."""
    return (1 - slips) * given + slips * (1 - given) / (classes - 1)


def _weigh_grid(
    from_labels: Tensor, from_names: Tensor, labels: Tensor, weights: Tensor
) -> tuple[Tensor, float]:
    """The posterior of (w, a, g), and the share of wrong labels, each estimated given the other."""
    logits = from_labels[:, None] + NAME_WEIGHTS[:, None, None] * from_names[:, None]
    given = torch.stack([(g * logits).softmax(-1)[..., range(len(labels)), labels] for g in SHARPNESSES], 2)
    slips = SLIPS
    for _ in range(10):
        likelihood = _likelihood(given, slips, logits.shape[-1])
        grid = (likelihood.log() @ weights).flatten().softmax(0).view(given.shape[:3])
        wrong = torch.tensordot(grid, 1 - (1 - slips) * given / likelihood, 3).sum()
        slips = float(wrong + SLIPS * SLIPS_WORTH) / (len(labels) + SLIPS_WORTH)
    return grid, slips


def evened(rule: Rule, verdict: Verdict, labels: Tensor) -> tuple[Rule, Verdict]:
    """With the biases under which each class gets an equal share of the balanced, held-out probabilities.

    Weights alone cannot do that where one class is many times another: with more features than examples,
    ridge regression fits every example anyway, and answers elsewhere with the commonest class.
    """
    logits, labels = verdict.logits[verdict.measured], labels[verdict.measured]
    sizes, shift = labels.bincount(minlength=logits.shape[1]), torch.zeros(logits.shape[1])
    for _ in range(30):
        shares = (1 / sizes[labels]) @ (logits + shift).softmax(1)
        shift -= shares.clamp_min(1e-6).log().where(sizes > 0, 0)
    shift *= sizes / (sizes + EVEN_WORTH)
    return replace(rule, bias=rule.bias + shift), replace(verdict, logits=verdict.logits + shift)


def fit_rule(
    names: Tensor, looks: Tensor, motion: Tensor | None, labels: Tensor, scenes: np.ndarray
) -> tuple[Rule, Verdict]:
    """names: (examples, classes) logits. Every class has an example."""
    everyone, logs = torch.ones(len(labels)), floored(names)
    weights = _balanced(labels) / len(labels)
    spread = (weights @ (logs - weights @ logs).square()).mean().sqrt().clamp_min(0.05)
    kinds = [looks] if motion is None else [looks, motion]
    scalers = [Scaler.fit(features, by_channel=features is motion) for features in kinds]
    bases, projected = zip(
        *(principal_directions(scaler(features)) for scaler, features in zip(scalers, kinds, strict=True)),
        strict=True,
    )
    widths = [basis.shape[1] for basis in bases]
    shares = torch.tensor((0.0,) if motion is None else MOTION_SHARES)
    gains = [torch.where(torch.arange(sum(widths)) < widths[0], 1 - share, share) for share in shares]
    folds = torch.from_numpy(assign_folds(one_hot(labels).numpy(), scenes, FOLDS, seed=0))
    problem = _Problem(torch.cat(projected, 1), gains, logs / spread, labels, torch.from_numpy(scenes), folds)
    verdict = problem.cross_validate(problem.cross_validate(everyone).trust)

    sharpness, mixed = _sharpness(verdict.grid), torch.zeros(sum(widths) + 1, names.shape[1])
    for row, (coefficients, intercept) in zip(
        sharpness, problem.solve(everyone.bool(), verdict.trust), strict=True
    ):
        of_labels, of_names = torch.cat([coefficients, intercept[None]]).chunk(2, 1)
        mixed += row.sum() * of_labels - (row @ NAME_WEIGHTS) * of_names
    by_kind = [basis @ part for basis, part in zip(bases, mixed[:-1].split(widths), strict=True)]
    trust = torch.stack([verdict.grid.sum((0, 2)) @ NAME_WEIGHTS, verdict.grid.sum((1, 2)) @ shares])
    name_weight = (sharpness @ NAME_WEIGHTS).sum() / spread
    rule = Rule(name_weight, scalers[0], by_kind[0], mixed[-1], trust)
    return (rule if motion is None else replace(rule, motion=scalers[1], motion_weights=by_kind[1])), verdict
