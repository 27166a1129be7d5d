"""The one pass of a clip through a backbone that is not training. Its results stay in the item cache."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from vidlens.compute.device import pick_device, pick_precision
from vidlens.compute.items import Mapped, Task, map_items
from vidlens.methods.pca.description import describe, measure_motion
from vidlens.methods.pca.network import motion_block
from vidlens.models.backbones import BACKBONES, load_backbone, resolved
from vidlens.models.backbones.backbone import Backbone
from vidlens.models.encoders import LOADING
from vidlens.models.weights import load_strictly, pin, read_checkpoint, revision
from vidlens.params import Params
from vidlens.params.compute import ComputeParams
from vidlens.params.pca import BackboneParams
from vidlens.store.cache import Arrays
from vidlens.store.code import code_digest
from vidlens.store.digest import digest
from vidlens.video.decode import Square, read_samples
from vidlens.video.source import Sample, Video


@dataclass(frozen=True)
class FrozenPass(Task):
    """A view -> `features`, the head's input, and `state-K`, the output of the
    Kth block from the end. An augmented view, which only training reads, keeps just the lowest state."""

    backbone: BackboneParams  # with its name, weights and precision resolved
    revision: str
    frames: int
    augment: tuple[str, ...]
    states: int
    device: str
    tuned: tuple[Path, str] | None = None  # a fine-tuned network's weights file, and its digest
    kind = "activations"

    @classmethod
    def of(cls, params: Params) -> "FrozenPass":
        backbone, compute = resolved(params.pca.backbone), params.compute
        family, source, cached = BACKBONES[backbone.name], pin(str(backbone.model)), backbone.mode == "cached"
        is_usual = source.partition("@")[0] == family.usual_weights
        precision = pick_precision(
            backbone.precision, compute, sound=family.sound if cached and is_usual else ()
        )
        return cls(
            backbone.model_copy(update={"model": source, "precision": precision}),
            revision(source),
            backbone.frames or family.frames or params.features.frames,
            tuple(sorted(params.pca.training.augment)),
            backbone.trained_blocks + 1 if cached else 0,  # serve any number of adapters alike
            compute.device,
        )

    def for_percept(self, sites: int, weights: Path | None) -> "FrozenPass":
        return replace(
            self,
            states=max(self.states, sites),
            tuned=(weights.resolve(), digest(weights)) if weights else None,
        )

    def key(self, item: Video) -> object:
        model = [self.backbone.model_dump(exclude={"model"}), self.revision, self.tuned and self.tuned[1]]
        return [code_digest(FrozenPass), model, self.frames, self.states, item.key]

    def load(self) -> Backbone:
        with LOADING:
            return _load(replace(self, augment=(), states=0))

    def pixels(self, video: Video, sizing: Square) -> Tensor:
        """(frames, side, side, 3) uint8 RGB."""
        [frames] = read_samples([Sample.even(video, self.frames, finer=self.frames)], sizing)
        return torch.from_numpy(frames.pixels)

    def read(self, items: Sequence[Video]) -> Sequence[tuple[Tensor, bool]]:
        return [(self.pixels(video, self.load().sizing), video.augmentation is None) for video in items]

    @torch.inference_mode()
    def compute(self, inputs: Sequence[tuple[Tensor, bool]]) -> Sequence[Arrays]:
        backbone, [(pixels, is_clean)] = self.load(), inputs
        state, motion, kept = backbone.embed(pixels[None].to(pick_device(self.device))), None, {}
        for depth, block in enumerate(backbone.blocks):
            if depth == motion_block(backbone, self.backbone):
                motion = measure_motion(backbone.patches(state))
            state, from_end = block(state), len(backbone.blocks) - depth
            if from_end == self.states or (from_end < self.states and is_clean):
                kept[f"state-{from_end}"] = state.half()
        kept["features"] = describe(backbone, self.backbone, state, motion)
        return [{name: value[0].cpu().numpy() for name, value in kept.items()}]

    def run(self, videos: Sequence[Video], views: Sequence[int], compute: ComputeParams) -> Mapped:
        wanted = {video.name: [video.augmented(self.augment, view) for view in views] for video in videos}
        return map_items(self, wanted, compute)


@functools.lru_cache(1)
def _load(task: FrozenPass) -> Backbone:
    backbone = load_backbone(task.backbone, task.frames)
    if task.tuned:
        weights = read_checkpoint(task.tuned[0])
        tuned = {
            key.removeprefix("backbone."): weights[key] for key in weights if key.startswith("backbone.")
        }
        load_strictly(backbone, backbone.state_dict() | tuned, str(task.tuned[0]))
    return backbone.freeze(pick_device(task.device), task.backbone.precision)
