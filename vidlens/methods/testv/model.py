"""Class texts and a support set: all that TeST-V needs to score a video, and what it saves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import torch
from torch import Tensor

from vidlens.console import progress
from vidlens.features.clips import Clips, margin
from vidlens.features.sampling import encode_views
from vidlens.features.source import FeatureSource
from vidlens.methods.evidence import SupportEvidence, Table
from vidlens.methods.protocol import Answer, Step, TrainingSet
from vidlens.methods.saved import Facts, Saved
from vidlens.methods.support import SupportSet, encode_examples
from vidlens.methods.testv.retrieve import retrieve
from vidlens.methods.testv.scoring import SupportScorer
from vidlens.methods.workspace import Workspace
from vidlens.methods.zero_shot import decide, load_texts, save_texts
from vidlens.params import Params
from vidlens.prompts.texts import ClassTexts
from vidlens.video.source import Video

VIEWS_HELD = 4096  # in memory at a time


def build_support(training: TrainingSet, workspace: Workspace) -> None:
    texts, params = workspace.texts(training.classes), workspace.params.support
    texts.check_distinct({label for example in training.examples for label in example.labels})
    support = encode_examples(training, workspace, texts)
    if params.source == "retrieved":
        support = retrieve(workspace.clips(training.unlabelled, texts), support, texts.scoring, params)
    support.save(workspace.output("support"))


@dataclass(frozen=True)
class TestvModel:
    params: Params
    texts: ClassTexts
    support: SupportSet | None  # none, or an empty one, is plain zero-shot
    steps: ClassVar[Mapping[str, Step]] = {"support": build_support}
    sees_motion: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if self.support:
            self.support.clips.origin.check_same(self.texts.origin, "The support set")

    @classmethod
    def fit(cls, training: TrainingSet, workspace: Workspace) -> "TestvModel":
        return cls(
            workspace.params, workspace.texts(training.classes), SupportSet.load(workspace.output("support"))
        )

    @cached_property
    def _scorer(self) -> SupportScorer | None:
        if not self.support:
            return None
        return SupportScorer(self.support, self.texts.scoring, self.params)

    @cached_property
    def _examples(self) -> SupportScorer | None:
        examples = self.support and self.support.where(self.support.given)
        return SupportScorer(examples, self.texts.scoring, self.params) if examples else None

    def _matching(self, clips: Clips) -> Tensor:
        """From the texts and the examples alone: inferred labels prove no match."""
        logits = clips.logits(self.texts.scoring)
        if self._examples and clips:
            taught = self._examples.logits(clips)
            logits = taught + (logits - taught).mean(1, keepdim=True)  # on the texts' scale
        return logits

    def predict(
        self, videos: Sequence[Video], workspace: Workspace, explain: bool = False, quick: bool = False
    ) -> Answer:
        clips = workspace.clips(videos, self.texts)
        logits, evidence = (matching := self._matching(clips)), []
        if self._scorer and clips and not quick:
            logits, weights = self._supported(self._scorer, clips, workspace.source)
            evidence.append(weights)
        scores = decide(clips, self.texts, logits, matching, self.params)
        return Answer(scores, evidence=evidence)

    def _supported(
        self, scorer: SupportScorer, clips: Clips, source: FeatureSource
    ) -> tuple[Tensor, SupportEvidence]:
        support, views = scorer.support, self.params.testv.views
        logits = scorer.logits(clips)
        close = self._close_calls(logits, clips.logits(self.texts.scoring))
        video_shift, frame_shift = torch.zeros(len(support)), torch.zeros(clips.features.shape[1])
        held = max(1, VIEWS_HELD // views)
        for rows in (close[first : first + held] for first in range(0, len(close), held)):
            some = clips.take(rows)
            features = encode_views(source, some, views)
            with progress("erosion", len(some)) as advance:
                logits[rows], video_weight, frame_weight = scorer.erode(some, features)
                advance(len(some))
            video_shift += (video_weight - 1).sum(0) / len(close)
            frame_shift += (frame_weight - 1).sum(0) / len(close)
        labels = [self.texts.classes[label] for label in support.labels.tolist()]
        video_weight = (1 + video_shift).masked_fill(scorer.screened.cpu(), 0)  # even if none was eroded
        arrays = support.clips.pooled().numpy(), video_weight.numpy(), 1 + frame_shift.numpy()
        return logits, SupportEvidence(support.clips.videos, labels, *arrays, len(close))

    def _close_calls(self, logits: Tensor, zero_shot: Tensor) -> list[int]:
        """The rows that erosion could change: a small margin, in which the support set has a say."""
        params = self.params.testv
        close = torch.full((len(logits),), params.weights != "none" and logits.shape[1] > 1)
        if params.close_margin is not None:
            low, high = (logits - zero_shot).aminmax(dim=1)
            close &= (margin(logits) < params.close_margin) & (high - low > 1e-3)
        return close.nonzero()[:, 0].tolist()

    def summary(self) -> Sequence[Table]:
        return ()

    def save(self, folder: Path) -> Facts:
        if self.support:
            self.support.save(folder)
        return save_texts(folder, self.texts, self.params, ["support"])

    @classmethod
    def load(cls, saved: Saved, params: Params, multi_label: bool) -> "TestvModel":
        has_support = (saved.folder / "support.h5").exists()
        return cls(params, load_texts(saved, params), SupportSet.load(saved.folder) if has_support else None)
