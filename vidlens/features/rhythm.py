"""A clip's rhythm: how much of its motion repeats at each frequency, across and up and down.

An encoder sees a few frames and no clock, so it hardly tells a walk's two steps a second from a run's three.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import affine_grid, avg_pool2d, grid_sample, interpolate

from vidlens.video import decode
from vidlens.video.source import Span, Video

HERTZ = torch.arange(1, 9) / 2
RHYTHM_SIZE = 2 * len(HERTZ)
FRAMES_A_SECOND, LONGEST_SECONDS = 15, 10  # of a longer clip, the middle is read
SIDE, WINDOW = 48, 5  # pixels of a frame, and of the square that is taken to move as one
DAMPING = 3e-3  # keeps flat and noisy regions still


def optical_flow(grey: Tensor) -> Tensor:
    """Lucas and Kanade's, from coarse to fine. (time, 1, side, side) -> (time - 1, 2, side, side) pixels."""
    flow = torch.zeros(len(grey) - 1, 2, 1, 1)
    for shrink in (4, 2, 1):
        frames = avg_pool2d(grey, shrink)
        side = frames.shape[-1]
        flow = 2 * interpolate(flow, side, mode="bilinear")
        places = affine_grid(torch.eye(2, 3)[None], [1, 1, side, side], align_corners=False)
        moved = places + flow.permute(0, 2, 3, 1) * 2 / side
        before, after = frames[:-1], grid_sample(frames[1:], moved, "bilinear", "border", False)
        (dy, dx), dt = torch.gradient((before + after) / 2, dim=(2, 3)), after - before
        products = torch.cat([dx * dx + DAMPING, dx * dy, dy * dy + DAMPING, dx * dt, dy * dt], 1)
        xx, xy, yy, xt, yt = avg_pool2d(products, WINDOW, 1, WINDOW // 2, count_include_pad=False).unbind(1)
        step = torch.stack([xy * yt - yy * xt, xy * xt - xx * yt], 1) / (xx * yy - xy * xy)[:, None]
        flow = flow + step.clamp(-1.5, 1.5)
    return flow


def rhythm(pixels: np.ndarray, seconds: np.ndarray) -> Tensor:
    """pixels: (time, side, side, 3) -> (RHYTHM_SIZE,) amplitudes that sum to 1, or zeros if nothing moves."""
    seconds, distinct = np.unique(seconds, return_index=True)
    if len(seconds) < 3:
        return torch.zeros(RHYTHM_SIZE)
    grey, times = torch.from_numpy(pixels[distinct]).float().mean(-1)[:, None], torch.from_numpy(seconds)
    flow = optical_flow((grey - grey.mean()) / grey.std().clamp_min(1))
    velocity = avg_pool2d(flow, 2).flatten(2) / times.diff().float()[:, None, None]  # (time, 2, places)
    velocity = velocity - velocity.median(2, keepdim=True).values  # the median is the camera
    phases = 2 * torch.pi * HERTZ[:, None] * (times[:-1] - times[0]).float()
    waves = torch.tensordot(torch.stack([phases.cos(), phases.sin()]), velocity - velocity.mean(0), 1)
    amplitudes = waves.square().mean((0, 3)).sqrt().flatten()
    return amplitudes / (amplitudes.sum() + 1e-3)


def measure(video: Video) -> np.ndarray:
    count = max(1, round(decode.duration_seconds(video) * FRAMES_A_SECOND))
    parts, start, end = video.span or Span(1, 0, 1)
    positions = range(start * count // parts, -(-end * count // parts))
    spare = max(0, len(positions) - FRAMES_A_SECOND * LONGEST_SECONDS) // 2
    frames = decode.read_frames(video, count, positions[spare : len(positions) - spare], decode.Square(SIDE))
    return rhythm(frames.pixels, frames.seconds).numpy()
