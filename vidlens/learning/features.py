"""What a learner is given of some clips."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import torch
from torch import Tensor

LOOKS = "looks"


class Block(NamedTuple):
    """One vector for each clip, which is read only when it is needed."""

    read: Callable[[Tensor], Tensor]  # row numbers -> (rows, dim), with NaN where it cannot be had
    by_channel: bool = False  # its channels have units of their own, so each is scaled by itself
    is_dear: bool = False  # it is read only for the clips of which the blocks before it leave a doubt


@dataclass(frozen=True)
class Features:
    identities: list[str]  # equal for copies of one clip
    text: Tensor  # (clips, classes) logits from the class texts
    looks: Tensor  # (clips, dim), unit length
    others: Mapping[str, Block] = field(default_factory=dict)
    # For tags: row numbers -> `text` and `looks` of each part of those clips, (rows, parts, ...)
    parts: Callable[[Tensor], tuple[Tensor, Tensor]] | None = None

    def __len__(self) -> int:
        return len(self.text)

    @property
    def blocks(self) -> dict[str, Block]:
        return {LOOKS: Block(self.looks.__getitem__), **self.others}

    def read(self, name: str) -> Tensor:
        """(clips, dim) of one block."""
        return self.looks if name == LOOKS else self.others[name].read(torch.arange(len(self)))

    def take(self, rows: Tensor) -> "Features":
        def taken(block: Block) -> Block:
            return block._replace(read=lambda some: block.read(rows[some]))

        others = {name: taken(block) for name, block in self.others.items()}
        identities = [self.identities[row] for row in rows.tolist()]
        return Features(identities, self.text[rows], self.looks[rows], others)

    def among(self, classes: Tensor) -> "Features":
        return replace(self, text=self.text[:, classes])
