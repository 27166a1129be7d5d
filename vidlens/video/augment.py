"""Random changes to a view's frames: "augmix" for TeST-V's erosion, and the PCA paper's four kinds."""

import threading
from collections.abc import Collection

import numpy as np
import torch
from torch import Tensor
from torchvision import tv_tensors
from torchvision.transforms import v2
from torchvision.transforms.v2 import functional

from vidlens.store.cache import seed_from
from vidlens.video.sizing import Square
from vidlens.video.source import Augmentation

CROP_SCALES = (1, 0.875, 0.75, 0.66)  # TSN's multi-scale crop
JITTER_CHANCE, GRAYSCALE_CHANCE = 0.8, 0.2
_GENERATOR = threading.Lock()  # torchvision draws from the process's one generator


def augment(pixels: np.ndarray, augmentation: Augmentation, content: str, sizing: Square) -> np.ndarray:
    """(time, height, width, 3) uint8 -> (time, side, side, 3). A frame is the same with others or alone."""
    images, (kinds, number) = torch.from_numpy(pixels).movedim(-1, 1), augmentation
    if "augmix" in kinds:
        images = _augmix(images, sizing.side, seed_from([content, number]))
    else:
        images = _as_in_pca(images, kinds, sizing, np.random.default_rng([number, *content.encode()]))
    return np.array(images.movedim(1, -1).numpy(), order="C")  # a model's rounding depends on the layout


def _augmix(images: Tensor, side: int, seed: int) -> Tensor:
    """Over a random crop and flip."""
    steps = [v2.RandomResizedCrop(side), v2.RandomHorizontalFlip(), v2.AugMix(severity=1, all_ops=False)]
    with _GENERATOR, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return v2.Compose(steps)(tv_tensors.Video(images)).as_subclass(Tensor)


def _as_in_pca(images: Tensor, kinds: Collection[str], sizing: Square, random: np.random.Generator) -> Tensor:
    if "crop" in kinds:
        size = np.array(images.shape[-2:])
        steps = random.integers(len(CROP_SCALES) - 1) + random.integers(2, size=2)  # at most one step apart
        whole = size.min() if sizing.short_side else size  # the shape that the clean view has
        extent = np.ceil(whole * np.take(CROP_SCALES, steps)).astype(int)
        corner = random.integers(size - extent + 1)
        images = functional.resized_crop(images, *corner.tolist(), *extent.tolist(), [sizing.side] * 2)
    if "flip" in kinds and random.random() < 0.5:
        images = images.flip(-1)
    if "jitter" in kinds and random.random() < JITTER_CHANCE:
        images = functional.adjust_brightness(images, random.uniform(0.6, 1.4))
        images = functional.adjust_contrast(images, random.uniform(0.6, 1.4))
        images = functional.adjust_saturation(images, random.uniform(0.8, 1.2))
    if "grayscale" in kinds and random.random() < GRAYSCALE_CHANCE:
        images = functional.rgb_to_grayscale(images, 3)
    return images
