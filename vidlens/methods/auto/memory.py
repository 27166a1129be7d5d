"""The clips that a model has learned from. It keeps their features, so that it can take more."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from vidlens.errors import UsageError
from vidlens.features.blocks import BLOCKS
from vidlens.features.clips import Clips
from vidlens.learning.features import Features
from vidlens.methods.protocol import TrainingSet
from vidlens.methods.saved import Saved
from vidlens.methods.support import EXAMPLE, SupportSet, encode_examples, even_sample
from vidlens.methods.workspace import Workspace
from vidlens.methods.zero_shot import load_texts
from vidlens.params import Params
from vidlens.prompts.texts import ClassTexts
from vidlens.video.source import Video


@dataclass(frozen=True)
class Memory:
    support: SupportSet  # the examples, then the collection under the labels that it was given
    blocks: dict[str, Clips] = field(default_factory=dict)  # besides looks, of the examples that have each

    @classmethod
    def gather(cls, training: TrainingSet, workspace: Workspace, texts: ClassTexts) -> "Memory":
        """A clip that is given again takes its new label. Tags have no use for a collection."""
        earlier = training.earlier and cls.saved_in(training.earlier, texts, workspace.params)
        tested = {video.identity for video in training.tested}
        for video in (one.video for one in training.examples if one.video.identity in tested):
            workspace.skipped[video.name] = "left out of the examples: it is identical to a test video"
        fair = [example for example in training.examples if example.video.identity not in tested]
        examples = encode_examples(replace(training, examples=fair, tested=()), workspace, texts)
        pool = [workspace.clips(() if training.multi_label else training.unlabelled, texts)]
        if earlier:
            renewed = {video.identity for video in examples.clips.videos}
            is_old = [video.identity not in renewed for video in earlier.support.clips.videos]
            kept = earlier.support.given & torch.tensor(is_old, dtype=torch.bool)
            examples = earlier.support.where(kept) + examples
            pool.append(earlier.support.where(~earlier.support.given).clips)
        taken = [name.removeprefix(EXAMPLE) for name in examples.clips.identities]
        most = workspace.params.support.max_clips
        clips = even_sample(Clips.join([even_sample(part, taken, most) for part in pool]), taken, most)
        labels = clips.logits(texts.scoring).argmax(1)
        inferred = SupportSet(clips, labels, torch.zeros(len(clips), dtype=torch.bool))
        return cls(examples + inferred, earlier.blocks if earlier else {})

    @cached_property
    def examples(self) -> SupportSet:
        return self.support.where(self.support.given)

    def collection(self, texts: ClassTexts) -> Features:
        clips = self.support.where(~self.support.given).clips
        return Features(clips.identities, clips.logits(texts.scoring), clips.pooled())

    def of_examples(self, name: str, workspace: Workspace | None = None) -> Tensor:
        """A block, (examples, dim). A workspace adds it for those whose files are what they were."""
        examples, held = self.examples.clips.videos, [self.blocks[name]] if name in self.blocks else []
        if workspace:
            known = {identity for clips in held for identity in clips.identities}
            missing = {video.identity: video for video in examples if video.identity not in known}
            present = [video for video in missing.values() if video.path.exists() and video.is_unchanged()]
            if len({video.name for video in present}) < len(present):  # an earlier model's, for other files
                present = [replace(one, name=f"{one.path} {one.span or ''}".strip()) for one in present]
            if joined := Clips.join([*held, workspace.block(name, present)]):
                self.blocks[name] = joined
        if name not in self.blocks:
            return torch.full((len(examples), 1), torch.nan)
        return self._rows_of(name, examples, self.blocks[name])

    def of_others(self, name: str, videos: Sequence[Video], workspace: Workspace) -> Tensor:
        """The same block of new videos."""
        encoded = workspace.block(name, videos)
        self.blocks[name].origin.check_same(encoded.origin, "The model")
        return self._rows_of(name, videos, encoded)

    def _rows_of(self, name: str, videos: Sequence[Video], clips: Clips) -> Tensor:
        """NaN for a video that is not among the clips."""
        rows, like = (
            {identity: row for row, identity in enumerate(clips.identities)},
            self.blocks[name].features,
        )
        vectors = np.full((len(videos), like.shape[-1]), np.nan, like.dtype)
        for place, video in enumerate(videos):
            if video.identity in rows:
                vectors[place] = clips.features[rows[video.identity], 0]
        return torch.from_numpy(vectors)

    def save(self, folder: Path) -> None:
        self.support.save(folder)
        for name, clips in self.blocks.items():
            clips.save(folder / name)

    @classmethod
    def load(cls, folder: Path) -> "Memory":
        blocks = {name: Clips.load(folder / name)[0] for name in BLOCKS if (folder / f"{name}.h5").exists()}
        return cls(SupportSet.load(folder), blocks)

    @classmethod
    def saved_in(cls, saved: Saved, texts: ClassTexts, params: Params) -> "Memory":
        """That of a saved model of any method that holds class texts."""
        if not (saved.folder / "support.h5").exists():
            shape = params.features.frames, len(texts.background)
            clips = Clips.blank([], np.zeros(0, int), *shape, texts.origin)
            return cls(SupportSet.labelled(clips, [], texts.classes))
        memory = cls.load(saved.folder)
        for name in memory.blocks:
            if section := BLOCKS[name].section:
                before, now = (getattr(one, section).frames for one in (saved.params, params))
                if before != now:
                    made = f"{saved.folder} was made with {name} from {before} frames"
                    raise UsageError(f"{made}, and cannot be used with others.")
        return memory


def training_texts(training: TrainingSet, workspace: Workspace) -> ClassTexts:
    """A saved model's classes keep their vectors, which may have come from descriptions."""
    if training.earlier is None:
        texts = workspace.texts(training.classes)
    else:
        texts = load_texts(training.earlier, workspace.params)
        if new := training.classes[len(texts.classes) :]:
            texts += workspace.texts(new)
    taught = [label for example in training.examples for label in example.labels]
    texts.check_distinct({*taught, *(training.earlier.classes if training.earlier else ())})
    return texts
