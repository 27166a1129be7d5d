"""Enhanced clips: the sampled frames of each video, after the chosen steps, as a lossless file."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vidlens.compute.items import Task, map_items
from vidlens.compute.skips import Kept
from vidlens.models.enhancers import ENHANCERS, Enhancer, enhancer_class
from vidlens.params.compute import ComputeParams
from vidlens.params.enhance import EnhanceParams
from vidlens.store.cache import Arrays, as_array, fingerprint
from vidlens.store.code import code_digest
from vidlens.store.digest import digest
from vidlens.store.files import write_file
from vidlens.video import decode
from vidlens.video.source import Sample, Video
from vidlens.video.write import encode_video


@functools.lru_cache(maxsize=1)
def _steps(params: EnhanceParams, device: str, precision: str, identity: str) -> list[Enhancer]:
    """`identity` is here so that a checkpoint that was replaced is loaded anew."""
    return [enhancer_class(step)(params, device, precision) for step in params.steps]


@dataclass(frozen=True)
class Enhance(Task):
    params: EnhanceParams
    frames: int
    device: str
    precision: str
    identity: object
    kind = "enhanced"

    def key(self, item: Video) -> object:
        return [code_digest(Enhance), self.identity, self.params.long_side, self.frames, item.key]

    def read(self, items: Sequence[Video]) -> list[decode.Frames]:
        sizing = decode.Within(self.params.long_side)
        clips = []
        for item in items:
            frames = decode.read_frames(*Sample.even(item, self.frames, finer=self.frames), sizing)
            share = (item.span.end - item.span.start) / item.span.parts if item.span else 1
            clips.append(replace(frames, duration_seconds=share * frames.duration_seconds))
        return clips

    def compute(self, inputs: Sequence[decode.Frames]) -> list[Arrays]:
        [frames] = inputs
        pixels = frames.pixels
        for step in _steps(self.params, self.device, self.precision, fingerprint(self.identity)):
            pixels = step(pixels)
        # The clip lasts as long as the video, unless its frames would be too close for the file's clock.
        fps = min(self.frames / frames.duration_seconds, 100)
        return [{"file": as_array(encode_video(pixels, fps, lossless=True))}]


def enhance_videos(
    videos: Sequence[Video],
    params: EnhanceParams,
    frames: int,
    compute: ComputeParams,
    folder: Path,
) -> Kept[Video]:
    """Clips of exactly `frames` frames in `folder`, under the videos' names. Without steps, the videos."""
    if not params.steps:
        return Kept(videos)
    identity = [
        [code_digest(ENHANCERS[step]), enhancer_class(step).identity(params)] for step in params.steps
    ]
    precision = "fp32"
    if any(enhancer_class(step).mixed_precision for step in params.steps):
        from vidlens.compute.device import pick_precision  # imports torch

        precision = pick_precision(params.precision, compute)
        identity.append(["precision", precision])
    task = Enhance(params, frames, compute.device, precision, identity)
    named, clips = {video.name: video for video in videos}, []
    mapped = map_items(task, {name: [video] for name, video in named.items()}, compute)
    for name, [item] in mapped:
        path = folder / f"{fingerprint(named[name].key)}.mkv"
        write_file(path, item["file"].tobytes())
        clips.append(Video(name, path, digest(path)))
    return Kept(clips, mapped.skipped)
