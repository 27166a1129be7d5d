"""Linear probes of a frozen backbone: a frozen Percept model, and the head that training starts from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from vidlens.compute.items import Task, map_items
from vidlens.methods.pca.head import Probe, fit_head
from vidlens.methods.pca.labelled import Labelled
from vidlens.methods.pca.loader import Loader
from vidlens.models.backbones import BACKBONES
from vidlens.prompts.templates import fill_templates
from vidlens.store.cache import Arrays
from vidlens.store.code import code_digest


@dataclass(frozen=True)
class EmbedNames(Task):
    """Sentences about a class -> its `direction` among the backbone's pooled frames."""

    backbone: str
    source: str
    revision: str
    kind = "class-directions"
    batch_size = 4096  # the text tower is loaded for each batch

    def key(self, item: list[str]) -> object:
        return [code_digest(EmbedNames), self.revision, item]

    def compute(self, inputs: Sequence[list[str]]) -> Sequence[Arrays]:
        embed = BACKBONES[self.backbone].embed_classes
        directions = embed(self.source, inputs) if embed else [np.zeros(0, np.float32)] * len(inputs)
        return [{"direction": direction} for direction in directions]


def probe(loader: Loader, features: Mapping[str, Tensor], clips: Labelled) -> Probe:
    """`features` holds (views, features) for each of the clips."""
    backbone = loader.frozen.backbone
    task = EmbedNames(backbone.name, str(backbone.model), loader.frozen.revision)
    embedded = map_items(task, {"classes": [fill_templates(name) for name in clips.classes]}, loader.compute)
    names = torch.tensor(np.stack([item["direction"] for item in dict(embedded)["classes"]]))
    inputs = torch.stack([features[name] for name in clips.names])
    parts = loader.parts(inputs.shape[2])
    return fit_head(inputs, parts, clips, names if names.numel() else None, loader.params.training.seed)
