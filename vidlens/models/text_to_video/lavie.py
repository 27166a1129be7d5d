"""LaVie's base model: its own UNet, with Stable Diffusion 1.4's text encoder and decoder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from diffusers import DDPMScheduler
from transformers import CLIPTokenizer

from vidlens.errors import UsageError
from vidlens.models.text_to_video import Generator, Sampling
from vidlens.models.text_to_video.lavie_unet import build_unet, load_unet
from vidlens.models.text_to_video.parts import INDEX, load_network
from vidlens.models.weights import loading, model_file, pretrained, read_checkpoint, read_config, revision

CHECKPOINT = "lavie_base.pt"
LATENT_SCALE = 0.18215


@dataclass(frozen=True)
class LaVie:
    tokenizer: Any
    text_encoder: Any
    unet: Any
    vae: Any
    sampling: Sampling

    def __call__(self, prompt: str, noise: torch.Generator) -> np.ndarray:
        """(time, height, width, 3) in [0, 1]."""
        latents = self._denoise(prompt, noise).to(self.vae.dtype) / LATENT_SCALE
        images = torch.cat([self.vae.decode(frame).sample for frame in latents.split(1)])
        return (images.float() / 2 + 0.5).permute(0, 2, 3, 1).cpu().numpy()

    def _denoise(self, prompt: str, noise: torch.Generator) -> torch.Tensor:
        sampling, device = self.sampling, self.unet.device
        texts = ["", prompt] if sampling.guidance > 1 else [prompt]
        length = self.text_encoder.config.max_position_embeddings
        ids = self.tokenizer(
            texts, padding="max_length", max_length=length, truncation=True, return_tensors="pt"
        ).input_ids
        text = self.text_encoder(ids.to(device)).last_hidden_state.repeat_interleave(sampling.frames, dim=0)

        # Linear betas, which are not Stable Diffusion's.
        scheduler = DDPMScheduler(beta_start=0.0001, beta_end=0.02, beta_schedule="linear", clip_sample=False)
        scheduler.set_timesteps(sampling.steps)
        shrink = 2 ** (len(self.vae.config.block_out_channels) - 1)
        shape = (
            sampling.frames,
            self.unet.config.in_channels,
            sampling.height // shrink,
            sampling.width // shrink,
        )
        latents = torch.randn(shape, generator=noise).to(device)
        for step in scheduler.timesteps:
            clips = latents.to(self.unet.dtype).repeat(len(texts), 1, 1, 1)  # (texts * time, 4, h, w)
            predicted = self.unet(clips, step, text).sample.float().chunk(len(texts))
            guided = predicted[0] + sampling.guidance * (predicted[-1] - predicted[0])
            latents = scheduler.step(guided, step, latents, generator=noise).prev_sample
        return latents


def weights(source: str, checkpoint: str) -> object:
    file = _checkpoint_file(checkpoint)
    return [
        revision(str(file) if Path(checkpoint).exists() else checkpoint, CHECKPOINT),
        revision(source, INDEX),
    ]


def load(
    _generator: Generator,
    source: str,
    checkpoint: str,
    sampling: Sampling,
    dtype: torch.dtype,
    device: torch.device,
) -> LaVie:
    with loading(source), torch.device("meta"):
        unet = build_unet(read_config(source, "unet/config.json"), sampling.frames)
    saved = read_checkpoint(_checkpoint_file(checkpoint))
    load_unet(unet, saved.get("ema", saved), checkpoint, dtype, device)
    return LaVie(
        pretrained(CLIPTokenizer, source, INDEX, subfolder="tokenizer"),
        load_network(source, "text_encoder", dtype).to(device),
        unet,
        load_network(source, "vae", dtype).to(device),
        sampling,
    )


def _checkpoint_file(checkpoint: str) -> Path:
    path = Path(checkpoint)
    if path.is_file():
        return path
    if path.suffix in (".pt", ".pth", ".safetensors"):
        raise UsageError(f"generate.checkpoint: {checkpoint} does not exist.")
    return model_file(checkpoint, CHECKPOINT)
