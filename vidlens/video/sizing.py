"""The sizes that frames may have, and the sizes that they are brought to."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from vidlens.errors import UnreadableVideo
from vidlens.video.source import Box

MAX_SIDE = 16384
MAX_PIXELS = 8192 * 8192

Size = tuple[int, int]  # width, height


@dataclass(frozen=True)
class Square:
    """How a frame becomes a square of `side` pixels."""

    side: int
    short_side: int | None = None  # scale to this, then crop the centre; None squashes the whole frame


@dataclass(frozen=True)
class Within:
    """Frames keep their shape, and shrink if their longer side is over `long_side` pixels."""

    long_side: int


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise UnreadableVideo(
            f"its frames are {width}x{height}; the limit is {MAX_SIDE} a side and {MAX_PIXELS:,} pixels"
        )


def layout(size: Size, sizing: Square | Within | None) -> tuple[Size, tuple[int, int, int, int]]:
    """The size to scale a frame to, and the (left, top, right, bottom) to keep of that."""
    width, height = size
    if isinstance(sizing, Square):
        short = sizing.short_side
        width, height = (side * short // min(size) if short else sizing.side for side in size)
        left, top = (width - sizing.side) // 2, (height - sizing.side) // 2
        return (width, height), (left, top, left + sizing.side, top + sizing.side)
    if sizing and max(size) > sizing.long_side:
        width, height = (max(1, round(side * sizing.long_side / max(size))) for side in size)
    return (width, height), (0, 0, width, height)


def resize(image: Image.Image, size: Size, sizing: Square | Within | None) -> np.ndarray:
    """Resize an upright image that is meant to be shown at `size`."""
    (width, height), (left, top, right, bottom) = layout(size, sizing)
    box = (
        left * image.width / width,
        top * image.height / height,
        right * image.width / width,
        bottom * image.height / height,
    )
    return np.asarray(image.resize((right - left, bottom - top), Image.Resampling.BICUBIC, box))


def crop(pixels: np.ndarray, box: Box, sizing: Square | Within | None) -> np.ndarray:
    """The box of a frame as it is shown, resized as if it were the whole picture."""
    left, top, right, bottom = (max(0, edge) for edge in box)
    if not (inside := pixels[top:bottom, left:right]).size:
        raise UnreadableVideo(
            f"the box {tuple(box)} holds none of its {pixels.shape[1]}x{len(pixels)} pixels"
        )
    image = Image.fromarray(inside)
    return resize(image, image.size, sizing)
