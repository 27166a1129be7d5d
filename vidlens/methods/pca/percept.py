"""The Percept step (PCA Eq. 2): visual knowledge and class scores from the enhanced clips."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from vidlens.learning.folds import held_out
from vidlens.methods.pca.cues import class_texts, gather_cues, write_cues
from vidlens.methods.pca.head import Head, fit_head
from vidlens.methods.pca.knowledge import write_knowledge
from vidlens.methods.pca.labelled import Labelled
from vidlens.methods.pca.loader import Loader, enhanced_for_backbone
from vidlens.methods.pca.objective import Objective
from vidlens.methods.pca.probe import probe
from vidlens.methods.pca.scenes import training_clips
from vidlens.methods.pca.training import train
from vidlens.methods.protocol import TrainingSet
from vidlens.methods.workspace import Workspace
from vidlens.models.weights import read_checkpoint
from vidlens.params import Params
from vidlens.store.files import write_file
from vidlens.video.source import Video

WEIGHTS = "percept.safetensors"

Weights = dict[str, Tensor]
Fitted = tuple[Weights, dict[str, np.ndarray]]  # with each training clip's scores out of fold


def percept_loader(params: Params, enhanced: Mapping[str, Video]) -> Loader:
    loader = Loader.plain(params, enhanced)
    if params.percept.mode == "frozen":
        return replace(loader, frozen=loader.frozen.for_percept(params.pca.adapter.blocks, None))
    return loader


def learn_percept(training: TrainingSet, workspace: Workspace, folder: Path) -> dict[str, np.ndarray]:
    """Write the Percept model's weights in `folder`, and return the training clips' scores out of fold."""
    fit = _fit_on_cues if workspace.params.percept.mode == "encoder" else _fit_on_backbone
    weights, scores = fit(training, workspace, [example.video for example in training.examples])
    write_file(folder / WEIGHTS, safetensors.torch.save(weights))
    return scores


def _fit_on_cues(training: TrainingSet, workspace: Workspace, videos: Sequence[Video]) -> Fitted:
    texts = class_texts(workspace, training.classes)
    rows, parts = gather_cues(workspace, videos, texts)
    cues = {name: torch.from_numpy(row["cues"]) for name, row in rows.items()}

    def fit(title: str, seen: Labelled) -> Weights:
        inputs = torch.stack([cues[name] for name in seen.names])[:, None]
        head = fit_head(inputs, parts, seen).head
        return head.state_dict(prefix="head.") | {"texts": texts}

    clips = training_clips(training, workspace, cues)
    return _out_of_fold(workspace.params, clips, fit, lambda weights, names: _probed(weights, cues, names))


def _fit_on_backbone(training: TrainingSet, workspace: Workspace, videos: Sequence[Video]) -> Fitted:
    loader = percept_loader(workspace.params, enhanced_for_backbone(workspace, videos))
    features = loader.features(loader.videos, loader.views)
    workspace.skipped |= features.skipped
    return fit_backbone(workspace.params, loader, features, training_clips(training, workspace, features))


def fit_backbone(params: Params, loader: Loader, features: Mapping[str, Tensor], clips: Labelled) -> Fitted:
    """The backbone as the Percept model. `features` holds each clip's (views, width)."""
    if params.percept.mode == "frozen":
        clean = {name: views[0] for name, views in features.items()}
        return _out_of_fold(
            params,
            clips,
            lambda title, seen: probe(loader, features, seen).head.state_dict(prefix="head."),
            lambda weights, names: _probed(weights, clean, names),
        )
    return _out_of_fold(
        params,
        clips,
        lambda title, seen: train(title, loader, seen).weights,
        lambda weights, names: loader.logits(loader.restore(weights, "a checkpoint"), names),
    )


def _probed(weights: Weights, features: Mapping[str, Tensor], names: Sequence[str]) -> Tensor:
    return Head.restore(weights)(torch.stack([features[name] for name in names])).detach()


def _out_of_fold(
    params: Params,
    clips: Labelled,
    fit: Callable[[str, Labelled], Weights],
    logits: Callable[[Weights, Sequence[str]], Tensor],
) -> Fitted:
    """The weights from all the clips, and each clip's scores from a model that never saw its group.

    A model scores its own training clips almost perfectly, and their text would then give the label away.
    """
    scores, folds = dict[str, np.ndarray](), clips.folds(params.percept.folds, seed=0)
    for fold, (seen, held, _) in enumerate(held_out(clips.targets, folds), 1):
        weights = fit(f"percept, fold {fold}", clips.take(seen.numpy()))
        names = clips.take(held.numpy()).names
        scores.update(zip(names, clips.objective.scores(logits(weights, names)), strict=True))
    return fit("percept", clips), scores


def perceive(
    workspace: Workspace, objective: Objective, videos: Sequence[Video], folder: Path
) -> dict[str, np.ndarray]:
    """Write the readable videos' visual knowledge beside the weights in `folder`; return their scores."""
    weights = read_checkpoint(folder / WEIGHTS)
    if workspace.params.percept.mode == "encoder":
        rows, parts = gather_cues(workspace, videos, weights["texts"])
        write_cues(folder, rows, parts, workspace.source.origin.model)
        features = {name: torch.from_numpy(row["cues"]) for name, row in rows.items()}
    else:
        features = _backbone_tokens(workspace, videos, folder)
    head = Head.restore(weights).requires_grad_(False)
    return {name: objective.scores(head(inputs)) for name, inputs in features.items()}


def _backbone_tokens(workspace: Workspace, videos: Sequence[Video], folder: Path) -> dict[str, Tensor]:
    params, enhanced = workspace.params, enhanced_for_backbone(workspace, videos)
    sites, tuned = params.pca.adapter.blocks, folder / WEIGHTS if params.percept.mode == "finetuned" else None
    task = Loader.plain(params, enhanced).frozen.for_percept(sites, tuned)
    passed = task.run(list(enhanced.values()), [0], params.compute)
    features = {name: torch.tensor(item["features"]) for name, [item] in passed}
    workspace.skipped |= passed.skipped
    readable = [enhanced[name] for name in features]
    states = [f"state-{site}" for site in range(1, sites + 1)]
    rows = ({state: item[state] for state in states} for _, [item] in task.run(readable, [0], params.compute))
    keys = {video.name: task.key(video) for video in readable}
    write_knowledge(folder, keys, rows, str(task.backbone.model))
    return features
