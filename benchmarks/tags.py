"""Pairs of clips of two classes, joined end to end: how well --multi-label finds both and no other."""

import random
from pathlib import Path
from statistics import fmean
from typing import Any

import vidlens
from benchmarks.inputs import label_of
from benchmarks.joining import frames_of, join, sample_sets
from benchmarks.tasks import read_tasks
from vidlens.params import Params
from vidlens.params.document import flatten
from vidlens.store.cache import scratch_folder

PAIRS, EXAMPLES = 15, 5  # for each set, and for each class


def figures(results: Any, truth: dict[str, set[str]]) -> dict[str, float]:
    right = sum(len(truth[row.video] & set(row.labels)) for row in results)
    predicted, true = sum(len(row.labels) for row in results), sum(map(len, truth.values()))
    return {
        "f1": 2 * right / (predicted + true),
        "precision": right / max(1, predicted),
        "recall": right / true,
    }


def measure(folder: Path, scratch: Path, settings: dict[str, Any]) -> dict[str, Any]:
    """No clip of a pair shares its source video with an example."""
    task, generator, truth = read_tasks(folder)[0], random.Random(0), dict[str, set[str]]()
    draw = task.draws()[0]
    clips = [task.videos[row] for row in draw.test]
    while len(truth) < PAIRS:
        pair = generator.sample(clips, 2)
        if len(labels := {label_of(clip.name) for clip in pair}) == 2:
            join([*map(frames_of, pair)], scratch / "pairs" / f"{len(truth)}.mp4")
            truth[f"{len(truth)}.mp4"] = labels
    for example in (task.videos[row] for row in draw.examples(EXAMPLES)):
        (link := scratch / "examples" / example.name).parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(example.path.resolve())
    return {
        title: figures(
            vidlens.classify(
                scratch / "pairs", task.classes, support=support, multi_label=True, settings=settings
            ),
            truth,
        )
        for title, support in {"names": None, "examples": scratch / "examples"}.items()
    }


def run(videos: Path | None, params: Params) -> dict[str, Any]:
    sets, settings = {}, flatten(params.model_dump(include={"features", "motion", "compute"}))
    for name, folder in sample_sets(videos, "kinetics", "ucf101").items():
        with scratch_folder() as scratch:
            sets[name] = measure(folder, scratch, settings)
    means = {title: fmean(one[title]["f1"] for one in sets.values()) for title in ("names", "examples")}
    return {"mean_f1": means, "sets": sets}
