"""A support set: clips that stand for the classes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from vidlens.datasets.examples import given_groups
from vidlens.errors import UsageError
from vidlens.features.clips import Clips
from vidlens.methods.protocol import TrainingSet
from vidlens.methods.workspace import Workspace
from vidlens.prompts.texts import ClassTexts

EXAMPLE = "example "  # before an identity, it keeps a clip from counting as the video that it is a copy of


@dataclass(frozen=True)
class SupportSet:
    clips: Clips
    labels: Tensor  # (clips,) class numbers
    given: Tensor  # (clips,) bool: the label came with the clip; otherwise it was inferred
    groups: Mapping[str, str | None] = field(default_factory=dict)  # by identity, where the user gave one

    def __len__(self) -> int:
        return len(self.clips)

    def __add__(self, other: "SupportSet") -> "SupportSet":
        return SupportSet(
            Clips.join([self.clips, other.clips]),
            torch.cat([self.labels, other.labels]),
            torch.cat([self.given, other.given]),
            {**self.groups, **other.groups},
        )

    def where(self, mask: Tensor) -> "SupportSet":
        clips = self.clips.take(mask.nonzero()[:, 0].tolist())
        return SupportSet(clips, self.labels[mask], self.given[mask], self.groups)

    @classmethod
    def labelled(cls, clips: Clips, labels: Sequence[str], classes: Sequence[str]) -> "SupportSet":
        """The clips whose label is one of the classes."""
        numbers = {name: number for number, name in enumerate(classes)}
        numbered = torch.tensor([numbers.get(label, -1) for label in labels], dtype=torch.long)
        return cls(clips, numbered, torch.ones(len(clips), dtype=torch.bool)).where(numbered >= 0)

    def save(self, folder: Path) -> None:
        columns: dict[str, Any] = {"label": self.labels.tolist(), "given": self.given.tolist()}
        self.clips.save(folder / "support", **columns, group=[*map(self.groups.get, self.clips.identities)])

    @classmethod
    def load(cls, folder: Path) -> "SupportSet":
        clips, columns = Clips.load(folder / "support")
        labels, given = torch.tensor(columns["label"]).long(), torch.tensor(columns["given"]).bool()
        return cls(clips, labels, given, dict(zip(clips.identities, columns.get("group", ()), strict=False)))


def encode_examples(training: TrainingSet, workspace: Workspace, texts: ClassTexts) -> SupportSet:
    """A row for each label of each example. They are enhanced like the videos, but keep their own files."""
    examples = {example.video.name: example for example in training.examples}
    clips = workspace.clips([example.video for example in examples.values()], texts)
    if examples and not clips:
        name = next(iter(examples))
        raise UsageError(f"There is no readable example. {name}: {workspace.skipped[name]}.")
    clips = replace(clips, videos=[examples[name].video for name in clips.names])
    if not training.tested:  # then a video that the user labelled may take that label from its copy
        clips = replace(clips, identities=[EXAMPLE + identity for identity in clips.identities])
    pairs = [(row, label) for row, name in enumerate(clips.names) for label in examples[name].labels]
    rows, labels = [row for row, _ in pairs], [label for _, label in pairs]
    groups = dict(zip(clips.identities, map(given_groups(training.examples).get, clips.names), strict=True))
    return replace(SupportSet.labelled(clips.take(rows), labels, texts.classes), groups=groups)


def even_sample(clips: Clips, taken: Collection[str], most: int) -> Clips:
    """Distinct clips that are not `taken`, by their hashes: even, and blind to names and order."""
    rows = {identity: row for row, identity in reversed(list(enumerate(clips.identities)))}
    return clips.take([rows[identity] for identity in sorted(rows.keys() - set(taken))[:most]])
