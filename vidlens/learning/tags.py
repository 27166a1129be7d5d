"""Logits for the head of tags: the learner is asked of each tag whether a clip has it.

Examples that have a tag and examples that lack it correct the logit of its text, as for two classes. A clip
has a tag if its best part does.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vidlens.learning.collection import Anchors
from vidlens.learning.features import Features
from vidlens.learning.learner import SURE_LOGIT, Learner
from vidlens.learning.rule import Validation
from vidlens.learning.scenes import find_scenes

NEGATIVES = 300  # the most examples without a tag that teach it, unless more have it, to bound the cost
CHUNK = 512  # clips whose parts are in memory at a time


class Tagger(NamedTuple):
    anchors: Anchors  # for a tag that every example has: near them, it is given what its text lacks
    learners: Mapping[int, Learner]  # by the tag's number. Class 1 is "has it"

    @classmethod
    def fit(
        cls, examples: Features, labels: Tensor, groups: Sequence[str | None], tags: Sequence[int], rare: bool
    ) -> "Tagger":
        """As `Learner.fit`, with a row for each label of each clip. Only the `tags` are learned."""
        anchors = Anchors.fit(examples, labels, torch.zeros(len(labels)))
        _, firsts, clip_of = np.unique(examples.identities, return_index=True, return_inverse=True)
        rows, has = (
            torch.from_numpy(firsts),
            torch.zeros(len(firsts), examples.text.shape[1], dtype=torch.bool),
        )
        has[torch.from_numpy(clip_of).long(), labels] = True
        clips, learners = examples.take(rows), {}
        scenes = find_scenes(clips.looks, has.numpy(), [groups[row] for row in firsts], clips.identities)
        shuffled = torch.randperm(len(clips), generator=torch.Generator().manual_seed(0))
        for tag in tags:
            having, lacking = shuffled[has[shuffled, tag]], shuffled[~has[shuffled, tag]]
            if len(having) and len(lacking):
                used = torch.cat([having, lacking[: max(NEGATIVES, len(having))]])
                asked = clips.take(used)
                asked = _question(asked, asked.text[:, tag], asked.looks)
                names = [str(scene) for scene in scenes.numbers[used.numpy()]]
                learner = Learner.fit(asked, has[used, tag].long(), names, asked.take(used[:0]), rare)
                spread = (_spread(part, rows[used], len(labels)) for part in learner.validation)
                learners[tag] = learner._replace(validation=Validation(*spread))
        return cls(anchors, learners)

    @property
    def blocks(self) -> list[str]:
        return [*dict.fromkeys(name for learner in self.learners.values() for name in learner.blocks)]

    def logits(self, clips: Features, given: Tensor) -> Tensor:
        """(clips, classes). given: the same shape, the tags of the clips that are copies of examples."""
        logits = torch.cat([self._logits(clips, rows) for rows in torch.arange(len(clips)).split(CHUNK)])
        is_known = given.index_fill(1, torch.tensor([*self.learners], dtype=torch.long), True)
        signs = 2 * given - 1
        return (signs * (signs * logits).clamp_min(SURE_LOGIT)).where(is_known & given.any(1, True), logits)

    def _logits(self, clips: Features, rows: Tensor) -> Tensor:
        """Looks choose each tag's best part. The other blocks are those of the whole clip."""
        assert clips.parts
        (text, looks), clips, everyone = clips.parts(rows), clips.take(rows), torch.arange(len(rows))
        parts = Features([""] * text.shape[:2].numel(), text.flatten(0, 1), looks.flatten(0, 1))
        logits = self.anchors.raised(parts.text, parts.looks).view_as(text).amax(1)
        for tag, learner in self.learners.items():
            by_looks = learner.rules[0].logits(_question(parts, parts.text[:, tag], parts.looks))
            best = by_looks.diff().view(text.shape[:2]).argmax(1)
            asked = _question(clips, text[everyone, best, tag], looks[everyone, best])
            logits[:, tag] = learner.logits(asked).diff()[:, 0]
        return logits


def _question(clips: Features, logit: Tensor, looks: Tensor) -> Features:
    return replace(clips, text=torch.stack([torch.zeros_like(logit), logit], 1), looks=looks)


def _spread(values: Tensor, rows: Tensor, count: int) -> Tensor:
    """Among zeros, so that the examples that were not used count as not measured."""
    return values.new_zeros(count, *values.shape[1:]).index_copy(0, rows, values)
