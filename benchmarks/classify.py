"""The whole `vidlens classify` process with an empty item cache, on a folder and on one video.

On the folder, the peer is the fastest of OpenVINO's precisions, which encodes 8 frames a clip and no text.
The ratio is the default method's with the longest list of labels. On one video, the peer is a plain script.
"""

import json
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean, median
from typing import Any

from benchmarks import peers
from benchmarks.inputs import collection, empty_cache, label_of
from vidlens import Classifier
from vidlens.models.encoders import ENCODERS
from vidlens.params import Params
from vidlens.store.prune import cache_sizes

TURNS = 3
TRIAL_CLIPS = 8  # on which OpenVINO's faster precision is found


def seconds(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def ours(videos: Path, labels: list[str], scratch: Path) -> float:
    (scratch / "labels.json").write_text(json.dumps(labels))
    options = "--labels-file", scratch / "labels.json", "--out", scratch / "out.jsonl"
    return seconds("vidlens", "classify", videos, *options)


def one_video(video: Path, labels: list[str], model: str) -> dict[str, float]:
    """Medians, taking turns."""
    times: dict[str, list[float]] = {"vidlens": [], "plain script": []}
    for _ in range(TURNS):
        with empty_cache() as scratch:
            times["vidlens"].append(ours(video, labels, scratch))
        times["plain script"].append(seconds("benchmarks.plain_script", model, video, *labels))
    medians = {name: median(values) for name, values in times.items()}
    return medians | {"ratio": medians["plain script"] / medians["vidlens"]}


def fastest_openvino(paths: list[Path], model: str) -> tuple[str, float]:
    """Its name, and its seconds for all the videos."""
    with empty_cache() as scratch:
        files = peers.convert_for_openvino(model, scratch, paths)
        name = min(files, key=lambda name: seconds("benchmarks.peers", files[name], *paths[:TRIAL_CLIPS]))
        return name, seconds("benchmarks.peers", files[name], *paths)


def whole_folder(folder: Path, labels: list[str]) -> dict[str, float]:
    with empty_cache() as scratch:
        cold = ours(folder, labels, scratch)
        rows = [json.loads(line) for line in (scratch / "out.jsonl").read_text().splitlines()]
        frames, cached = cache_sizes()["frames"].items, ours(folder, labels, scratch)
    whole = Classifier(labels, settings={"features.stop_margin": None}).classify(folder)
    return {
        "seconds": cold,
        "seconds_when_cached": cached,
        "frames_per_clip": frames / len(rows),
        "top1": 100 * fmean(row["label"] == label_of(row["video"]) for row in rows),
        "top1_with_all_frames": 100 * fmean(row.label == label_of(row.video) for row in whole),
    }


def run(videos: Path | None) -> dict[str, Any]:
    clips = collection(videos)
    model, paths = ENCODERS[Params().features.encoder].model, [video.path for video in clips.videos]
    single = one_video(paths[0], clips.label_lists["own"], model)
    runs = {
        f"{len(labels)} labels": whole_folder(clips.folder, labels) for labels in clips.label_lists.values()
    }
    result = {"clips": len(paths), "folder": runs, "one video": single}
    if not find_spec("openvino"):
        return {"ratio": single["ratio"], "against": "the plain script, on one video", **result}
    peer, peer_seconds = fastest_openvino(paths, model)
    for measured in runs.values():
        measured["ratio"] = peer_seconds / measured["seconds"]
    last = list(runs.values())[-1]
    return {"ratio": last["ratio"], "against": peer, "peer_seconds": peer_seconds, **result}
