"""Independent tags: each class is a question of its own, asked of every part of a video.

From its name, a tag's logit is how far its text fits better than generic texts do. With examples that have it
and examples that lack it, learner.py corrects that logit, as for two classes. A video has a tag if its best
part does.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from vidlens.errors import UsageError
from vidlens.features.clips import LOGIT_SCALE, Clips
from vidlens.methods.auto.collection import Anchors, Seen
from vidlens.methods.auto.learner import SURE, HeldOut, Learner, fit_learner
from vidlens.methods.auto.memory import Memory, lesson_texts
from vidlens.methods.auto.scenes import find_scenes
from vidlens.methods.auto.summary import tags_table
from vidlens.methods.background import BACKGROUND, is_background
from vidlens.methods.evidence import Table
from vidlens.methods.manifest import read_manifest
from vidlens.methods.protocol import Answer, Lesson, Step
from vidlens.methods.records import read_record, write_record
from vidlens.methods.support import EXAMPLE
from vidlens.methods.teaching import review_evidence
from vidlens.methods.workspace import Workspace
from vidlens.methods.zero_shot import MATCH_SCALE, load_texts, save_texts
from vidlens.params import Params
from vidlens.prompts.texts import ClassTexts
from vidlens.store.scores import Scores
from vidlens.video.source import Video

EVEN_TAG = 6.0  # logits above the generic texts at which a tag is as likely as not
NEGATIVES = 300  # the most examples without a tag that it learns from, unless more than that have it
CHUNK = 512  # clips whose parts are in memory at a time


@dataclass(frozen=True)
class Tag:
    """What examples with it and without it taught. Class 1 is "has it"."""

    learner: Learner
    held_out: HeldOut
    labels: Tensor  # (its examples,) 0 or 1
    by_name: Tensor  # (its examples,) the logit from the name alone


def part_looks(clips: Clips) -> Tensor:
    """(clips, parts, dim), unit length: the whole, then halves and quarters. A span is taken as a whole."""
    frames = torch.from_numpy(clips.features).float()
    time = frames.shape[1]
    lengths = sorted({max(1, time // share) for share in (1, 2, 4)}, reverse=True)
    runs = [frames.unfold(1, length, max(1, length // 2)).mean(-1) for length in lengths]
    parts = normalize(torch.cat(runs, 1), dim=-1)
    spans = torch.tensor([video.span is not None for video in clips.videos], dtype=torch.bool)
    parts[spans] = parts[spans, :1]
    return parts


def name_logits(looks: Tensor, texts: ClassTexts) -> Tensor:
    """(..., dim) -> (..., classes)."""
    return (LOGIT_SCALE * looks @ (texts.scoring - texts.background).T - EVEN_TAG) / MATCH_SCALE


def _question(name_logit: Tensor, looks: Tensor) -> Seen:
    return Seen([""] * len(looks), torch.stack([torch.zeros_like(name_logit), name_logit], 1), looks)


def _chunks(clips: Clips) -> list[Clips]:
    return [clips.take(range(len(clips))[first:][:CHUNK]) for first in range(0, len(clips), CHUNK)]


def _best_name_logits(clips: Clips, texts: ClassTexts) -> Tensor:
    parts = [name_logits(part_looks(chunk), texts).amax(1) for chunk in _chunks(clips)]
    return torch.cat([torch.zeros(0, len(texts.classes)), *parts])


def _learn(memory: Memory, texts: ClassTexts, workspace: Workspace | None) -> tuple[Memory, dict[int, Tag]]:
    """By class number. Motion is encoded in the workspace, if there is one."""
    examples = memory.examples
    if not examples:
        return memory, {}
    _, rows, clip_of = np.unique(examples.clips.identities, return_index=True, return_inverse=True)
    clips, groups = examples.clips.take(rows.tolist()), memory.example_groups
    has = torch.zeros(len(clips), len(texts.classes), dtype=torch.bool)
    has[torch.from_numpy(clip_of), examples.labels] = True
    tag_sets = np.unique(has.numpy(), axis=0, return_inverse=True)[1]
    scenes = find_scenes(clips.pooled(), tag_sets, [groups[row] for row in rows])
    names, motions = _best_name_logits(clips, texts), list[Tensor | None]()

    def motion(used: Tensor) -> Tensor | None:
        nonlocal memory
        if not motions:
            memory = memory.with_motion(workspace) if workspace else memory
            motions.append(memory.motion_of(clips.videos))
        return None if motions[0] is None else motions[0][used]

    tags, shuffled = {}, torch.randperm(len(clips), generator=torch.Generator().manual_seed(0))
    for number, name in enumerate(texts.classes):
        having, lacking = shuffled[has[shuffled, number]], shuffled[~has[shuffled, number]]
        if len(having) and len(lacking) and not is_background(name):
            used = torch.cat([having, lacking[: max(NEGATIVES, len(having))]])
            seen, labels = _question(names[used, number], clips.pooled()[used]), has[used, number].long()
            nobody = _question(seen.text[:0, 1], seen.looks[:0])
            fitted = fit_learner(
                seen, labels, scenes[used.numpy()], nobody, partial(motion, used), memory.has_windows
            )
            tags[number] = Tag(*fitted, labels, names[used, number])
    return memory, tags


@dataclass(frozen=True)
class TagModel:
    params: Params
    texts: ClassTexts  # they may include the background, which is no tag
    memory: Memory
    tags: dict[int, Tag]  # by class number
    steps: ClassVar[Mapping[str, Step]] = {}

    def __post_init__(self) -> None:
        if self.params.auto.recall_class:
            raise UsageError("Tags take no target recall. Threshold a tag's column of the scores instead.")
        if not self._numbers:
            raise UsageError(f'"{BACKGROUND}" stands for no tag. Name at least one other class.')

    @classmethod
    def fit(cls, lesson: Lesson, workspace: Workspace) -> "TagModel":
        texts = lesson_texts(lesson, workspace)
        earlier = Memory.saved_in(lesson.earlier, texts, workspace.params) if lesson.earlier else None
        memory = Memory.gather(replace(lesson, unlabelled=()), workspace, texts, earlier)
        return cls(workspace.params, texts, *_learn(memory, texts, workspace))

    @cached_property
    def _numbers(self) -> list[int]:
        return [number for number, name in enumerate(self.texts.classes) if not is_background(name)]

    @property
    def sees_motion(self) -> bool:
        return any(tag.learner.by_motion for tag in self.tags.values())

    @cached_property
    def _familiar(self) -> Anchors:
        """For a tag that every example has: near them, it is given what its name lacks."""
        examples = self.memory.examples
        seen = Seen([], _best_name_logits(examples.clips, self.texts), examples.clips.pooled())
        return Anchors.fit(seen, examples.labels, torch.zeros(len(examples)))

    def predict(self, videos: Sequence[Video], workspace: Workspace, explain: bool = False) -> Answer:
        clips, originals = workspace.clips(videos, self.texts), {video.name: video for video in videos}
        parts = [
            self._logits(chunk, [originals[name] for name in chunk.names], workspace)
            for chunk in _chunks(clips)
        ]
        rows = [row for row, name in enumerate(clips.names) if name not in workspace.skipped]
        logits = torch.cat([torch.zeros(0, len(self.texts.classes)), *parts])
        learned = logits[rows][:, self._numbers].sigmoid().numpy()
        named = _best_name_logits(clips, self.texts)[rows][:, self._numbers].sigmoid().numpy()
        clips, classes = clips.take(rows), [self.texts.classes[number] for number in self._numbers]
        scores = Scores(clips.names, classes, learned, named, learned >= 0.5, named >= 0.5)
        if not explain:
            return Answer(scores, multi_label=True)
        review = review_evidence(scores, clips, self.memory.examples, classes=self.texts.classes)
        return Answer(scores, multi_label=True, evidence=[*self.summary(), review])

    def _logits(self, clips: Clips, originals: Sequence[Video], workspace: Workspace) -> Tensor:
        """(clips, classes). Looks choose each tag's best part. Motion is that of the whole clip."""
        parts = part_looks(clips)
        names = name_logits(parts, self.texts)
        near = self._familiar.raised(Seen([], names.flatten(0, 1), parts.flatten(0, 1)))
        logits, everyone = near.text.view(names.shape).amax(1), torch.arange(len(clips))

        def motion(rows: Sequence[int]) -> Tensor:
            return self.memory.motion_for([originals[row] for row in rows], workspace)

        for number, tag in self.tags.items():
            by_looks = tag.learner.logits(_question(names[..., number].flatten(), parts.flatten(0, 1)))
            best = by_looks[:, 1].view(len(clips), -1).argmax(1)
            seen = _question(names[everyone, best, number], parts[everyone, best])
            answer = tag.learner.logits(seen, motion if self.params.motion.encoder != "none" else None)
            logits[:, number] = answer[:, 1] - answer[:, 0]
        for row, identity in enumerate(clips.identities):  # a copy of an example has exactly its tags
            if taught := self._taught.get(identity):
                signs = torch.full_like(logits[row], -1).index_fill_(0, torch.tensor(taught), 1)
                settled = signs * (signs * logits[row]).clamp_min(math.log(SURE / (1 - SURE)))
                known = sorted({*taught, *self.tags})
                logits[row, known] = settled[known]
        return logits

    @cached_property
    def _taught(self) -> dict[str, list[int]]:
        examples, taught = self.memory.examples, defaultdict(list)
        for identity, label in zip(examples.clips.identities, examples.labels.tolist(), strict=True):
            taught[identity.removeprefix(EXAMPLE)].append(label)
        return dict(taught)

    def summary(self) -> list[Table]:
        verdicts = {
            self.texts.classes[number]: (tag.labels, tag.by_name, tag.held_out)
            for number, tag in self.tags.items()
        }
        return [tags_table(verdicts)] if verdicts else []

    def save(self, folder: Path) -> None:
        self.memory.save(folder)
        for number, tag in self.tags.items():
            write_record(folder / f"tag-{number}.h5", "learned", tag)
        params = self.memory.pin_motion(self.params)
        save_texts(folder, self.texts, params, ["motion", "support"], multi_label=True, tags=list(self.tags))

    @classmethod
    def load(cls, folder: Path, params: Params) -> "TagModel":
        """Also from the folder of a model that gives one label. Then its examples teach the tags."""
        texts, facts = load_texts(folder, params), read_manifest(folder)[1]
        memory = Memory.saved_in(folder, texts, params)
        if "tags" not in facts:
            return cls(params, texts, *_learn(memory, texts, None))
        tags = {number: read_record(folder / f"tag-{number}.h5", "learned", Tag) for number in facts["tags"]}
        return cls(params, texts, memory, tags)
