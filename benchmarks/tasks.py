"""The suite's six tasks, and trying a method on one."""

import csv
import io
import os
from collections.abc import Mapping, Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.draws import Draw, draw
from vidlens.datasets.classes import read_class_names
from vidlens.datasets.examples import Example
from vidlens.datasets.readers.ucf101 import scene
from vidlens.errors import UsageError
from vidlens.methods.protocol import Model, TrainingSet, learn
from vidlens.methods.workspace import Workspace
from vidlens.params import Params
from vidlens.params.override import override
from vidlens.prompts.texts import ClassTexts
from vidlens.store.scores import Scores
from vidlens.video.find import find_videos
from vidlens.video.source import Video

SETS = ("ucf101", "jhmdb", "kinetics", "fights", "arid")
DRAWS = 10
Rows = Sequence[int] | np.ndarray


@dataclass(frozen=True)
class Task:
    name: str
    classes: tuple[str, ...]
    videos: list[Video]
    truth: np.ndarray  # (videos,) class numbers
    groups: list[str]  # a video's own content where the set gives none
    test: np.ndarray | None  # the set's own division, if it has one

    def draws(self) -> list[Draw]:
        return [draw(self.truth, np.array(self.groups), seed, self.test) for seed in range(DRAWS)]


def read_tasks(folder: Path | None) -> list[Task]:
    """The sets under VIDLENS_SAMPLES, or one folder of class folders."""
    if folder:
        return _read(folder.resolve().parent.name, folder)
    if not (root := os.environ.get("VIDLENS_SAMPLES")):
        raise UsageError("Set VIDLENS_SAMPLES to the folder of the sample sets, or give --videos.")
    return [task for name in SETS for task in _read(name, Path(root, name, "videos"))]


def _read(name: str, folder: Path) -> list[Task]:
    videos, table = find_videos([folder]), folder.parent / "labels.csv"
    rows = (
        {row["video"]: row for row in csv.DictReader(table.read_text().splitlines())}
        if table.exists()
        else {}
    )
    listed = [rows.get(video.name, {}) for video in videos]
    labels = [video.name.partition("/")[0] for video in videos]
    groups = [
        row.get("group") or scene(video.name) or video.content
        for video, row in zip(videos, listed, strict=True)
    ]
    test = np.array([row.get("split") == "test" for row in listed])
    class_lists = {name: sorted(set(labels))}
    if (all_names := folder.parent / "splits" / "classInd.txt").exists():
        class_lists[f"{name}, all names"] = read_class_names(all_names)
    return [
        Task(
            title,
            tuple(classes),
            videos,
            np.array([*map(classes.index, labels)]),
            groups,
            test if test.any() else None,
        )
        for title, classes in class_lists.items()
    ]


class Trial(Workspace):
    """A task whose videos are encoded once, for any method and any examples."""

    def __init__(self, task: Task, params: Params, scratch: Path) -> None:
        super().__init__(params, scratch)
        self.task, self.defaults = task, params
        self.class_texts = super().texts(task.classes)
        self.encoded = self.clips(task.videos, self.class_texts)

    def texts(self, classes: Sequence[str]) -> ClassTexts:
        return self.class_texts.only(classes)

    def learn(
        self,
        settings: Mapping[str, Any],
        examples: Rows,
        unlabelled: Rows,
        labels: np.ndarray | None = None,
        classes: Sequence[str] = (),
    ) -> Model:
        """`labels`, for all the task's videos, replace the true ones, and `classes` the task's."""
        task, labels = self.task, self.task.truth if labels is None else labels
        self.params = override(self.defaults, settings, "the benchmark")
        taught = [
            Example(task.videos[row], (task.classes[labels[row]],), task.groups[row]) for row in examples
        ]
        training = TrainingSet(
            tuple(classes) or task.classes, taught, [task.videos[row] for row in unlabelled]
        )
        with redirect_stderr(io.StringIO()):
            return learn(training, self)

    def scores(
        self, settings: Mapping[str, Any], examples: Rows, test: Rows, labels: np.ndarray | None = None
    ) -> Scores:
        """As `vidlens classify --support` does it: the test videos, without their labels, are at hand."""
        model = self.learn(settings, examples, test, labels)
        with redirect_stderr(io.StringIO()):
            return model.predict([self.task.videos[row] for row in test], self).scores
