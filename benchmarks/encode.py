"""Frames a second from file to feature, all 8 frames of each clip, with the models loaded.

The ratio is to the fastest peer that is installed.
"""

import time
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cosine_similarity

from benchmarks import peers
from benchmarks.inputs import collection, empty_cache
from vidlens.features.source import FeatureSource, stacked
from vidlens.params.compute import ComputeParams
from vidlens.params.features import FeaturesParams
from vidlens.video.find import find_videos
from vidlens.video.source import Sample

CLIPS = 16
REPEATS = 3


def ours(source: FeatureSource) -> peers.Peer:
    def encode(paths: Sequence[Path]) -> np.ndarray:
        with empty_cache():
            by_path = {video.path: video for video in find_videos(paths)}
            wanted = {
                str(number): Sample.even(video, peers.FRAMES).frames(range(peers.FRAMES))
                for number, video in enumerate(by_path[path] for path in paths)
            }
            return np.stack([stacked(items) for _, items in source.encode(wanted)])

    return encode


def race(
    contestants: dict[str, peers.Peer], paths: Sequence[Path]
) -> tuple[dict[str, float], dict[str, np.ndarray]]:
    """Each one's median frames a second, taking turns, and its features."""
    rates: dict[str, list[float]] = {name: [] for name in contestants}
    features = {name: encode(paths[:1]) for name, encode in contestants.items()}  # warms up
    for _ in range(REPEATS):
        for name, encode in contestants.items():
            start = time.perf_counter()
            features[name] = encode(paths)
            rates[name].append(len(paths) * peers.FRAMES / (time.perf_counter() - start))
    return {name: median(values) for name, values in rates.items()}, features


def cosines(features: np.ndarray, reference: np.ndarray) -> dict[str, float]:
    values = cosine_similarity(
        torch.from_numpy(features).float(), torch.from_numpy(reference).float(), dim=-1
    )
    return {"mean": values.mean().item(), "least": values.min().item()}


def run(videos: Path | None) -> dict[str, Any]:
    clips = collection(videos).videos
    paths = [video.path for video in clips[:: max(1, len(clips) // CLIPS)][:CLIPS]]
    compute = ComputeParams(device="cpu")
    source, exact = (
        FeatureSource(FeaturesParams(precision=name, exact_frames=True), compute) for name in ("auto", "fp32")
    )
    contestants = {"vidlens": ours(source), "plain": peers.plain(source.encoder.model)}
    with empty_cache() as scratch:
        if find_spec("openvino"):
            files = peers.convert_for_openvino(source.encoder.model, scratch, paths)
            contestants |= {name: peers.openvino(file) for name, file in files.items()}
        rates, features = race(contestants, paths)
    fastest = max(rates.keys() - {"vidlens"}, key=lambda peer: rates[peer])
    reference = ours(exact)(paths)
    return {
        "ratio": rates["vidlens"] / rates[fastest],
        "against": fastest,
        "frames_per_second": rates,
        "precision": source.encoder.precision,
        # The plain script scales frames differently.
        "cosine_to_fp32": {name: cosines(values, reference) for name, values in features.items()},
        "clips": len(paths),
    }
