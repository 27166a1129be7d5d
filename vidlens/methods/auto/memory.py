"""The clips that a model has learned from. It keeps their features, so that it can take more."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from vidlens.errors import UsageError
from vidlens.features.clips import Clips
from vidlens.features.source import FeatureSource
from vidlens.methods.auto.scenes import given_groups
from vidlens.methods.manifest import read_manifest, saved_classes
from vidlens.methods.protocol import Lesson
from vidlens.methods.support import EXAMPLE, SupportSet, encode_examples, even_sample
from vidlens.methods.workspace import Workspace
from vidlens.methods.zero_shot import load_texts
from vidlens.params import Params
from vidlens.prompts.texts import ClassTexts
from vidlens.video.source import Video


@dataclass(frozen=True)
class Memory:
    support: SupportSet  # the examples, then the collection under the labels that it was given
    groups: list[str | None]  # for each of those clips; None where the user gave none
    motion: Clips | None = None  # of those examples that have it

    @classmethod
    def gather(
        cls, lesson: Lesson, workspace: Workspace, texts: ClassTexts, earlier: "Memory | None"
    ) -> "Memory":
        """A clip that is given again takes its new label."""
        tested = {video.identity for video in lesson.tested}
        for example in lesson.examples:
            if example.video.identity in tested:
                workspace.skipped[example.video.name] = (
                    "left out of the examples: it is identical to a test video"
                )
        fair = [example for example in lesson.examples if example.video.identity not in tested]
        examples = encode_examples(replace(lesson, examples=fair, tested=()), workspace, texts)
        given = given_groups(fair)
        groups = [given.get(name) for name in examples.clips.names]
        pool = [workspace.clips(lesson.unlabelled, texts)]
        if earlier:
            renewed = {video.identity for video in examples.clips.videos}
            is_old = [video.identity not in renewed for video in earlier.support.clips.videos]
            kept = earlier.support.given & torch.tensor(is_old, dtype=torch.bool)
            examples = earlier.support.where(kept) + examples
            groups = [group for group, keep in zip(earlier.groups, kept, strict=True) if keep] + groups
            pool.append(earlier.support.where(~earlier.support.given).clips)
        taken = [name.removeprefix(EXAMPLE) for name in examples.clips.identities]
        most = workspace.params.support.max_clips
        clips = even_sample(Clips.join([even_sample(part, taken, most) for part in pool]), taken, most)
        inferred = SupportSet(
            clips, clips.logits(texts.scoring).argmax(1), torch.zeros(len(clips), dtype=torch.bool)
        )
        return cls(examples + inferred, groups + [None] * len(clips), earlier.motion if earlier else None)

    @classmethod
    def empty(cls, texts: ClassTexts, frames: int) -> "Memory":
        clips = Clips.blank([], np.zeros(0, int), frames, len(texts.background), texts.origin)
        return cls(SupportSet.labelled(clips, [], texts.classes), [])

    def with_motion(self, workspace: Workspace) -> "Memory":
        """Of each example that has it already, or whose file is still what it was."""
        if workspace.params.motion.encoder == "none":
            return self
        known = set(self.motion.identities if self.motion else ())
        videos = {
            video.identity: video for video in self.examples.clips.videos if video.identity not in known
        }
        present = [video for video in videos.values() if video.path.exists() and video.is_unchanged()]
        if len({video.name for video in present}) < len(present):  # an earlier lesson's, for other files
            present = [replace(video, name=f"{video.path} {video.span or ''}".strip()) for video in present]
        encoded = workspace.motion(present)
        return replace(self, motion=Clips.join([self.motion, encoded]) if self.motion else encoded)

    @cached_property
    def examples(self) -> SupportSet:
        return self.support.where(self.support.given)

    @property
    def example_groups(self) -> list[str | None]:
        return [group for group, is_given in zip(self.groups, self.support.given, strict=True) if is_given]

    @property
    def has_windows(self) -> bool:
        return any(video.span for video in self.examples.clips.videos)

    def motion_of(self, examples: Sequence[Video]) -> Tensor | None:
        """(examples, dim), with NaN for those that have none. None if no example has."""
        return _rows_of(examples, self.motion, self.motion.features.shape[-1]) if self.motion else None

    def motion_for(
        self, videos: Sequence[Video], workspace: Workspace, needed: Sequence[Video] | None = None
    ) -> Tensor:
        """The same for new videos. Only those that are `needed` are encoded, which by default is all."""
        assert self.motion
        self.motion.origin.check_same(workspace.motion_source.origin, "The model")
        encoded = workspace.motion(videos if needed is None else needed)
        return _rows_of(videos, encoded, self.motion.features.shape[-1])

    def pin_motion(self, params: Params) -> Params:
        """The parameters, naming the same weights of motion from any folder and on any day."""
        if not self.motion or params.motion.encoder == "none":
            return params
        pinned = FeatureSource(params.motion.as_features(), params.compute).pinned().model
        return params.model_copy(update={"motion": params.motion.model_copy(update={"model": pinned})})

    def save(self, folder: Path) -> None:
        self.support.save(folder, group=self.groups)
        if self.motion:
            self.motion.save(folder / "motion")

    @classmethod
    def load(cls, folder: Path) -> "Memory":
        clips, columns = Clips.load(folder / "support")
        motion = Clips.load(folder / "motion")[0] if (folder / "motion.h5").exists() else None
        return cls(SupportSet.from_columns(clips, columns), columns.get("group", [None] * len(clips)), motion)

    @classmethod
    def saved_in(cls, folder: Path, texts: ClassTexts, params: Params) -> "Memory":
        """That of a saved model of any method that holds class texts."""
        if not (folder / "support.h5").exists():
            return cls.empty(texts, params.features.frames)
        memory, frames = cls.load(folder), read_manifest(folder)[0].motion.frames
        if memory.motion and frames != params.motion.frames:
            raise UsageError(
                f"{folder} was made with motion from {frames} frames, and cannot be used with others."
            )
        return memory


def _rows_of(videos: Sequence[Video], motion: Clips, dim: int) -> Tensor:
    rows = {identity: row for row, identity in enumerate(motion.identities)}
    features = np.full((len(videos), dim), np.nan, np.float16)
    for place, video in enumerate(videos):
        if video.identity in rows:
            features[place] = motion.features[rows[video.identity], 0]
    return torch.from_numpy(features)


def lesson_texts(lesson: Lesson, workspace: Workspace) -> ClassTexts:
    """A saved model's classes keep their vectors, which may have come from descriptions."""
    if lesson.earlier is None:
        texts = workspace.texts(lesson.classes)
    else:
        texts = load_texts(lesson.earlier, workspace.params)
        if new := lesson.classes[len(texts.classes) :]:
            texts += workspace.texts(new)
    taught = [label for example in lesson.examples for label in example.labels]
    texts.check_distinct({*taught, *saved_classes(lesson.earlier)})
    return texts
