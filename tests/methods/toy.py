"""A whole method in one file: each video gets the label of the class whose examples are nearest in colour."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from vidlens.methods.evidence import Table
from vidlens.methods.protocol import Answer
from vidlens.methods.saved import recorded
from vidlens.params import Params
from vidlens.store.scores import Scores
from vidlens.video.decode import read_samples
from vidlens.video.source import Sample


def colour(video):
    return read_samples([Sample.even(video, 2)], None)[0].pixels.mean((0, 1, 2))


@dataclass
class NearestColour:
    params: Params
    colours: dict
    steps: ClassVar = {}
    sees_motion: ClassVar = True

    @classmethod
    def fit(cls, training, workspace):
        videos = {
            name: [one.video for one in training.examples if name in one.labels] for name in training.classes
        }
        return cls(
            workspace.params,
            {name: np.mean([*map(colour, members)], 0).tolist() for name, members in videos.items()},
        )

    def predict(self, videos, workspace, explain=False, quick=False):
        seen = np.array([colour(video) for video in videos])
        scores = 1 / (1 + np.linalg.norm(seen[:, None] - list(self.colours.values()), axis=-1))
        scores /= scores.sum(1, keepdims=True)
        chosen, classes = scores == scores.max(1, keepdims=True), list(self.colours)
        table = Table(
            "Colours",
            "How red each class is.",
            {"class": classes, "red": [rgb[0] for rgb in self.colours.values()]},
        )
        return Answer(
            Scores([video.name for video in videos], classes, scores, scores, chosen), evidence=[table]
        )

    def summary(self):
        return ()

    def save(self, folder):
        return recorded(self.params, []) | {"colours": self.colours}

    @classmethod
    def load(cls, saved, params, multi_label):
        return cls(params, saved.facts["colours"])
