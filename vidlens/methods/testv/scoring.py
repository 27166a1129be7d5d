"""Scoring clips against a support set, in batches, on a device."""

import math

import torch
from torch import Tensor

from vidlens.compute.device import pick_device
from vidlens.features.clips import Clips
from vidlens.methods.support import SupportSet
from vidlens.methods.testv.erosion import Eroder
from vidlens.methods.testv.tipx import TipX
from vidlens.params import Params
from vidlens.store.cache import seed_from


def batch_size(device: torch.device, numbers_per_video: int) -> int:
    """On a CPU, a batch that stays in the cache is the fastest."""
    return max(1, (1 << 21 if device.type == "cpu" else 1 << 26) // numbers_per_video)


def screen(logits: Tensor, support: SupportSet, odds: float) -> Tensor:
    """(clips,) the clips that show another class, by their `logits` from the texts and the other clips.

    Tuning cannot find these: it lowers every clip of a class that is not leading, sound or not. Where half a
    class's clips look wrong, it is rather its text that is, and none is taken out.
    """
    labels = support.labels
    looks_wrong = logits.amax(1) - logits[range(len(labels)), labels] > math.log(odds)
    return looks_wrong & (2 * labels.bincount(looks_wrong.float()) < labels.bincount())[labels]


class SupportScorer:
    """A support set that is not empty, ready to score on a device."""

    def __init__(self, support: SupportSet, texts: Tensor, params: Params) -> None:
        self.support, self.params = support, params
        self.device = pick_device(params.compute.device)
        self.numbers = {identity: number for number, identity in enumerate(support.clips.identities)}
        self.identities = self._numbered(support.clips)
        frames = torch.from_numpy(support.clips.features).to(self.device, torch.float32)
        rule = TipX(support.labels.to(self.device), params.testv)
        self.eroder = Eroder(frames, texts.to(self.device), rule, params.testv)
        self.screened = torch.zeros(len(support), dtype=torch.bool, device=self.device)
        if params.testv.screen and params.testv.weights in ("both", "video"):
            self.screened = screen(self.logits(support.clips), support, params.testv.screen).to(self.device)

    def _numbered(self, clips: Clips) -> Tensor:
        return torch.tensor([self.numbers.get(name, -1) for name in clips.identities], device=self.device)

    def _left_out(self, numbers: Tensor) -> Tensor:
        """(videos, clips): the video itself, its copies, and the screened clips."""
        return (numbers[:, None] == self.identities) | self.screened

    def logits(self, clips: Clips) -> Tensor:
        """(clips, classes), before erosion. No clip supports itself or a copy of itself."""
        size = batch_size(self.device, len(self.support) + len(self.eroder.texts))
        batches = zip(
            clips.pooled().to(self.device).split(size), self._numbered(clips).split(size), strict=True
        )
        return torch.cat(
            [
                self.eroder.unweighted(f[None], self._left_out(numbers)[None])[0].cpu()
                for f, numbers in batches
            ]
        )

    def erode(self, clips: Clips, views: Tensor) -> list[Tensor]:
        """The fields of `Eroded`, on the CPU."""
        size = batch_size(self.device, len(self.support) * views.shape[1])
        seeds = torch.tensor([seed_from(identity) for identity in clips.identities])
        batches = zip(views.split(size), self._numbered(clips).split(size), seeds.split(size), strict=True)
        parts = [
            self.eroder.erode(some.to(self.device).float(), self._left_out(numbers), seed.tolist())
            for some, numbers, seed in batches
        ]
        logits, video_weight, frame_weight = (torch.cat(field) for field in zip(*parts, strict=True))
        return [logits.cpu(), video_weight.masked_fill(self.screened, 0).cpu(), frame_weight.cpu()]
