"""Batches for a network, read from disk as they are needed."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from vidlens.compute.device import DTYPES, pick_device
from vidlens.compute.pool import cores
from vidlens.compute.skips import KeptByName
from vidlens.errors import VidlensError
from vidlens.features.enhance import enhance_videos
from vidlens.methods.pca.activations import FrozenPass
from vidlens.methods.pca.description import MOTION_SIZE, Part, measures_motion, parts_of
from vidlens.methods.pca.head import Head
from vidlens.methods.pca.knowledge import Knowledge
from vidlens.methods.pca.network import Batch, Network
from vidlens.methods.workspace import Workspace
from vidlens.models.backbones import load_backbone
from vidlens.params import Params
from vidlens.params.compute import ComputeParams
from vidlens.params.pca import AdapterParams, PcaParams
from vidlens.video.decode import Square
from vidlens.video.source import Video

Item = tuple[str, int]  # video name, view


@dataclass(frozen=True)
class Loader:
    """All that a network reads. It holds no label, and is small enough to send to another process."""

    params: PcaParams
    frozen: FrozenPass
    videos: Mapping[str, Video]
    compute: ComputeParams
    visual: Knowledge | None = None
    text: Knowledge | None = None

    @classmethod
    def plain(cls, params: Params, videos: Mapping[str, Video]) -> "Loader":
        """For the backbone without knowledge."""
        frozen = FrozenPass.of(params)
        pca = params.pca.model_copy(update={"backbone": frozen.backbone})
        return cls(pca, frozen, videos, params.compute).without_adapters()

    def informed(self, adapter: AdapterParams, visual: Path, text: Path) -> "Loader":
        """For the adapted network, over the clips that have all the knowledge it uses, from those folders."""
        seen = Knowledge.open(visual) if adapter.uses("visual") else None
        told = Knowledge.open(text) if adapter.uses("text") else None
        known = [knowledge.rows for knowledge in (seen, told) if knowledge]
        videos = {name: video for name, video in self.videos.items() if all(name in rows for rows in known)}
        params = self.params.model_copy(update={"adapter": adapter})
        return replace(self, params=params, videos=videos, visual=seen, text=told)

    def without_adapters(self) -> "Loader":
        plain = self.params.model_copy(update={"adapter": AdapterParams(knowledge="none", blocks=0)})
        return replace(self, params=plain, visual=None, text=None)

    @property
    def cached(self) -> bool:
        return self.params.backbone.mode == "cached"

    @property
    def views(self) -> range:
        """Those that the frozen pass makes of a training clip."""
        training = self.params.training
        return range(1 + training.views if self.cached and training.augment else 1)

    def key(self, names: Iterable[str]) -> object:
        """All that decides the batches of these clips."""
        known = [knowledge for knowledge in (self.visual, self.text) if knowledge]
        return [
            [self.frozen.key(self._view(name, 1)), *(one.identities[one.rows[name]] for one in known)]
            for name in names
        ]

    def features(self, names: Iterable[str], views: range) -> KeptByName[Tensor]:
        """The head's (views, width) from the frozen backbone, for each readable clip. Fills the cache."""
        passed = self.frozen.run([self.videos[name] for name in names], views, self.compute)
        features = {
            name: torch.tensor(np.stack([item["features"] for item in items])) for name, items in passed
        }
        if features and (cues := self._cues(list(features))) is not None:
            features = {
                name: torch.cat([described, cue.expand(len(views), -1)], 1)
                for (name, described), cue in zip(features.items(), cues, strict=True)
            }
        return KeptByName(features, passed.skipped)

    def parts(self, width: int) -> list[Part]:
        """Of `features`."""
        cues = self.visual.cues if self.visual else []
        return parts_of(self.frozen.backbone, width - sum(part.width for part in cues)) + cues

    def _view(self, name: str, view: int) -> Video:
        return self.videos[name].augmented(self.frozen.augment, view)

    def _cues(self, names: Sequence[str]) -> Tensor | None:
        if self.visual and self.visual.cues:
            return torch.from_numpy(self.visual.read("cues", names))
        return None

    def network(self, head: Head, device: torch.device) -> Network:
        backbone = load_backbone(self.frozen.backbone, self.frozen.frames)
        frame_width = self.visual.widths.get("frames", 0) if self.visual else 0
        text_width = self.text.widths["tokens"] if self.text else 0
        return Network(backbone, head, self.params, frame_width, text_width).to(device)

    def restore(self, weights: dict[str, Tensor], source: str) -> Network:
        network = self.network(Head.restore(weights), pick_device(self.compute.device))
        network.load_trained(weights, source)
        return network

    def autocast(self, device: torch.device) -> torch.autocast:
        dtype = DTYPES[self.frozen.backbone.precision]
        return torch.autocast(device.type, dtype, enabled=dtype != torch.float32)

    def batches(self, network: Network, groups: Iterable[Sequence[Item]]) -> Iterator[Batch]:
        """A batch for each group, on the network's device. Threads read a few ahead."""
        device, ahead = network.head.centre.device, self.compute.workers or min(cores(), 8)
        with ThreadPoolExecutor(ahead) as pool:
            pending: deque[Future[Batch]] = deque()
            for items in groups:
                pending.append(pool.submit(self.batch, items, network.backbone.sizing))
                if len(pending) > ahead:
                    yield pending.popleft().result().to(device)
            while pending:
                yield pending.popleft().result().to(device)

    @torch.no_grad()
    def logits(self, network: Network, names: Sequence[str], together: int = 1) -> Tensor:
        """(clips, classes), from clean views. Taken one at a time, a clip's rounding is its own too."""
        groups = [
            [(name, 0) for name in names[first : first + together]]
            for first in range(0, len(names), together)
        ]
        with self.autocast(network.head.centre.device):
            outputs = [network(batch) for batch in self.batches(network, groups)]
        return torch.cat(outputs).cpu() if outputs else torch.zeros(0, network.head.linear.out_features)

    def batch(self, items: Sequence[Item], sizing: Square) -> Batch:
        names, frozen = [name for name, _ in items], self.frozen
        if self.cached:
            outputs = [self._activations(*item) for item in items]
            state = torch.from_numpy(np.stack([item[f"state-{frozen.states}"] for item in outputs]))
            motion = torch.from_numpy(np.stack([item["features"][-MOTION_SIZE:] for item in outputs]))
            batch = Batch(state, motion if measures_motion(frozen.backbone) else None)
        else:
            batch = Batch(torch.stack([frozen.pixels(self._view(*item), sizing) for item in items]))
        if self.visual:
            sites = range(self.params.adapter.blocks, 0, -1)
            arrays = ["frames" if "frames" in self.visual.widths else f"state-{site}" for site in sites]
            tokens_by_site = [torch.from_numpy(self.visual.read(array, names)) for array in arrays]
            batch = replace(batch, visual=tokens_by_site, cues=self._cues(names))
        if self.text:
            tokens, mask = (torch.from_numpy(self.text.read(array, names)) for array in ("tokens", "mask"))
            longest = int(mask.sum(1).max())
            batch = replace(batch, text=tokens[:, :longest], mask=mask[:, :longest])
        return batch

    def _activations(self, name: str, view: int) -> dict[str, np.ndarray]:
        for _, [item] in self.frozen.run([self.videos[name]], [view], self.compute):
            return item
        raise VidlensError(f"{name} can no longer be read.")


def enhanced_for_backbone(workspace: Workspace, videos: Sequence[Video]) -> dict[str, Video]:
    """By name, with as many frames as the backbone sees."""
    params, frames = workspace.params, FrozenPass.of(workspace.params).frames
    if frames == params.features.frames:
        return workspace.enhanced(videos)
    clips = enhance_videos(videos, params.enhance, frames, params.compute, workspace.scratch / "backbone")
    workspace.skipped |= clips.skipped
    return {clip.name: clip for clip in clips}


def backbone_loader(workspace: Workspace, videos: Sequence[Video]) -> Loader:
    """For the backbone without knowledge, over the videos that it can read. This runs the frozen pass."""
    videos = [video for video in videos if video.name not in workspace.skipped]
    named = {video.name: video for video in videos}
    if workspace.params.pca.input == "enhanced":
        named = enhanced_for_backbone(workspace, videos)
    loader = Loader.plain(workspace.params, named)
    readable = loader.features(named, range(1))
    workspace.skipped |= readable.skipped
    return replace(loader, videos={name: named[name] for name in readable})
