"""A trained PCA model: the whole chain, from a video to its scores."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import safetensors.torch
from torch import Tensor

from vidlens.methods.evidence import Evidence, Table
from vidlens.methods.pca import percept, steps
from vidlens.methods.pca.chat import Chat
from vidlens.methods.pca.choice import choose
from vidlens.methods.pca.gradcam import gather_evidence, most_changed
from vidlens.methods.pca.knowledge import write_text_knowledge
from vidlens.methods.pca.loader import Loader, backbone_loader
from vidlens.methods.pca.network import Network
from vidlens.methods.pca.objective import Objective
from vidlens.methods.pca.saving import carried
from vidlens.methods.pca.scenes import training_clips
from vidlens.methods.pca.training import train
from vidlens.methods.protocol import Answer, Step, TrainingSet
from vidlens.methods.saved import Facts, Saved
from vidlens.methods.workspace import Workspace
from vidlens.models.weights import read_checkpoint
from vidlens.params import Params
from vidlens.params.override import override
from vidlens.store.files import write_file
from vidlens.store.scores import Scores
from vidlens.video.source import Video

ADAPTED, BASELINE = "adapted.safetensors", "baseline.safetensors"
VIDEOS_AT_ONCE = 512  # bounds the temporary files


@dataclass(frozen=True)
class Prepared:
    """Some videos after enhancement, Percept and Chat."""

    loaders: dict[str, Loader]  # for each network, the one that answers first
    texts: Mapping[str, str]

    @property
    def names(self) -> list[str]:
        """The videos that could be read."""
        return list(next(iter(self.loaders.values())).videos)


@dataclass(frozen=True)
class PcaModel:
    """If `params` use no knowledge, the baseline is the only network."""

    params: Params
    chat: Chat
    weights: dict[str, dict[str, Tensor]]  # of Percept and the networks, by the name of their file
    threshold: float | None  # for multi-label data
    baseline_threshold: float | None
    curves: Sequence[Mapping[str, Any]] = ()
    tables: Sequence[Table] = ()
    trained_on: Sequence[str] = ()  # the content of each example
    _networks: dict[str, Network] = field(default_factory=dict)
    sees_motion: ClassVar[bool] = True
    steps: ClassVar[Mapping[str, Step]] = {
        "percept": steps.percept,
        "caption": steps.caption,
        "text": steps.text,
    }

    @classmethod
    def fit(cls, training: TrainingSet, workspace: Workspace) -> "PcaModel":
        """Trains the backbone without knowledge and with it, and keeps the better."""
        params, folder = workspace.params, workspace.output("percept")
        loader = backbone_loader(workspace, [example.video for example in training.examples]).informed(
            params.pca.adapter, folder, workspace.output("text")
        )
        clips = training_clips(training, workspace, loader.videos)
        runs = {"baseline": train("baseline", loader.without_adapters(), clips)}
        if params.pca.adapter.uses_any:
            runs["pca"] = train("pca", loader, clips)
        choice = choose(clips, runs["baseline"], runs.get("pca"), params.pca.keep)
        weights, kept = {BASELINE: runs["baseline"].weights}, runs["pca" if choice.knowledge else "baseline"]
        if choice.knowledge:
            weights |= {ADAPTED: kept.weights, percept.WEIGHTS: read_checkpoint(folder / percept.WEIGHTS)}
        else:
            params = override(params, {"pca.adapter.knowledge": "none"}, "params.yaml")
        curves = [{"model": name} | row for name, run in runs.items() for row in run.curve]
        chat = Chat.read(params.caption, training.classes, training.multi_label)
        thresholds = kept.threshold, runs["baseline"].threshold
        contents = sorted({example.video.content for example in training.examples})
        return cls(params, chat, weights, *thresholds, curves, [choice.table], contents)

    @property
    def objective(self) -> Objective:
        return Objective.choose(self.params.pca.training.loss, self.chat.multi_label)

    def summary(self) -> Sequence[Table]:
        return self.tables

    def predict(
        self, videos: Sequence[Video], workspace: Workspace, explain: bool = False, quick: bool = False
    ) -> Answer:
        names: list[str] = []
        answers, baselines = ([np.zeros((0, len(self.chat.classes)), np.float32)] for _ in range(2))
        for first in range(0, len(videos), VIDEOS_AT_ONCE):
            prepared = self._prepare(videos[first : first + VIDEOS_AT_ONCE], workspace)
            if prepared.names:
                names += prepared.names
                by_network = [
                    self.objective.scores(loader.logits(self._network(file, loader), prepared.names))
                    for file, loader in prepared.loaders.items()
                ]
                answers.append(by_network[0])
                baselines.append(by_network[-1])
        answer, baseline = np.concatenate(answers), np.concatenate(baselines)
        head = self.objective.head
        chosen = head(self.threshold).choose(answer), head(self.baseline_threshold).choose(baseline)
        scores = Scores(names, list(self.chat.classes), answer, baseline, *chosen)
        evidence: list[Evidence] = [*self.tables]
        if explain and names and ADAPTED in self.weights:
            original = {video.name: video for video in videos}
            changed = [original[name] for name in most_changed(scores)]
            shown, enhanced = self._prepare(changed, workspace), workspace.enhanced(changed)
            networks = [self._network(file, loader) for file, loader in shown.loaders.items()]
            evidence.append(
                gather_evidence(
                    shown.loaders[ADAPTED], networks, shown.names, original, enhanced, shown.texts
                )
            )
        return Answer(scores, self.chat.multi_label, evidence, self.curves)

    def _prepare(self, videos: Sequence[Video], workspace: Workspace) -> Prepared:
        params, plain, texts = self.params, backbone_loader(workspace, videos), dict[str, str]()
        if ADAPTED not in self.weights or not plain.videos:
            return Prepared({BASELINE: plain}, texts)
        visual, text = workspace.scratch / "visual-knowledge", workspace.scratch / "text-knowledge"
        original = {video.name: video for video in videos if video.name in plain.videos}
        write_file(visual / percept.WEIGHTS, safetensors.torch.save(self.weights[percept.WEIGHTS]))
        scores = percept.perceive(workspace, self.objective, list(original.values()), visual)
        if params.pca.adapter.uses("text"):
            scored = [original[name] for name in scores]
            texts = described = self.chat.describe(scored, np.array(list(scores.values())), params.compute)
            workspace.skipped |= described.skipped
            write_text_knowledge(text, texts, params.text, params.compute)
        loader = plain.informed(params.pca.adapter, visual, text)
        return Prepared({ADAPTED: loader, BASELINE: plain}, texts)

    def _network(self, file: str, loader: Loader) -> Network:
        if file not in self._networks:
            self._networks[file] = loader.restore(self.weights[file], file)
        return self._networks[file]

    def save(self, folder: Path) -> Facts:
        for file, weights in self.weights.items():
            write_file(folder / file, safetensors.torch.save(weights))
        return {
            "classes": list(self.chat.classes),
            "explanations": self.chat.explanations,
            "multi_label": self.chat.multi_label,
            "threshold": self.threshold,
            "baseline_threshold": self.baseline_threshold,
            "tables": [asdict(table) for table in self.tables],
            "trained_on": self.trained_on,
            **carried(self.params, folder),
        }

    @classmethod
    def load(cls, saved: Saved, params: Params, multi_label: bool) -> "PcaModel":
        folder, facts = saved.folder, saved.facts
        chat = Chat(params.caption, facts["classes"], facts["explanations"], facts["multi_label"])
        files = (BASELINE, ADAPTED, percept.WEIGHTS) if params.pca.adapter.uses_any else (BASELINE,)
        weights = {file: read_checkpoint(folder / file) for file in files}
        tables = [Table(**table) for table in facts.get("tables", ())]
        thresholds = facts["threshold"], facts.get("baseline_threshold")
        return cls(params, chat, weights, *thresholds, tables=tables, trained_on=facts.get("trained_on", ()))
