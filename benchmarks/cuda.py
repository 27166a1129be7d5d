"""Encoding on a GPU beside a DataLoader and the stock model in fp16, and agreement with the CPU.

SigLIP B/16 has random weights here, so that nothing is downloaded. Speed does not depend on them.
"""

import json
import time
from pathlib import Path
from typing import Any

import torch
from transformers import SiglipConfig, SiglipModel

from benchmarks import peers
from benchmarks.encode import cosines, ours, race
from benchmarks.inputs import collection, empty_cache
from tests.tiny import letter_tokenizer
from vidlens import Classifier
from vidlens.errors import UsageError
from vidlens.features.source import FeatureSource
from vidlens.params.compute import ComputeParams
from vidlens.params.features import FeaturesParams

BATCH = 256
PAPER = {"testv.views": 32, "testv.close_margin": None, "testv.logits": "tip-x", "features.stop_margin": None}


def random_siglip(folder: Path) -> str:
    torch.manual_seed(0)
    SiglipModel(SiglipConfig()).save_pretrained(folder)
    letter_tokenizer(64).save_pretrained(folder)
    processor = {
        "image_processor_type": "SiglipImageProcessor",
        "image_mean": [0.5] * 3,
        "image_std": [0.5] * 3,
    }
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))
    return str(folder)


@torch.inference_mode()
def model_alone(source: FeatureSource) -> dict[str, float]:
    """Frames a second once they are decoded, including the copy to the GPU."""
    stock = SiglipModel.from_pretrained(source.encoder.model, dtype=torch.float16).cuda()
    pixels = torch.randint(256, (BATCH, 224, 224, 3), dtype=torch.uint8)
    contestants = {
        "vidlens": source.encoder.load().embed_frames,
        "stock": lambda some: stock.get_image_features(
            some.cuda().permute(0, 3, 1, 2).half() / 127.5 - 1
        ).pooler_output.cpu(),
    }
    rates = {}
    for name, embed in contestants.items():
        embed(pixels)
        start = time.perf_counter()
        for _ in range(10):
            embed(pixels)
        rates[name] = 10 * BATCH / (time.perf_counter() - start)
    return rates


def run(videos: Path | None) -> dict[str, Any]:
    if not torch.cuda.is_available():
        raise UsageError("This benchmark needs a CUDA device.")
    clips = collection(videos)
    paths = [video.path for video in clips.videos]
    with empty_cache() as scratch:
        model = random_siglip(scratch / "siglip")
        gpu = FeatureSource(FeaturesParams(model=model), ComputeParams(device="cuda"))
        cpu = FeatureSource(FeaturesParams(model=model, precision="fp32"), ComputeParams(device="cpu"))
        rates, features = race({"vidlens": ours(gpu), "script": peers.competent(model, "cuda")}, paths)
        settings = PAPER | {"features.model": model, "features.exact_frames": True}
        classifier = Classifier(clips.label_lists["own"], method="testv", settings=settings)
        classifier.classify(paths[:2])
        start = time.perf_counter()
        classifier.classify(paths[2:])
        paper_seconds = (time.perf_counter() - start) / len(paths[2:])
        return {
            "ratio": rates["vidlens"] / rates["script"],
            "frames_per_second_from_files": rates,
            "frames_per_second_of_the_model": model_alone(gpu),
            "cosine_to_cpu_fp32": cosines(features["vidlens"][:16], ours(cpu)(paths[:16])),
            "seconds_per_video_with_32_views": paper_seconds,
            "clips": len(paths),
        }
