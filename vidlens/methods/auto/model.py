"""The method `auto`: it joins the learner to videos, and saves what was learned."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import ClassVar

import torch
from torch import Tensor

from vidlens.errors import UsageError
from vidlens.features.blocks import BLOCKS, chosen_blocks, pin_blocks
from vidlens.features.clips import Clips
from vidlens.learning.collection import Anchors
from vidlens.learning.features import LOOKS, Block, Features
from vidlens.learning.learner import Learner
from vidlens.learning.tags import Tagger
from vidlens.methods.auto.learned import learner_file, read_learner, write_learner
from vidlens.methods.auto.memory import Memory, training_texts
from vidlens.methods.auto.recall import Threshold
from vidlens.methods.auto.summary import label_tables, tag_tables
from vidlens.methods.evidence import Table
from vidlens.methods.protocol import Answer, Step, TrainingSet
from vidlens.methods.saved import Facts, Saved
from vidlens.methods.support import EXAMPLE
from vidlens.methods.tags import decide_tags, parts_of, tag_logits, tag_numbers
from vidlens.methods.teaching import review_evidence
from vidlens.methods.workspace import Workspace
from vidlens.methods.zero_shot import decide, load_texts, none_logit, save_texts
from vidlens.params import Params
from vidlens.prompts.texts import ClassTexts
from vidlens.video.source import Video

Read = Callable[[str, Tensor], Tensor]  # a block's name and row numbers -> (rows, dim)


def _block_names(params: Params) -> list[str]:
    return [name for name in chosen_blocks(params.auto.blocks, params, unless=["rhythm"]) if name != LOOKS]


def _features(clips: Clips, texts: ClassTexts, tags: bool, blocks: Sequence[str], read: Read) -> Features:
    text = tag_logits(clips, texts) if tags else clips.logits(texts.scoring)
    others = {one: Block(partial(read, one), BLOCKS[one].by_channel, BLOCKS[one].is_dear) for one in blocks}
    return Features(clips.identities, text, clips.pooled(), others, partial(parts_of, clips, texts))


def _learn(
    memory: Memory, texts: ClassTexts, params: Params, multi_label: bool, workspace: Workspace | None = None
) -> Learner | Tagger:
    """Without a workspace, only the blocks that the memory holds are learned from."""
    clips, labels = memory.examples.clips, memory.examples.labels
    groups = [*map(memory.examples.groups.get, clips.identities)]
    vectors, blocks = cache(partial(memory.of_examples, workspace=workspace)), _block_names(params)
    examples = _features(clips, texts, multi_label, blocks, lambda name, rows: vectors(name)[rows])
    rare = any(video.span for video in clips.videos)
    if multi_label:
        return Tagger.fit(examples, labels, groups, tag_numbers(texts), rare)
    return Learner.fit(examples, labels, groups, memory.collection(texts), rare)


def build_support(training: TrainingSet, workspace: Workspace) -> None:
    texts, folder = training_texts(training, workspace), workspace.output("support")
    memory = Memory.gather(training, workspace, texts)
    learner = _learn(memory, texts, workspace.params, training.multi_label, workspace)
    if isinstance(learner, Learner):
        memory.support.labels[~memory.support.given] = learner.logits(memory.collection(texts)).argmax(1)
    texts.save(folder)
    memory.save(folder)
    write_learner(folder, learner)


@dataclass(frozen=True)
class AutoModel:
    params: Params
    texts: ClassTexts
    memory: Memory
    learner: Learner | Tagger
    steps: ClassVar[Mapping[str, Step]] = {"support": build_support}

    def __post_init__(self) -> None:
        self.memory.support.clips.origin.check_same(self.texts.origin, "The support set")
        if unknown := [name for name in self.learner.blocks if name not in BLOCKS]:
            raise UsageError(f'The model reads the feature block "{unknown[0]}", which this vidlens lacks.')
        _ = self.threshold  # a target that cannot be met is refused before any video is scored

    @classmethod
    def fit(cls, training: TrainingSet, workspace: Workspace) -> "AutoModel":
        folder = workspace.output("support")
        learner = read_learner(folder, training.multi_label)
        return cls(workspace.params, ClassTexts.load(folder), Memory.load(folder), learner)

    @property
    def _blocks(self) -> list[str]:
        return [name for name in self.learner.blocks if name in _block_names(self.params)]

    @property
    def sees_motion(self) -> bool:
        return bool(self._blocks)

    @cached_property
    def threshold(self) -> Threshold | None:
        if self.params.auto.recall_class is None:
            return None
        if isinstance(self.learner, Tagger):
            raise UsageError("Tags take no target recall. Threshold a tag's column of the scores instead.")
        labels = self.memory.examples.labels.numpy()
        return Threshold.find(self.params.auto, self.texts.classes, labels, self.learner.validation)

    @cached_property
    def _familiar(self) -> Anchors:
        """Near its examples, a class matches whatever its name says. Elsewhere they change no match."""
        clips = self.memory.examples.clips
        examples = Features([], clips.logits(self.texts.scoring), clips.pooled())
        return Anchors.fit(examples, self.memory.examples.labels, none_logit(clips, self.texts))

    def predict(
        self, videos: Sequence[Video], workspace: Workspace, explain: bool = False, quick: bool = False
    ) -> Answer:
        clips, originals = workspace.clips(videos, self.texts), {video.name: video for video in videos}
        multi_label, vectors = isinstance(self.learner, Tagger), dict[str, Tensor]()
        blocks = [] if quick else self._blocks

        def read(name: str, rows: Tensor) -> Tensor:
            wanted = [originals[clips.videos[row].name] for row in rows.tolist()]
            values = self.memory.of_others(name, wanted, workspace)
            if explain and name == self._blocks[-1]:  # the order of a review tells clips apart by it too
                vectors.update(zip((video.identity for video in wanted), values, strict=True))
            return values

        features = _features(clips, self.texts, multi_label, blocks, read)
        logits = self.learner.logits(features, self._given(clips))
        rows = [row for row, name in enumerate(clips.names) if name not in workspace.skipped]
        clips, logits, text = clips.take(rows), logits[rows], features.text[rows]
        if multi_label:
            scores = decide_tags(clips, self.texts, logits, text)
        else:
            matching = self._familiar.raised(text, clips.pooled())
            scores = decide(clips, self.texts, logits, matching, self.params)
            scores = self.threshold.applied(scores) if self.threshold else scores
        if not explain:
            return Answer(scores, multi_label)
        if vectors:
            identities = (video.identity for video in self.memory.examples.clips.videos)
            vectors.update(zip(identities, self.memory.of_examples(self._blocks[-1]), strict=True))
        review = review_evidence(scores, clips, self.memory.examples, vectors, self.texts.classes)
        return Answer(scores, multi_label, [*self.summary(), review])

    def _given(self, clips: Clips) -> Tensor:
        """(clips, classes) the labels of those that are copies of examples."""
        examples, labels = self.memory.examples, defaultdict(list)
        for identity, label in zip(examples.clips.identities, examples.labels.tolist(), strict=True):
            labels[identity.removeprefix(EXAMPLE)].append(label)
        given = torch.zeros(len(clips), len(self.texts.classes), dtype=torch.bool)
        for row, identity in enumerate(clips.identities):
            if identity in labels:
                given[row, labels[identity]] = True
        return given

    def summary(self) -> list[Table]:
        if not (examples := self.memory.examples):
            return []
        if isinstance(self.learner, Tagger):
            return tag_tables(self.texts, examples, self.learner)
        return label_tables(self.texts, examples, self.learner, self.threshold)

    def save(self, folder: Path) -> Facts:
        self.memory.save(folder)
        write_learner(folder, self.learner)
        params = pin_blocks(self.params, [*self.memory.blocks])
        sections = [section for block in BLOCKS.values() if (section := block.section)]
        return save_texts(folder, self.texts, params, [*sections, "support", "auto"]) | {
            "multi_label": isinstance(self.learner, Tagger),
            "threshold": self.threshold and self.threshold.probability,
        }

    @classmethod
    def load(cls, saved: Saved, params: Params, multi_label: bool) -> "AutoModel":
        """A folder that lacks the learner, such as another method's, is learned from again."""
        texts = load_texts(saved, params)
        memory = Memory.saved_in(saved, texts, params)
        if learner_file(saved.folder, multi_label).exists():
            return cls(params, texts, memory, read_learner(saved.folder, multi_label))
        return cls(params, texts, memory, _learn(memory, texts, params, multi_label))
