"""The clips, shuffled and joined into a video of eleven minutes: how many seconds get the right label."""

import random
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from benchmarks.inputs import collection, empty_cache, label_of
from benchmarks.joining import FPS, frames_of, join
from vidlens import Classifier
from vidlens.features.footage import scan
from vidlens.features.source import FeatureSource
from vidlens.params import Params
from vidlens.prompts.templates import fill_templates
from vidlens.video.find import find_videos
from vidlens.video.source import Video

SECONDS = 660


def join_shuffled(videos: list[Video], path: Path) -> list[str]:
    """Returns the label of each second's middle frame."""
    labels: list[str] = []

    def labelled_frames() -> Iterator[np.ndarray]:
        for video in cycle(random.Random(0).sample(videos, len(videos))):
            for pixels in frames_of(video):
                labels.append(label_of(video.name))
                yield pixels
            if len(labels) >= SECONDS * FPS:
                return

    join([labelled_frames()], path)
    return labels[FPS // 2 :: FPS]


def second_by_second(path: Path, labels: list[str]) -> list[str]:
    """Plain zero-shot on one frame a second."""
    source, [video] = FeatureSource(Params().features, Params().compute), find_videos([path])
    texts = source.class_texts({label: fill_templates(label) for label in labels}).numpy()
    [footage] = scan([video], source, source.compute)
    return [labels[best] for best in (footage.features[footage.rows] @ texts.T).argmax(1)]


def run(videos: Path | None) -> dict[str, Any]:
    clips, runs = collection(videos), {}
    with empty_cache() as scratch:
        truth = join_shuffled(clips.videos, scratch / "joined.mp4")
        for name, labels in clips.label_lists.items():
            start = time.perf_counter()
            segments = Classifier(labels).timeline(scratch / "joined.mp4")
            taken = time.perf_counter() - start
            predicted = [
                next(s.label for s in segments if s.end_seconds >= second + 0.5)
                for second in range(len(truth))
            ]
            plain = second_by_second(scratch / "joined.mp4", labels)
            runs[f"{name} labels"] = {
                "right_seconds": 100 * fmean(map(str.__eq__, predicted, truth)),
                "second_by_second": 100 * fmean(map(str.__eq__, plain, truth)),
                "segments": len(segments),
                "seconds_taken": taken,  # only the first list pays for encoding
            }
    return {
        "ratio": runs["own labels"]["right_seconds"] / runs["own labels"]["second_by_second"],
        "video_seconds": len(truth),
        "true_segments": 1 + sum(map(str.__ne__, truth, truth[1:])),
        "runs": runs,
    }
