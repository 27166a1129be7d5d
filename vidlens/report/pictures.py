"""Frames as images that live inside the page."""

import base64
import io
from collections.abc import Iterable

import numpy as np
from PIL import Image

from vidlens.params.compute import ComputeParams
from vidlens.store.cache import Arrays, as_array
from vidlens.video import decode
from vidlens.video.cached import map_views
from vidlens.video.source import Video

QUALITY = 72


def jpeg(pixels: np.ndarray) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=QUALITY, optimize=True)
    return file.getvalue()


def _side_by_side(frames: np.ndarray) -> bytes:
    """frames: (time, height, width, 3) uint8."""
    return jpeg(np.hstack(list(np.pad(frames, [(0, 0), (0, 0), (1, 1), (0, 0)], constant_values=255))))


def address(data: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def is_present(video: Video) -> bool:
    """A saved model's clips, or a project's, may have moved or changed since they were scored."""
    return video.path.exists() and video.is_unchanged()


def strip(frames: np.ndarray) -> str:
    return address(_side_by_side(frames), "image/jpeg")


def png(pixels: np.ndarray) -> str:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return address(file.getvalue(), "image/png")


def heat_strip(frames: np.ndarray, maps: np.ndarray) -> str:
    """maps: (time, rows, columns) in [0, 1], stretched over their frames."""
    from matplotlib import colormaps

    size = frames.shape[2], frames.shape[1]
    heat = [Image.fromarray(one.astype(np.float32)).resize(size, Image.Resampling.BILINEAR) for one in maps]
    colours = colormaps["inferno"](np.stack([np.asarray(one) for one in heat]), bytes=True)[..., :3]
    return strip((0.45 * frames + 0.55 * colours).astype(np.uint8))


def _thumbnails(video: Video, frames: int, side: int) -> Arrays:
    pixels = decode.read_frames(video, frames, sizing=decode.Square(side, side), exact=False).pixels
    return {"jpeg": as_array(_side_by_side(pixels))}


def video_strips(videos: Iterable[Video], frames: int, side: int) -> dict[Video, str]:
    """A strip for each video that can still be read; the page does without the others."""
    calls = {str(video.path): (video, frames, side) for video in videos if is_present(video)}
    done = map_views("thumbnails", _thumbnails, calls, ComputeParams())
    return {calls[path][0]: address(item["jpeg"].tobytes(), "image/jpeg") for path, item in done.items()}
