"""Plain zero-shot: each video against the class texts. The methods that read texts build on its parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor

from vidlens.errors import UsageError
from vidlens.features.blocks import pin_blocks
from vidlens.features.clips import Clips
from vidlens.features.source import FeatureSource
from vidlens.learning.features import LOOKS
from vidlens.learning.heads import ONE_LABEL
from vidlens.methods.evidence import Table
from vidlens.methods.protocol import Answer, Step, TrainingSet
from vidlens.methods.saved import Facts, Saved, recorded
from vidlens.methods.tags import decide_tags, tag_logits
from vidlens.methods.teaching import review_evidence
from vidlens.methods.workspace import Workspace
from vidlens.models.weights import pin
from vidlens.params import Params
from vidlens.params.sources import map_sources
from vidlens.prompts.texts import ClassTexts
from vidlens.store.scores import Scores
from vidlens.video.source import Video

EVEN_MATCH = 3.5  # logits above the background at which a video's score is 0.5; see docs/accuracy.md
MATCH_SCALE = 2.0  # logits of the texts to one of that score; by hand


def none_logit(clips: Clips, texts: ClassTexts) -> Tensor:
    """(clips,) the logit at which a class is as likely to match as not, whatever the other classes are."""
    return clips.logits(texts.background[None])[:, 0] + EVEN_MATCH


def decide(clips: Clips, texts: ClassTexts, logits: Tensor, matching: Tensor, params: Params) -> Scores:
    """The best class of each clip that matches well enough, beside plain zero-shot as the baseline.

    logits, matching: (clips, classes). The second are on the texts' scale, and tell how well a clip matches.
    """
    match = torch.sigmoid((matching.amax(1) - none_logit(clips, texts)) / MATCH_SCALE).numpy()
    scores, baseline = map(ONE_LABEL.probabilities, (logits, clips.logits(texts.plain)))
    chosen = ONE_LABEL.choose(scores) & (match >= params.testv.unknown_below)[:, None]
    return Scores(clips.names, texts.classes, scores, baseline, chosen, match=match)


def save_texts(
    folder: Path, texts: ClassTexts, params: Params, sections: Sequence[str] = ()
) -> dict[str, Any]:
    """The facts that it returns name the weights from any folder and on any day."""
    texts.origin.check_same(FeatureSource(params.features, params.compute).origin, "The model")
    texts.save(folder)
    pinned = map_sources(params, lambda name: pin(name) if Path(name).exists() else name, {"enhance"})
    facts = recorded(pin_blocks(pinned, [LOOKS]), ["enhance", "features", "testv", *sections])
    return {"revision": texts.origin.revision} | facts


def load_texts(saved: Saved, params: Params) -> ClassTexts:
    folder, frames, texts = saved.folder, saved.params.features.frames, ClassTexts.load(saved.folder)
    texts.origin.check_same(FeatureSource(params.features, params.compute).origin, str(folder))
    if params.features.frames != frames:
        raise UsageError(
            f"{folder} was made with {frames} frames, and cannot be used with other weights or frames."
        )
    return texts


@dataclass(frozen=True)
class ZeroShot:
    params: Params
    texts: ClassTexts
    multi_label: bool
    steps: ClassVar[Mapping[str, Step]] = {}
    sees_motion: ClassVar[bool] = False

    def __post_init__(self) -> None:
        self.texts.check_distinct()

    @classmethod
    def fit(cls, training: TrainingSet, workspace: Workspace) -> "ZeroShot":
        return cls(workspace.params, workspace.texts(training.classes), training.multi_label)

    def predict(
        self, videos: Sequence[Video], workspace: Workspace, explain: bool = False, quick: bool = False
    ) -> Answer:
        clips = workspace.clips(videos, self.texts)
        if self.multi_label:
            logits = tag_logits(clips, self.texts)
            scores = decide_tags(clips, self.texts, logits, by_name=logits)
        else:
            logits = clips.logits(self.texts.scoring)
            scores = decide(clips, self.texts, logits, logits, self.params)
        return Answer(scores, self.multi_label, [review_evidence(scores, clips)] if explain else [])

    def summary(self) -> Sequence[Table]:
        return ()

    def save(self, folder: Path) -> Facts:
        return save_texts(folder, self.texts, self.params) | {"multi_label": self.multi_label}

    @classmethod
    def load(cls, saved: Saved, params: Params, multi_label: bool) -> "ZeroShot":
        return cls(params, load_texts(saved, params), multi_label)
