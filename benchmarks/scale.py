"""Time and peak memory after encoding: scoring up to 100,000 videos, and training on 10,000 examples.

Made-up features fill the item cache. The clock covers reading them, learning, scoring and writing the
predictions.
"""

import os
import resource
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

from benchmarks.inputs import empty_cache
from benchmarks.synthetic import World
from vidlens.datasets.examples import Example
from vidlens.features.blocks import Encoded
from vidlens.features.sampling import rounds
from vidlens.features.source import FeatureSource
from vidlens.features.tasks import EncodeSamples
from vidlens.methods.protocol import TrainingSet, learn
from vidlens.methods.workspace import Workspace
from vidlens.params import Params
from vidlens.prompts.texts import ClassTexts
from vidlens.report.predictions import write_predictions
from vidlens.results import predictions
from vidlens.store.cache import ItemCache, fingerprint
from vidlens.video.source import Sample, Video

SIZES = (1_000, 10_000, 100_000)
EXAMPLES = 10_000
CLASSES, DIM, MOTION_DIM = 51, 768, 7168
NAMES = tuple(f"class {number}" for number in range(CLASSES))
DOUBTFUL = 10  # one video in this many lies between two classes, and has all its frames encoded
PARAMS = Params()


class MadeUpTexts(Workspace):
    def texts(self, classes: Sequence[str]) -> ClassTexts:
        vectors = World.make(CLASSES, DIM).texts
        return ClassTexts(list(classes), vectors, vectors, 0 * vectors[0], self.source.origin)


def made_up(count: int) -> list[Video]:
    return [Video(f"{number}.mp4", Path(__file__), fingerprint(number)) for number in range(count)]


def fill_cache(count: int) -> None:
    world = World.make(CLASSES, DIM)
    task = EncodeSamples(FeatureSource(PARAMS.features, PARAMS.compute).encoder, 1, exact=False)
    cache, [first, *_, every] = ItemCache(task.kind), rounds(8)
    motion_task = EncodeSamples(Encoded("motion").source(PARAMS).encoder, 1, gives="patches")
    moves = torch.randn(CLASSES, MOTION_DIM, generator=world.generator)
    for number, video in enumerate(made_up(count)):
        label, doubtful = torch.tensor([number % CLASSES]), number % DOUBTFUL == 0
        frames = world.clips(label, rivals=(label + 1) % CLASSES if doubtful else None)[0].half().numpy()
        for position in every if doubtful else first:
            item = {"feature": frames[position], "seconds": np.array(position / 2)}
            cache.put(task.key(Sample(video, 8, (position,))), item)
        if doubtful or number < EXAMPLES:
            feature = (
                (moves[label[0]] + 5 * torch.randn(MOTION_DIM, generator=world.generator)).half().numpy()
            )
            key = motion_task.key(Sample.even(video, PARAMS.motion.frames, PARAMS.motion.frames))
            ItemCache(motion_task.kind).put(key, {"feature": feature, "seconds": np.array(2.0)})


def measure(count: int, taught: int, scratch: Path) -> dict[str, float]:
    videos, workspace, start = made_up(count), MadeUpTexts(PARAMS, scratch), time.perf_counter()
    examples = [
        Example(video, (NAMES[number % CLASSES],), video.content)
        for number, video in enumerate(videos[:taught])
    ]
    with patch.object(Video, "is_unchanged", return_value=True):  # there are no files to check
        model = learn(TrainingSet(NAMES, examples, () if taught else videos), workspace)
    learned = time.perf_counter()
    scores = model.predict(videos, MadeUpTexts(PARAMS, scratch) if taught else workspace).scores
    write_predictions(scratch / "out.parquet", predictions(scores).columns())
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {
        "seconds_to_learn": learned - start,
        "milliseconds_per_video": 1000 * seconds / count,
        "peak_gigabytes": peak / 1e9,
    }


def run(videos: Path | None) -> dict[str, Any]:
    with (
        empty_cache() as scratch,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh,
    ):
        fill_cache(max(SIZES))
        os.sync()  # or writing those files out would be timed too
        runs = {count: fresh.submit(measure, count, 0, scratch).result() for count in SIZES}
        trained = {count: fresh.submit(measure, count, EXAMPLES, scratch).result() for count in SIZES[1:]}
    times = [run["milliseconds_per_video"] for run in runs.values()]
    return {"ratio": max(times[1:]) / times[0], "from names": runs, f"with {EXAMPLES} examples": trained}
