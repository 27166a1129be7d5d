"""The paper's augmentations. A view is decided by its number and the video's content alone."""

from collections.abc import Collection

import numpy as np
import torch

from vidlens.video.decode import Square, read_frames
from vidlens.video.source import Video
from vidlens.video.spans import even_positions

CROP_SCALES = (1, 0.875, 0.75, 0.66)  # TSN's multi-scale crop
JITTER_CHANCE, GRAYSCALE_CHANCE = 0.8, 0.2


def read_view(video: Video, frames: int, sizing: Square, augment: Collection[str], view: int) -> torch.Tensor:
    """(frames, side, side, 3) uint8 RGB. View 0 is the clean one."""
    from torchvision.transforms.v2 import functional

    cropped = view > 0 and "crop" in augment
    pixels = torch.from_numpy(
        read_frames(video, *even_positions(video, frames, finer=frames), None if cropped else sizing).pixels
    )
    if view == 0:
        return pixels
    random = np.random.default_rng([view, *video.content.encode()])
    images = pixels.movedim(-1, 1)
    if cropped:
        size = np.array(images.shape[-2:])
        steps = random.integers(len(CROP_SCALES) - 1) + random.integers(2, size=2)  # at most one step apart
        whole = size.min() if sizing.short_side else size  # the shape that the clean view has
        extent = np.ceil(whole * np.take(CROP_SCALES, steps)).astype(int)
        corner = random.integers(size - extent + 1)
        images = functional.resized_crop(
            images, *corner.tolist(), *extent.tolist(), [sizing.side, sizing.side]
        )
    if "flip" in augment and random.random() < 0.5:
        images = images.flip(-1)
    if "jitter" in augment and random.random() < JITTER_CHANCE:
        images = functional.adjust_brightness(images, random.uniform(0.6, 1.4))
        images = functional.adjust_contrast(images, random.uniform(0.6, 1.4))
        images = functional.adjust_saturation(images, random.uniform(0.8, 1.2))
    if "grayscale" in augment and random.random() < GRAYSCALE_CHANCE:
        images = functional.rgb_to_grayscale(images, 3)
    return images.movedim(1, -1).contiguous()
