"""The learner behind `auto`.

For a clip, x is its unit vector of looks, and z = 100 x W^T its logits from the class texts.

From the names and the collection (collection.py), with or without examples:

    (1)  u_k = z_k + near_k(x) d_k                  d_k: what class k's examples lack of being chosen
    (2)  l = u + s (R(x) - mean P)                  R: ridge regression of P on x over the collection,
    (3)  P = softmax(l), or an example's label         leaving the clip itself out; 2 and 3 repeat

s grows with the collection's size and with the texts' certainty. A pull away from u's best class shrinks
to nothing as that class has fewer other clips. From the examples (rule.py), among their classes:

    (4)  t = log(softmax(z) + floor), standardised
    (5)  f = g (a t + G_w(blocks))                  G_w: class-balanced ridge regression of label - a t,
                                                       in which the feature blocks have the shares w
    (6)  f is averaged over a grid of a, w and g, each weighted by the likelihood of held-out scenes
    (7)  the likelihood allows for wrong labels; 5 and 6 repeat, with the chance that a label is right
         as its sample weight

Together:

    (8)  p_k = softmax(l)_k for a class without examples. The others divide what is left by softmax(f).

The first f reads the cheap blocks. Each dear block adds another f, for the clips that are still in doubt.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vidlens.learning.collection import Anchors, Collection
from vidlens.learning.features import Features
from vidlens.learning.rule import Rule, Validation, fit_rule, without_class_prior
from vidlens.learning.scenes import find_scenes

SURE = 0.95  # a class this likely is not checked against a dear block; by hand
SURE_LOGIT = math.log(SURE / (1 - SURE))
CHUNK = 2048  # clips whose blocks are in memory at a time


class Learner(NamedTuple):
    taught: Tensor  # the numbers of the classes that have examples
    scenes: Tensor  # (examples,)
    within_scenes: Tensor  # () bool: the validation held out single clips; see `Scenes.fallback`
    validation: Validation  # with log p for logits
    anchors: Anchors | None = None  # these two if some class has no examples
    collection: Collection | None = None
    rules: tuple[Rule, ...] = ()  # if two classes or more have examples; each reads one more dear block

    @classmethod
    def fit(
        cls,
        examples: Features,
        labels: Tensor,
        groups: Sequence[str | None],
        unlabelled: Features,
        rare: bool = False,
    ) -> "Learner":
        """labels, groups: (examples,). A dear block of the examples is read only if it can matter.

        rare: the classes are events in long videos, and the examples of the rest far outnumber theirs.
        """
        scenes, fallback = find_scenes(examples.looks, labels.numpy(), groups, examples.identities)
        measured = torch.full((len(labels),), len(set(scenes if fallback is None else fallback)) > 1)
        validation = Validation(examples.text, measured, torch.zeros_like(measured))
        within_scenes = torch.tensor(fallback is not None)
        learner = cls(labels.unique(), torch.from_numpy(scenes), within_scenes, validation)
        if len(learner.taught) < examples.text.shape[1]:
            anchors = Anchors.fit(examples, labels, examples.text.scatter(1, labels[:, None], -1e4).amax(1))
            looks = torch.cat([examples.looks, unlabelled.looks])
            text = anchors.raised(torch.cat([examples.text, unlabelled.text]), looks)
            members = Features(examples.identities + unlabelled.identities, text, looks)
            learner = learner._replace(anchors=anchors, collection=Collection.fit(members, labels))
        learner = learner._replace(validation=validation._replace(logits=learner._prior(examples)))
        fitted = learner._with_rules(examples, labels, scenes, unlabelled, rare)
        if fallback is None:
            return fitted
        used = {name: block for name, block in examples.others.items() if name in fitted.blocks}
        checked = learner._with_rules(replace(examples, others=used), labels, fallback, unlabelled, rare)
        return fitted._replace(validation=checked.validation)  # which flatters, so it sets no weight

    @property
    def blocks(self) -> list[str]:
        """Those that it has learned from."""
        return [*self.rules[-1].terms] if self.rules else []

    def logits(self, clips: Features, given: Tensor | None = None) -> Tensor:
        """log p, (clips, classes). given: the same shape, the labels of those that are copies of examples.

        A rule is left out if the clips lack its dear block.
        """
        prior = self._prior(clips)
        given = torch.zeros_like(prior, dtype=torch.bool) if given is None else given
        given = given & (given.sum(1, keepdim=True) == 1)
        logits, rows = prior.clone(), torch.arange(len(clips))
        for rule in [
            *self.rules[:1],
            *(rule for rule in self.rules[1:] if [*rule.terms][-1] in clips.others),
        ]:
            for some in rows.split(CHUNK) if len(rows) else ():
                logits[some] = self._shared_out(prior[some], rule.logits(clips.take(some).among(self.taught)))
            rows = (self._in_doubt(logits) & ~given.any(1)).nonzero()[:, 0]
        overruled = given.scatter(1, logits.argmax(1, keepdim=True), False)
        return logits.masked_fill(overruled, SURE_LOGIT).log_softmax(1)

    def _with_rules(
        self, examples: Features, labels: Tensor, scenes: np.ndarray, unlabelled: Features, rare: bool
    ) -> "Learner":
        if len(self.taught) < 2:
            return self
        learner, prior, rows = self, self.validation.logits, torch.arange(len(labels))
        numbers, blocks, weight = labels.unique(return_inverse=True)[1], dict[str, Tensor](), None
        cheap = [name for name, block in examples.blocks.items() if not block.is_dear]
        for names in [cheap, *([name] for name in examples.others if name not in cheap)]:
            if learner.rules and learner._leaves_no_doubt(examples, labels, unlabelled):
                break
            new = {name: values for name in names if not (values := examples.read(name))[:, :1].isnan().all()}
            if new:
                blocks |= new
                rule, validation, weight = fit_rule(
                    examples.among(self.taught), blocks, numbers, scenes, weight
                )
                if rare:
                    rule, validation = without_class_prior(rule, validation, numbers)
                learned = self._shared_out(prior, validation.logits)[rows]
                logits = learner.validation.logits.index_copy(0, rows, learned)
                validation = validation._replace(logits=logits)
                learner = learner._replace(rules=(*learner.rules, rule), validation=validation)
                rows = self._in_doubt(validation.logits).nonzero()[:, 0]
        return learner

    def _leaves_no_doubt(self, examples: Features, labels: Tensor, unlabelled: Features) -> bool:
        own = torch.arange(len(labels)), labels
        is_clear = self.validation.measured & (self.validation.logits[own].exp() > SURE)
        all_right = (is_clear | (examples.text.softmax(1)[own] > SURE)).all()
        return bool(all_right and not self._in_doubt(self.logits(unlabelled)).any())

    def _prior(self, clips: Features) -> Tensor:
        """log softmax(l). Where every class has examples, any will do."""
        if self.anchors is None or self.collection is None:
            return clips.text.log_softmax(1)
        raised = replace(clips, text=self.anchors.raised(clips.text, clips.looks))
        return self.collection.logits(raised).log_softmax(1)

    def _shared_out(self, prior: Tensor, learned: Tensor) -> Tensor:
        """Equation 8."""
        share = prior[:, self.taught].logsumexp(1, keepdim=True)
        return prior.index_copy(1, self.taught, share + learned.log_softmax(1))

    def _in_doubt(self, logits: Tensor) -> Tensor:
        """(clips,) whether another division among the taught classes could matter."""
        taught = logits[:, self.taught].exp()
        return taught.sum(1) - taught.amax(1) > 1 - SURE
