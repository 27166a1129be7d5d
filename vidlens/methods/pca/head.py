"""The linear head, and the ridge probe that it starts as."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from vidlens.learning.folds import FOLDS, held_out
from vidlens.learning.ridge import Ridge
from vidlens.methods.pca.description import Part
from vidlens.methods.pca.labelled import Labelled
from vidlens.methods.pca.objective import Objective

NAMES = 0.25  # the variance of the inputs along the class names
LEAST_SPREAD = 0.01  # a part that barely varies is not blown up
LEAST_GAIN = 0.25  # where the probe finds nothing, gradients must still reach the adapters
SMOOTHING = 0.05  # of the targets in calibration, so that separable clips do not give infinite logits


class Head(nn.Module):
    centre: Tensor
    scale: Tensor

    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("scale", torch.ones(features))
        self.linear = nn.Linear(features, classes)

    @classmethod
    def restore(cls, weights: dict[str, Tensor]) -> "Head":
        """From the weights of a whole network."""
        head = cls(*reversed(weights["head.linear.weight"].shape))
        head.load_state_dict({key: weights[f"head.{key}"] for key in head.state_dict()})
        return head

    def forward(self, features: Tensor, dropout: float = 0) -> Tensor:
        with torch.autocast(features.device.type, enabled=False):
            return self.linear(functional.dropout((features - self.centre) * self.scale, dropout))


class Probe(NamedTuple):
    head: Head
    held_out: dict[str, Tensor]  # logits from the folds without the clip's group, if they hold its classes


def fit_head(
    features: Tensor, parts: Sequence[Part], clips: Labelled, names: Tensor | None = None, seed: int = 0
) -> Probe:
    """Class-balanced ridge regression, in which a group's clips share most of their error.

    features: (clips, views, width), the clean view first. `names`, (classes, channels), are the class names
    in the space of the first parts. Weights along them cost less, which is how a few clips can teach that
    "sit" is a rise in the likeness to sitting.
    """
    head, views = Head(features.shape[2], len(clips.classes)), features.shape[1]
    head.centre = features.mean((0, 1))
    centred = features.flatten(0, 1) - head.centre
    columns = centred.split([part.width for part in parts], 1)
    head.scale = torch.cat([_scale(*pair) for pair in zip(columns, parts, strict=True)])
    cheap = torch.zeros(0, centred.shape[1]) if names is None else _along(names, parts, centred) / head.scale
    inputs = centred * head.scale
    targets = torch.from_numpy(clips.targets)
    rarest = (targets / targets.sum(0).clamp(min=1)).argmax(1)
    wanted, labels, groups = (
        part.repeat_interleave(views, 0) for part in (targets, rarest, torch.tensor(clips.groups))
    )
    ridge = Ridge.of([torch.cat([inputs, inputs @ cheap.T], 1)], labels, groups, shares=torch.ones(1, 1))
    rows, sample_weight = torch.arange(len(inputs)).view(-1, views), torch.full((len(inputs),), 1 / views)

    predicted, measured = torch.zeros_like(targets), torch.zeros(len(targets), dtype=torch.bool)
    for seen, _, scored in held_out(clips.targets, clips.folds(FOLDS, seed)):
        if len(scored):
            [solution] = ridge.solve(rows[seen].flatten(), wanted, sample_weight)
            predicted[scored], measured[scored] = ridge.predict(rows[scored, 0], solution), True
    gain, shift = _calibrate(predicted[measured], targets[measured], clips.objective)
    [solution] = ridge.solve(rows.flatten(), wanted, sample_weight)
    direct, along_names = ridge.weights(solution)[0].T.split([centred.shape[1], len(cheap)], 1)
    weight = direct + along_names @ cheap
    head.linear.load_state_dict({"weight": gain * weight, "bias": gain * solution[-1] + shift})
    logits = gain * predicted[measured] + shift
    return Probe(head, dict(zip(clips.where(measured.numpy()).names, logits, strict=True)))


def _scale(centred: Tensor, part: Part) -> Tensor:
    """For each column, the factor that gives the part its variance."""
    variance = centred.square().mean(0)
    scale = torch.ones(part.width)
    if part.by_channel:  # with few clips, channels are taken to vary more alike
        scale = (variance + variance.median() / len(centred)).clamp(min=1e-12).rsqrt()
    return scale * part.variance**0.5 / (variance @ scale.square()).sqrt().clamp(min=LEAST_SPREAD)


def _along(names: Tensor, parts: Sequence[Part], centred: Tensor) -> Tensor:
    """(directions, width): the names in the mean frame, and in its trend if the head reads that."""
    copies = sum(part.width == names.shape[1] for part in parts[:2])
    basis = torch.block_diag(*[names - names.mean(0)] * copies)
    basis = functional.pad(basis, (0, centred.shape[1] - basis.shape[1]))
    spread = (centred @ basis.T).square().mean(0).sqrt().clamp(min=LEAST_SPREAD / 100)
    return basis * ((NAMES / len(basis)) ** 0.5 / spread)[:, None]


@torch.enable_grad()
def _calibrate(predictions: Tensor, targets: Tensor, objective: Objective) -> tuple[Tensor, Tensor]:
    """The gain and shift that turn ridge predictions into logits."""
    if not len(targets):
        return torch.ones(()), torch.zeros(())
    soft = torch.lerp(targets, targets.mean(1, keepdim=True), SMOOTHING)
    log_gain = torch.zeros((), requires_grad=True)
    shift = torch.zeros(targets.shape[1] if objective.multi_label else 1, requires_grad=True)
    optimiser = torch.optim.LBFGS([log_gain, shift], max_iter=50, line_search_fn="strong_wolfe")

    def closure() -> Tensor:
        optimiser.zero_grad()
        loss = (
            objective.loss((LEAST_GAIN + log_gain.exp()) * predictions + shift, soft).mean()
            + 1e-4 * shift.square().sum()
        )
        loss.backward()
        return loss

    optimiser.step(closure)
    return LEAST_GAIN + log_gain.detach().exp(), shift.detach()
