"""Made-up features with the geometry of real ones: a common direction, classes, clips, then frames."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize


@dataclass(frozen=True)
class World:
    centres: Tensor  # (classes, dim)
    texts: Tensor
    generator: torch.Generator

    @classmethod
    def make(cls, classes: int, dim: int, seed: int = 0) -> "World":
        generator = torch.Generator().manual_seed(seed)
        directions = torch.linalg.qr(torch.randn(dim, classes + 2, generator=generator)).Q.T
        images, words, distinct = directions[0], directions[1], directions[2:]
        return cls(
            normalize(1.5 * images + distinct, dim=-1), normalize(words + 0.15 * distinct, dim=-1), generator
        )

    def _noise(self, *shape: int) -> Tensor:
        return normalize(torch.randn(*shape, self.texts.shape[1], generator=self.generator), dim=-1)

    def clips(self, labels: Tensor, time: int = 8, rivals: Tensor | None = None) -> Tensor:
        """(clips, time, dim). With `rivals`, each clip lies halfway between two classes: a close call."""
        centres = (
            self.centres[labels] if rivals is None else (self.centres[labels] + self.centres[rivals]) / 2
        )
        return (centres + 0.3 * self._noise(len(labels)))[:, None] + 0.2 * self._noise(len(labels), time)

    def views(self, clips: Tensor, count: int) -> Tensor:
        """(clips, views, time, dim), the clean one first."""
        return torch.cat([clips[:, None], clips[:, None] + 0.2 * self._noise(len(clips), count - 1, 1)], 1)
