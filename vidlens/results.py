"""What a call of the classifier gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np

from vidlens.compute.skips import Kept
from vidlens.errors import VidlensError
from vidlens.store.origin import Origin
from vidlens.store.scores import Scores

UNKNOWN = "unknown"
PLACES = ("video", "start_seconds", "end_seconds")  # the columns that name a row


@dataclass(frozen=True)
class Prediction:
    video: str
    label: str  # spelled as the user gave it, or "unknown"
    score: float  # in [0, 1]: how well the video matches any class; threshold this one
    probability: float  # of the best class among the classes


@dataclass(frozen=True)
class MultiLabelPrediction(Prediction):
    labels: list[str]  # every class above its threshold


@dataclass(frozen=True)
class Segment(Prediction):
    start_seconds: float
    end_seconds: float


@dataclass(frozen=True)
class MultiLabelSegment(Segment):
    labels: list[str]


@dataclass(frozen=True)
class Hit:
    video: str
    start_seconds: float
    end_seconds: float
    score: float  # a likeness, of at most about 1. It orders the hits of one search


class Hits(Kept[Hit]):
    """A list of the moments that a search found, the best first."""

    def columns(self) -> dict[str, list[Any]]:
        """For `pandas.DataFrame` and the like."""
        return {field.name: [getattr(hit, field.name) for hit in self] for field in fields(Hit)}


class NotWritten(VidlensError):
    """A report or a model could not be written. `results` has what the call would have returned."""

    def __init__(self, message: str, results: Any = None) -> None:
        super().__init__(message)
        self.results = results


@dataclass(frozen=True)
class Embeddings:
    videos: list[str]
    features: np.ndarray  # (videos, dim) float32, unit length
    origin: Origin
    skipped: dict[str, str]


Row = TypeVar("Row", bound=Prediction)


class Results(Kept[Row]):
    """A list of predictions. `scores` is (rows, classes), with its columns named in `classes`."""

    def __init__(
        self,
        rows: Sequence[Row],
        classes: Sequence[str],
        scores: np.ndarray,
        skipped: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(rows, skipped)
        self.classes, self.scores = list(classes), scores

    def columns(self) -> dict[str, list[Any]]:
        """For `pandas.DataFrame` and the like."""
        names = [field.name for field in fields(self[0] if self else Prediction)]
        return {name: [getattr(row, name) for row in self] for name in names}

    def score_columns(self) -> dict[str, list[Any]]:
        """What names the row, then a column for each class. A class named "video" is "video (class)"."""
        places = {name: values for name, values in self.columns().items() if name in PLACES}
        names = [f"{name} (class)" if name in places else name for name in self.classes]
        return places | dict(zip(names, self.scores.astype(float).round(6).T.tolist(), strict=True))


def predictions(
    scores: Scores, multi_label: bool = False, skipped: Mapping[str, str] | None = None
) -> Results[Prediction]:
    best = scores.best
    probabilities = np.take_along_axis(scores.scores, best[:, None], 1)[:, 0]
    matches = probabilities if scores.match is None else scores.match
    rows: list[Prediction] = []
    for video, number, match, probability, chosen in zip(
        scores.videos, best, matches, probabilities, scores.chosen, strict=True
    ):
        label = scores.classes[number] if chosen.any() else UNKNOWN
        row = video, label, round(float(match), 6), round(float(probability), 6)
        if multi_label:
            rows.append(MultiLabelPrediction(*row, [scores.classes[tag] for tag in chosen.nonzero()[0]]))
        else:
            rows.append(Prediction(*row))
    return Results(rows, scores.classes, scores.scores, skipped)
