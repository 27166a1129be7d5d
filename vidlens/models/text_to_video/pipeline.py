"""Any text-to-video pipeline of diffusers: ModelScope, Wan, LTX-Video, CogVideoX."""

from dataclasses import dataclass
from typing import Any

import diffusers
import numpy as np
import torch

from vidlens.errors import UsageError
from vidlens.models.text_to_video import Generator, Sampling
from vidlens.models.text_to_video.parts import INDEX, load_network
from vidlens.models.weights import pretrained, read_config, revision


@dataclass(frozen=True)
class Pipeline:
    pipeline: Any
    sampling: Sampling

    def __call__(self, prompt: str, noise: torch.Generator) -> np.ndarray:
        """(time, height, width, 3) in [0, 1]."""
        return self.pipeline(
            prompt=prompt,
            num_frames=self.sampling.frames,
            height=self.sampling.height,
            width=self.sampling.width,
            num_inference_steps=self.sampling.steps,
            guidance_scale=self.sampling.guidance,
            generator=noise,
            output_type="np",
        ).frames[0]


def weights(source: str, _checkpoint: str) -> object:
    return revision(source, INDEX)


def load(
    generator: Generator,
    source: str,
    _checkpoint: str,
    sampling: Sampling,
    dtype: torch.dtype,
    device: torch.device,
) -> Pipeline:
    index = read_config(source, INDEX)
    if (found := index.get("_class_name")) != generator.pipeline:
        raise UsageError(
            f'generate.model: "{source}" is a {found}, but generate.generator needs a {generator.pipeline}.'
        )
    parts = {
        name: load_network(source, name, torch.float32 if name in generator.fp32_parts else dtype)
        for name, entry in index.items()
        if isinstance(entry, list) and entry[0]
    }
    networks = {name: part for name, part in parts.items() if part is not None}
    pipeline = pretrained(getattr(diffusers, generator.pipeline), source, INDEX, **networks)
    pipeline.set_progress_bar_config(disable=True)
    pipeline.vae.enable_slicing()
    if generator.large:
        pipeline.vae.enable_tiling()
    if generator.large and device.type == "cuda":
        pipeline.enable_model_cpu_offload(device=device)
    else:
        pipeline.to(device)
    return Pipeline(pipeline, sampling)
