"""Falls seen by a ceiling camera, each video left out of training in turn, and what stillness costs."""

import csv
import io
import time
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import vidlens
from benchmarks.inputs import empty_cache
from benchmarks.joining import FPS, frames_of, join, sample_sets
from vidlens.metrics import overlaps
from vidlens.results import Segment
from vidlens.store.cache import scratch_folder
from vidlens.video.find import find_videos
from vidlens.video.source import Video

EVENT = "falling"
BUSY_SECONDS = 28, 38  # of the first video: a fall
Row = dict[str, str]  # video, start_seconds, end_seconds, label


def train(folder: Path, rows: Sequence[Row]) -> Any:
    with scratch_folder() as scratch, redirect_stderr(io.StringIO()):
        with (scratch / "spans.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return vidlens.train(folder, scratch / "spans.csv")


def events_in(segments: Sequence[Segment]) -> list[tuple[float, float]]:
    return [(one.start_seconds, one.end_seconds) for one in segments if one.label == EVENT]


def leave_one_out(folder: Path, names: Sequence[str], rows: Sequence[Row]) -> dict[str, Any]:
    """An event is found if a segment of its class overlaps it. Such a segment that overlaps none is false."""
    falls_found, false_alarms, right = 0, {}, []
    for name in names:
        segments = train(folder, [row for row in rows if row["video"] != name]).timeline(folder / name)
        spans = [
            (float(row["start_seconds"]), float(row["end_seconds"]), row["label"])
            for row in rows
            if row["video"] == name
        ]
        true, predicted = [span[:2] for span in spans if span[2] == EVENT], events_in(segments)
        falls_found += int(overlaps(true, predicted).sum())
        false_alarms[name] = int((~overlaps(predicted, true)).sum())
        for second in np.arange(0.5, segments[-1].end_seconds):
            label = next((label for start, end, label in spans if start <= second < end), "background")
            right.append(label == next(one.label for one in segments if one.end_seconds > second))
    return {
        "events": sum(row["label"] == EVENT for row in rows),
        "found": falls_found,
        "false_alarms": false_alarms,
        "right_seconds": 100 * float(np.mean(right)),
    }


def empty_room(video: Video, seconds: int) -> Iterator[np.ndarray]:
    """Its last three seconds, there and back, so that the camera's own noise goes on."""
    last = list(frames_of(video))[-3 * FPS :]
    return islice(cycle(last + last[::-1]), seconds * FPS)


def stillness(folder: Path, video: Video, rows: Sequence[Row]) -> dict[str, Any]:
    """From an empty cache: the video's busy middle, alone and within nine times as much empty room."""
    model, (start, end) = train(folder, [row for row in rows if row["video"] != video.name]), BUSY_SECONDS
    runs: dict[str, Any] = {}
    with scratch_folder() as scratch:
        for name, quiet in {"warm-up": None, "busy": 0, "still": 9 * (end - start) // 2}.items():
            busy = islice(frames_of(video), start * FPS, (start + 2 if quiet is None else end) * FPS)
            around = [empty_room(video, quiet or 0) for _ in range(2)]
            *_, duration = join([around[0], busy, around[1]], path := scratch / f"{name}.mp4")
            with empty_cache():
                before = time.perf_counter(), core_seconds()
                segments = model.timeline(path)
                runs[name] = {
                    "seconds_a_second": (time.perf_counter() - before[0]) / duration,
                    "core_seconds_a_second": (core_seconds() - before[1]) / duration,
                    "events": [
                        [since - (quiet or 0), to - (quiet or 0)] for since, to in events_in(segments)
                    ],
                }
    del runs["warm-up"]
    return runs | {"ratio": runs["still"]["core_seconds_a_second"] / runs["busy"]["core_seconds_a_second"]}


def core_seconds() -> float:
    """With those of the processes that decode."""
    return sum(
        sum(one.cpu_times()[:4]) for one in (psutil.Process(), *psutil.Process().children(recursive=True))
    )


def run(videos: Path | None) -> dict[str, Any]:
    """`videos` has ../segments.csv beside it."""
    [folder] = sample_sets(videos, "rooms").values()
    rows = list(csv.DictReader((folder.parent / "segments.csv").read_text().splitlines()))
    clips = find_videos([folder])
    names = [clip.name for clip in clips]
    return {
        "all classes labelled": leave_one_out(folder, names, rows),
        "only falls labelled": leave_one_out(folder, names, [row for row in rows if row["label"] == EVENT]),
        "stillness": stillness(folder, clips[0], rows),
    }
