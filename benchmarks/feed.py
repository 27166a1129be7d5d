"""Frames a second from files to an encoder that costs nothing, beside a DataLoader with a process a core.

The ratio is that on 1080p. Each turn includes starting the processes, and for vidlens also finding and
hashing the files, and writing and reading an empty item cache.
"""

import time
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

import psutil
import torch
from torch import Tensor

from benchmarks.inputs import collection, empty_cache
from benchmarks.peers import FRAMES, SIDE, loader
from benchmarks.seek import repeat, write_one_gop
from vidlens.compute.items import map_items
from vidlens.compute.pool import cores
from vidlens.compute.processes import stop_processes
from vidlens.features.tasks import EncoderSpec, EncodeSamples
from vidlens.params.compute import ComputeParams
from vidlens.store.digest import SETTLED_NS
from vidlens.video.find import find_videos
from vidlens.video.sizing import Square
from vidlens.video.source import Sample

FILES_A_CORE = {"small": 400, "1080p": 16}
TURNS = 2
BATCH_FRAMES = 64  # as on a GPU


class FreeEncoder:
    sizing = Square(SIDE)

    def __init__(self, *_: object) -> None:
        pass

    def embed_frames(self, pixels: Tensor) -> Tensor:
        return pixels.flatten(1)[:, :768].float()


def ours(folder: Path, exact: bool = False) -> int:
    """The number of frames encoded."""
    encoder = EncoderSpec("benchmarks.feed:FreeEncoder", "", None, "cpu", "fp32", "")
    with empty_cache():
        videos = find_videos([folder])
        wanted = {video.name: Sample.even(video, FRAMES).frames(range(FRAMES)) for video in videos}
        mapped = map_items(EncodeSamples(encoder, BATCH_FRAMES, exact), wanted, ComputeParams())
        frames = sum(len(items) for _, items in mapped)
    stop_processes()
    return frames


def script(folder: Path) -> int:
    batches = loader(sorted(folder.iterdir()), BATCH_FRAMES // FRAMES)
    return len(torch.cat([FreeEncoder().embed_frames(clips.flatten(0, 1)) for clips in batches]))


def copies(sources: Sequence[Path], count: int, folder: Path) -> Path:
    """Each ends in other bytes, which players ignore, or vidlens would decode only one of them."""
    folder.mkdir()
    for number, source in enumerate(islice(cycle(sources), count)):
        (folder / f"{number}{source.suffix}").write_bytes(
            source.read_bytes() + b"\0\0\0\x0cfree" + number.to_bytes(4)
        )
    return folder


def race(contestants: dict[str, Callable[[Path], int]], folder: Path, turns: int) -> dict[str, Any]:
    def cpu_seconds() -> float:
        return sum(psutil.Process().cpu_times()[:4])  # with the children that have ended

    rates: dict[str, list[float]] = {name: [] for name in contestants}
    cpu_rates: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(turns):
        for name, feed in contestants.items():
            start, cpu_start = time.perf_counter(), cpu_seconds()
            frames = feed(folder)
            rates[name].append(frames / (time.perf_counter() - start))
            cpu_rates[name].append(frames / (cpu_seconds() - cpu_start))
    return {
        "frames_per_second": {name: median(values) for name, values in rates.items()},
        "frames_per_cpu_second": {name: median(values) for name, values in cpu_rates.items()},
    }


def run(videos: Path | None) -> dict[str, Any]:
    """The small clips are `videos`. The 1080p ones are made here: H.264, 10 s, a keyframe every 2 s."""
    results = {}
    with empty_cache() as scratch:
        write_one_gop(scratch / "gop.mp4", frames=60, bit_rate="5M")
        repeat(scratch / "gop.mp4", scratch / "1080p.mp4", 5)
        small = [video.path for video in collection(videos).videos if video.path.is_file()]
        sources = {"small": small, "1080p": [scratch / "1080p.mp4"]}
        folders = {
            kind: copies(sources[kind], FILES_A_CORE[kind] * cores(), scratch / kind) for kind in sources
        }
        time.sleep(SETTLED_NS / 1e9)  # a file that was just written is hashed again after reading
        for kind, folder in folders.items():
            result = race({"vidlens": ours, "script": script}, folder, TURNS)
            rates, cpu_rates = result.values()
            results[kind] = {
                "ratio": rates["vidlens"] / rates["script"],
                "ratio_by_cpu_time": cpu_rates["vidlens"] / cpu_rates["script"],
                "files": FILES_A_CORE[kind] * cores(),
                **result,
            }
        exact = race({"vidlens": lambda folder: ours(folder, exact=True)}, folders["1080p"], 1)
    return {"ratio": results["1080p"]["ratio"], **results, "1080p_with_exact_frames": exact}
