"""The learner behind `auto`. It reads features, and knows nothing of files.

For a clip, x is its unit vector of looks, m its motion, and z = 100 x W^T its logits from the class texts.

From the names and the collection (collection.py), with or without examples:

    (1)  u_k = z_k + near_k(x) d_k                  d_k: what class k's examples lack of being chosen
    (2)  l = u + s (R(x) - mean P)                  R: ridge regression of P on x over the collection,
    (3)  P = softmax(l), or an example's label         leaving the clip itself out; 2 and 3 repeat

s grows with the collection's size and with the texts' certainty. A pull away from u's best class shrinks
to nothing as that class has fewer other clips. From the examples (examples.py), among their classes:

    (4)  t = log(softmax(z) + floor), standardised
    (5)  f = g (a t + G_w(x, m))                    G_w: class-balanced ridge regression of label - a t,
                                                       in which motion has the share w and looks 1 - w
    (6)  f is averaged over a grid of a, w and g, each weighted by the likelihood of held-out scenes
    (7)  the likelihood allows for wrong labels; 5 and 6 repeat with each example weighted by its trust

Together:

    (8)  p_k = softmax(l)_k for a class without examples. The others divide what is left by softmax(f).

f is first taken with w = 0. Motion is encoded only for clips of which that leaves a doubt.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from vidlens.methods.auto.collection import Anchors, Collection, Seen
from vidlens.methods.auto.examples import Rule, Verdict, evened, fit_rule

SURE = 0.95  # a class this likely from names and looks is not checked against motion

Motion = Callable[[Sequence[int]], Tensor]  # rows -> (rows, dim), with NaN where it cannot be had


@dataclass(frozen=True)
class Learner:
    taught: Tensor  # the numbers of the classes that have examples
    anchors: Anchors | None = None  # these two if some class has no examples
    collection: Collection | None = None
    by_looks: Rule | None = None  # if two classes or more have examples
    by_motion: Rule | None = None

    def logits(self, clips: Seen, motion: Motion | None = None) -> Tensor:
        """log p, (clips, classes)."""
        prior = self.prior(clips)
        if self.by_looks is None:
            return prior
        names = clips.text[:, self.taught]
        logits = self.share_out(prior, self.by_looks.logits(names, clips.looks))
        if self.by_motion and motion and len(doubtful := self.in_doubt(logits)):
            for rows in doubtful.split(2048):
                learned = self.by_motion.logits(names[rows], clips.looks[rows], motion(rows.tolist()))
                logits[rows] = self.share_out(prior[rows], learned)
        return logits

    def prior(self, clips: Seen) -> Tensor:
        """log softmax(l). Where every class has examples, any will do."""
        if self.anchors is None or self.collection is None:
            return clips.text.log_softmax(1)
        return self.collection.logits(self.anchors.raised(clips)).log_softmax(1)

    def share_out(self, prior: Tensor, learned: Tensor) -> Tensor:
        """Equation 8."""
        share = prior[:, self.taught].logsumexp(1, keepdim=True)
        return prior.index_copy(1, self.taught, share + learned.log_softmax(1))

    def in_doubt(self, logits: Tensor) -> Tensor:
        """The rows in which another division among the taught classes could matter."""
        taught = logits[:, self.taught].exp()
        return (taught.sum(1) - taught.amax(1) > 1 - SURE).nonzero()[:, 0]


@dataclass(frozen=True)
class HeldOut:
    """How each example fares without its scene."""

    logits: Tensor  # (examples, classes) log p
    measured: Tensor  # (examples,) bool: its class has examples in other scenes
    suspect: Tensor  # (examples,) bool: its label looks wrong


def fit_learner(
    examples: Seen,
    labels: Tensor,
    scenes: np.ndarray,
    unlabelled: Seen,
    motion: Callable[[], Tensor | None],
    are_windows: bool = False,
) -> tuple[Learner, HeldOut]:
    """labels, scenes: (examples,). The examples' `motion` is asked for only if it can matter.

    are_windows: the examples were cut from long videos, whose events are rare beside the rest.
    """
    taught, numbers = labels.unique(return_inverse=True)
    learner = Learner(taught)
    if len(taught) < examples.text.shape[1]:
        anchors = Anchors.fit(examples, labels, rival=examples.text.scatter(1, labels[:, None], -1e4).amax(1))
        learner = Learner(taught, anchors, Collection.fit(anchors.raised(examples + unlabelled), labels))
    prior, names = learner.prior(examples), examples.text[:, taught]
    if len(taught) < 2:
        measured = torch.full((len(labels),), len(set(scenes)) > 1)
        return learner, HeldOut(prior, measured, torch.zeros_like(measured))

    def held_out(verdict: Verdict) -> HeldOut:
        return HeldOut(learner.share_out(prior, verdict.logits), verdict.measured, verdict.suspect)

    def fitted(features: Tensor | None) -> tuple[Rule, Verdict]:
        rule, verdict = fit_rule(names, examples.looks, features, numbers, scenes)
        return evened(rule, verdict, numbers) if are_windows else (rule, verdict)

    rule, verdict = fitted(None)
    learner, by_looks = replace(learner, by_looks=rule), held_out(verdict)
    doubtful = learner.in_doubt(by_looks.logits)
    is_clear = by_looks.measured & (by_looks.logits[range(len(labels)), labels].exp() > SURE)
    all_right = (is_clear | (examples.text.softmax(1)[range(len(labels)), labels] > SURE)).all()
    leaves_no_doubt = all_right and not len(learner.in_doubt(learner.logits(unlabelled)))
    if leaves_no_doubt or (features := motion()) is None:
        return learner, by_looks
    rule, verdict = fitted(features)
    by_motion = held_out(verdict)
    logits = by_looks.logits.index_copy(0, doubtful, by_motion.logits[doubtful])
    return replace(learner, by_motion=rule), replace(by_motion, logits=logits)
