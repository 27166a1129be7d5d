"""Equations 4 to 7 of learner.py: what labelled examples teach about their own classes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize, one_hot

from vidlens.learning.features import Features
from vidlens.learning.folds import FOLDS, assign_folds, held_out
from vidlens.learning.ridge import Ridge

# The grid, by hand. The examples weigh its points, so it need only be wide enough.
NAME_WEIGHTS = torch.tensor([0, 0, 0.125, 0.25, 0.5, 1])  # a; that names mean nothing counts twice
SHARE_STEPS = 4  # w, in quarters
SHARPNESSES = 2 ** torch.arange(-2, 2.6, 0.5)  # g
GRID_EXAMPLES = 2000  # at most this many weigh it, to bound the cost

# By hand:
FLOOR = 0.5  # over the number of classes: among classes that are all unlikely, the order means little
LABEL_NOISE, NOISE_PRIOR_EXAMPLES = 0.05, 20  # the share of wrong labels to expect, and how firmly
SUSPECT_ODDS = 20  # a label looks wrong if another is this many times as likely
BIAS_PRIOR_EXAMPLES = 5  # held-out examples of a class, at which half of its measured bias is taken away


class Term(NamedTuple):
    """What one block adds to the logits."""

    centre: Tensor  # (dim,)
    scale: Tensor  # (dim,)
    weights: Tensor  # (dim, classes)
    share: Tensor  # () the grid's mean w, for the user to see


class Rule(NamedTuple):
    """f, which is linear in t and in each block."""

    name_weight: Tensor  # () on the floored log-probabilities
    name_share: Tensor  # () the grid's mean a, for the user to see
    bias: Tensor  # (classes,)
    terms: dict[str, Term]  # by block

    def logits(self, clips: Features) -> Tensor:
        """A block that the clips lack adds nothing."""
        logits = self.name_weight * floored(clips.text) + self.bias
        for name, term in self.terms.items():
            if name in clips.blocks:
                logits += _unit(clips.read(name), term.centre, term.scale) @ term.weights
        return logits


class Validation(NamedTuple):
    """How each example fares with a model that saw none of its scene."""

    logits: Tensor  # (examples, classes)
    measured: Tensor  # (examples,) bool; if no other fold has its class, only the names speak
    suspect: Tensor  # (examples,) bool: its label looks wrong


def floored(text: Tensor) -> Tensor:
    values = (text.softmax(1) + FLOOR / text.shape[1]).log()
    return values - values.mean(1, keepdim=True)


def fit_rule(
    examples: Features,
    blocks: Mapping[str, Tensor],
    labels: Tensor,
    scenes: np.ndarray,
    sample_weight: Tensor | None,
) -> tuple[Rule, Validation, Tensor]:
    """blocks: those to learn from, each (examples, dim). Every class has an example.

    Also returns the chance that each label is right, from which a rule with more blocks can start.
    """
    kinds, logs, balance = examples.blocks, floored(examples.text), _balanced(labels) / len(labels)
    spread = (balance @ (logs - balance @ logs).square()).mean().sqrt().clamp_min(0.05)
    scalings = [_scaling(values, kinds[name].by_channel) for name, values in blocks.items()]
    scaled = [_unit(values, *scaling) for values, scaling in zip(blocks.values(), scalings, strict=True)]
    shares = _shares(len(blocks), needs_last=kinds[[*blocks][-1]].is_dear)
    ridge, classes = Ridge.of(scaled, labels, torch.from_numpy(scenes), shares), logs.shape[1]
    # G is linear in its targets, so it is fitted to the labels and to t once, for every a.
    targets = torch.cat([(one_hot(labels, classes) * classes - 1) / (classes - 1) ** 0.5, logs / spread], 1)
    problem = _Problem(ridge, targets, assign_folds(one_hot(labels).numpy(), scenes, FOLDS, seed=0))
    if sample_weight is None:
        sample_weight = problem.cross_validate(torch.ones(len(labels)))[2]
    validation, grid, sample_weight = problem.cross_validate(sample_weight)

    likely = grid.sum((1, 2)) > 1e-3  # the other shares would not show in the mean
    solved = replace(ridge, shares=shares[likely]).solve(torch.arange(len(labels)), targets, sample_weight)
    of_labels, of_names = solved.chunk(2, -1)
    solution = _mixed(grid[likely], of_labels, of_names, -1)
    parts = zip(blocks, scalings, ridge.weights(solution), grid.sum((1, 2)) @ shares, strict=True)
    terms = {name: Term(*scaling, weights, share) for name, scaling, weights, share in parts}
    name_weight = (_sharpness(grid) @ NAME_WEIGHTS).sum() / spread
    return Rule(name_weight, grid.sum((0, 2)) @ NAME_WEIGHTS, solution[-1], terms), validation, sample_weight


def without_class_prior(rule: Rule, validation: Validation, labels: Tensor) -> tuple[Rule, Validation]:
    """With the biases under which each class gets an equal share of the balanced, held-out probabilities.

    Weights alone cannot do that where one class is many times another: with more features than examples,
    ridge regression fits every example anyway, and answers elsewhere with the commonest class.
    """
    logits, labels = validation.logits[validation.measured], labels[validation.measured]
    sizes, shift = labels.bincount(minlength=logits.shape[1]), torch.zeros(logits.shape[1])
    for _ in range(30):
        shares = (1 / sizes[labels]) @ (logits + shift).softmax(1)
        shift -= shares.clamp_min(1e-6).log().where(sizes > 0, 0)
    shift *= sizes / (sizes + BIAS_PRIOR_EXAMPLES)
    return rule._replace(bias=rule.bias + shift), validation._replace(logits=validation.logits + shift)


def _scaling(values: Tensor, by_channel: bool) -> tuple[Tensor, Tensor]:
    """A block's centre and scale. With few examples, channels are taken to vary more alike."""
    present = values[~values[:, 0].isnan()].float()
    centre = present.mean(0)
    if not by_channel:
        return centre, torch.ones_like(centre)
    variance = present.sub_(centre).square_().mean(0)
    return centre, (variance + variance.median() / len(values)).clamp_min(1e-12).rsqrt()


def _unit(values: Tensor, centre: Tensor, scale: Tensor) -> Tensor:
    """Unit length around the examples' mean. A row of NaN becomes zero."""
    scaled = (values - centre).mul_(scale).nan_to_num_()
    return normalize(scaled, dim=-1, eps=1e-3, out=scaled)


def _shares(blocks: int, needs_last: bool) -> Tensor:
    """(w, blocks): the ways to divide 1 among the blocks. A dear block is only asked for to be used."""
    steps = torch.tensor([*product(range(SHARE_STEPS + 1), repeat=blocks)])
    return steps[(steps.sum(1) == SHARE_STEPS) & (steps[:, -1] >= needs_last)] / SHARE_STEPS


def _balanced(labels: Tensor) -> Tensor:
    """(examples,) weights of mean 1, under which every class has the same total."""
    sizes = labels.bincount()
    return sizes.float().mean() / sizes[labels]


@dataclass(frozen=True)
class _Problem:
    ridge: Ridge
    targets: Tensor  # (examples, 2 * classes): the labels at variance 1, then t
    folds: np.ndarray

    def cross_validate(self, sample_weight: Tensor) -> tuple[Validation, Tensor, Tensor]:
        """Also the grid's posterior, (w, a, g), and the chance that each label is right."""
        labels, names = self.ridge.labels, self.targets.chunk(2, 1)[1]
        balance, measured = _balanced(labels), torch.zeros(len(labels), dtype=torch.bool)
        predicted = torch.zeros(len(self.ridge.shares), *self.targets.shape)
        predicted[..., names.shape[1] :] = balance @ names / balance.sum()
        for seen, _, scored in held_out(one_hot(labels).numpy(), self.folds):
            if len(scored):
                solution = self.ridge.solve(seen, self.targets, sample_weight)
                predicted[:, scored], measured[scored] = self.ridge.predict(scored, solution), True
        from_labels, explained = predicted.chunk(2, -1)
        from_names = names - explained

        some = torch.randperm(len(labels), generator=torch.Generator().manual_seed(0))[:GRID_EXAMPLES]
        grid, noise = _weigh_grid(from_labels[:, some], from_names[:, some], labels[some], balance[some])
        logits = _mixed(grid, from_labels, from_names, 1)
        chances = logits.softmax(1)
        given = chances.gather(1, labels[:, None])[:, 0]
        is_right = (1 - noise) * given / _likelihood(given, noise, chances.shape[1])
        suspect = measured & (chances.amax(1) > SUSPECT_ODDS * given)
        return Validation(logits, measured, suspect), grid, is_right.where(measured, 1).clamp_min(0.01)


def _sharpness(grid: Tensor) -> Tensor:
    """(w, a) weights, which sum to the geometric mean of g: where g is uncertain, that is the safer guess."""
    return grid @ SHARPNESSES * (grid.sum((0, 1)) @ SHARPNESSES.log()).exp() / (grid @ SHARPNESSES).sum()


def _mixed(grid: Tensor, of_labels: Tensor, of_names: Tensor, sign: int) -> Tensor:
    """The grid's mean of g (of_labels + sign a of_names). Each has a first axis of w, which goes."""
    sharpness = _sharpness(grid)
    by_labels = torch.tensordot(sharpness.sum(1), of_labels, 1)
    return by_labels + sign * torch.tensordot(sharpness @ NAME_WEIGHTS, of_names, 1)


def _likelihood(given: Tensor, noise: float, classes: int) -> Tensor:
    """Of a label whose class has the probability `given`, when a share `noise` of labels is another class."""
    return (1 - noise) * given + noise * (1 - given) / (classes - 1)


def _weigh_grid(
    from_labels: Tensor, from_names: Tensor, labels: Tensor, weights: Tensor
) -> tuple[Tensor, float]:
    """The posterior of (w, a, g), and the share of wrong labels, each estimated given the other."""
    logits = from_labels[:, None] + NAME_WEIGHTS[:, None, None] * from_names[:, None]
    leads = (logits - logits[..., range(len(labels)), labels, None]).mT.contiguous()  # over the label
    given = torch.stack([1 / (g * leads).exp_().sum(-2) for g in SHARPNESSES], 2)
    noise = LABEL_NOISE
    for _ in range(10):
        likelihood = _likelihood(given, noise, logits.shape[-1])
        grid = (likelihood.log() @ weights).flatten().softmax(0).view(given.shape[:3])
        wrong = torch.tensordot(grid, 1 - (1 - noise) * given / likelihood, 3).sum()
        noise = float(wrong + LABEL_NOISE * NOISE_PRIOR_EXAMPLES) / (len(labels) + NOISE_PRIOR_EXAMPLES)
    return grid, noise
