"""The method `auto`: it joins the learner to videos, and saves what was learned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from vidlens.features.clips import Clips
from vidlens.methods.auto.collection import Anchors, Seen
from vidlens.methods.auto.learner import SURE, HeldOut, Learner, fit_learner
from vidlens.methods.auto.memory import Memory, lesson_texts
from vidlens.methods.auto.recall import Threshold
from vidlens.methods.auto.scenes import find_scenes
from vidlens.methods.auto.summary import learning_table, recall_table, suspects_table
from vidlens.methods.evidence import Table
from vidlens.methods.protocol import Answer, Lesson, Step
from vidlens.methods.records import read_record, write_record
from vidlens.methods.support import EXAMPLE
from vidlens.methods.teaching import review_evidence
from vidlens.methods.workspace import Workspace
from vidlens.methods.zero_shot import TAGGER, decide, load_texts, match_of, none_logit, save_texts
from vidlens.params import Params
from vidlens.prompts.texts import ClassTexts
from vidlens.video.source import Video

FILE = "learned.h5"


@dataclass(frozen=True)
class Learned:
    learner: Learner
    held_out: HeldOut
    scenes: Tensor  # (examples,)
    within_scenes: Tensor  # () bool: most classes show one scene, so single clips were held out
    settled: Tensor  # (clips in memory,) bool: a copy of this clip gets its label


def _seen(clips: Clips, texts: ClassTexts) -> Seen:
    return Seen(clips.identities, clips.logits(texts.scoring), clips.pooled())


def _learn(memory: Memory, texts: ClassTexts, workspace: Workspace | None) -> tuple[Memory, Learned]:
    """Motion is encoded in the workspace, if there is one."""
    given, examples = memory.support.given, memory.examples
    seen, unlabelled = _seen(examples.clips, texts), _seen(memory.support.where(~given).clips, texts)
    groups = memory.example_groups
    scenes = find_scenes(seen.looks, examples.labels.numpy(), groups)

    def motion() -> Tensor | None:
        nonlocal memory
        if workspace is None or workspace.params.motion.encoder == "none":
            return None
        memory = memory.with_motion(workspace)
        return memory.motion_of(examples.clips.videos)

    learner, held_out = fit_learner(seen, examples.labels, scenes, unlabelled, motion, memory.has_windows)
    groups_or_clips = [group or name for group, name in zip(groups, seen.identities, strict=True)]
    clip_by_clip = np.unique(groups_or_clips, return_inverse=True)[1]
    within_scenes = held_out.measured.float().mean() < 0.5 and len(set(clip_by_clip)) > len(set(scenes))
    if within_scenes:  # a flattering check is better than none, but it must not set the weights
        features = motion() if learner.by_motion else None
        held_out = fit_learner(
            seen, examples.labels, clip_by_clip, unlabelled, lambda: features, memory.has_windows
        )[1]
    labels = torch.cat([examples.labels, learner.logits(unlabelled).argmax(1)])
    memory = replace(memory, support=replace(memory.support, labels=labels))
    return memory, Learned(
        learner, held_out, torch.from_numpy(scenes), torch.tensor(bool(within_scenes)), given
    )


def build_support(lesson: Lesson, workspace: Workspace) -> None:
    texts = lesson_texts(lesson, workspace)
    earlier = Memory.saved_in(lesson.earlier, texts, workspace.params) if lesson.earlier else None
    memory, learned = _learn(Memory.gather(lesson, workspace, texts, earlier), texts, workspace)
    texts.save(workspace.output("support"))
    memory.save(workspace.output("support"))
    write_record(workspace.output("support") / FILE, "learned", learned)


@dataclass(frozen=True)
class AutoModel:
    params: Params
    texts: ClassTexts
    memory: Memory
    learned: Learned
    steps: ClassVar[Mapping[str, Step]] = {"support": build_support}
    tagger: ClassVar[str] = TAGGER

    def __post_init__(self) -> None:
        self.memory.support.clips.origin.check_same(self.texts.origin, "The support set")
        _ = self.threshold  # a target that cannot be met is refused before any video is scored

    @classmethod
    def fit(cls, lesson: Lesson, workspace: Workspace) -> "AutoModel":
        folder = workspace.output("support")
        return cls(
            workspace.params,
            ClassTexts.load(folder),
            Memory.load(folder),
            read_record(folder / FILE, "learned", Learned),
        )

    @property
    def sees_motion(self) -> bool:
        return self.learned.learner.by_motion is not None

    @cached_property
    def threshold(self) -> Threshold | None:
        return Threshold.find(
            self.params.auto, self.texts.classes, self.memory.examples.labels.numpy(), self.learned.held_out
        )

    @cached_property
    def _familiar(self) -> Anchors:
        """Near its examples, a class matches whatever its name says. Elsewhere they change no match."""
        clips = self.memory.examples.clips
        return Anchors.fit(
            _seen(clips, self.texts), self.memory.examples.labels, none_logit(clips, self.texts)[:, 0]
        )

    def _matching(self, clips: Clips, seen: Seen) -> Tensor:
        return torch.cat([self._familiar.raised(seen).text, none_logit(clips, self.texts)], 1)

    def second_logits(self, clips: Clips) -> Tensor:
        """The best class keeps its lead over "none of these", and the others their distance from the best."""
        seen = _seen(clips, self.texts)
        matching, logits = self._matching(clips, seen), self.learned.learner.logits(seen)
        shift = matching[:, :-1].amax(1, keepdim=True) - logits.amax(1, keepdim=True)
        return torch.cat([logits + shift, matching[:, -1:]], 1)

    def predict(self, videos: Sequence[Video], workspace: Workspace, explain: bool = False) -> Answer:
        clips, originals = workspace.clips(videos, self.texts), {video.name: video for video in videos}
        seen = _seen(clips, self.texts)
        labels = self._settled_labels(clips)

        moving: dict[Video, Tensor] = {}  # the order of a review tells clips apart by motion too

        def motion(rows: Sequence[int]) -> Tensor:
            wanted = [originals[clips.videos[row].name] for row in rows]
            unsettled = [video for row, video in zip(rows, wanted, strict=True) if row not in labels]
            vectors = self.memory.motion_for(wanted, workspace, unsettled)
            if explain and (taught := self.memory.motion):
                moving.update(zip(taught.videos, torch.from_numpy(taught.features[:, 0]), strict=True))
                moving.update(zip(wanted, vectors, strict=True))
            return vectors

        logits = self.learned.learner.logits(seen, motion if self.params.motion.encoder != "none" else None)
        for row, label in labels.items():
            if logits[row].argmax() != label:
                logits[row, label] = logits[row].logsumexp(0) + np.log(SURE / (1 - SURE))
        match = match_of(self._matching(clips, seen))
        rows = [row for row, name in enumerate(clips.names) if name not in workspace.skipped]
        scores = decide(clips.take(rows), self.texts, logits[rows], match[rows], self.params)
        scores = self.threshold.applied(scores) if self.threshold else scores
        if not explain:
            return Answer(scores)
        review = review_evidence(scores, clips.take(rows), self.memory.examples, moving)
        return Answer(scores, evidence=[*self.summary(), review])

    def _settled_labels(self, clips: Clips) -> dict[int, int]:
        """By row, for the copies of clips that have exactly one settled label."""
        support, settled = self.memory.support, dict[str, set[int]]()
        for row in self.learned.settled.nonzero()[:, 0].tolist():
            identity = support.clips.identities[row].removeprefix(EXAMPLE)
            settled.setdefault(identity, set()).add(int(support.labels[row]))
        return {
            row: min(settled[name])
            for row, name in enumerate(clips.identities)
            if len(settled.get(name, ())) == 1
        }

    def summary(self) -> list[Table]:
        if not self.memory.examples:
            return []
        classes = self.texts.classes
        labels = self.memory.examples.labels.numpy()
        held_out = self.learned.held_out
        by_names = self.memory.examples.clips.logits(self.texts.scoring).argmax(1).numpy()
        tables = [
            learning_table(
                classes,
                labels,
                by_names,
                self.learned.scenes.numpy(),
                held_out,
                self.learned.learner,
                bool(self.learned.within_scenes),
            )
        ]
        if self.threshold:
            tables.append(recall_table(classes, labels, held_out, self.threshold, self.params.auto.recall))
        if held_out.suspect.any():
            tables.append(suspects_table(classes, labels, self.memory.examples.clips.names, held_out))
        return tables

    def save(self, folder: Path) -> None:
        params = self.memory.pin_motion(self.params)
        self.memory.save(folder)
        write_record(folder / FILE, "learned", self.learned)
        threshold = self.threshold and self.threshold.probability
        save_texts(folder, self.texts, params, ["motion", "support", "auto"], threshold=threshold)

    @classmethod
    def load(cls, folder: Path, params: Params) -> "AutoModel":
        """Also from another method's folder, or the vote rule's. Then all its clips keep their labels."""
        texts = load_texts(folder, params)
        memory = Memory.saved_in(folder, texts, params)
        if (folder / FILE).exists():
            return cls(params, texts, memory, read_record(folder / FILE, "learned", Learned))
        learned = replace(
            _learn(memory, texts, None)[1], settled=torch.ones(len(memory.support), dtype=torch.bool)
        )
        return cls(params, texts, memory, learned)
