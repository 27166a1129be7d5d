"""Videos as one frame a second. A second in which nothing changed is not encoded: the last one stands in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch

from vidlens.compute.items import Task, map_items
from vidlens.compute.skips import Kept
from vidlens.console import say
from vidlens.errors import UnreadableVideo
from vidlens.features.clips import Clips
from vidlens.features.source import FeatureSource
from vidlens.features.stillness import changed_frames
from vidlens.features.tasks import EncoderSpec
from vidlens.params.compute import ComputeParams
from vidlens.store.cache import Arrays, ItemCache
from vidlens.store.code import code_digest
from vidlens.video import decode
from vidlens.video.source import Sample, Span, Video

STRETCH_SECONDS = 120  # decoded and cached together, so an interrupted run loses no more
UNENCODED = decode.Square(128)  # frames that are only compared


@dataclass(frozen=True)
class Footage:
    """A video cut into equal parts of about a second, which are called its seconds."""

    video: Video
    duration_seconds: float
    rows: np.ndarray  # (seconds,) the frame that stands for each; it rises by one at each change
    seconds: np.ndarray  # (frames,) when each is shown
    features: np.ndarray  # (frames, dim) float16; dim is 0 if there was no encoder
    lengths: np.ndarray  # (frames,) of those vectors

    def __len__(self) -> int:
        return len(self.rows)

    def time(self, second: int) -> float:
        """When that part starts."""
        return self.duration_seconds * second / len(self)

    def part(self, start: int, end: int) -> Video:
        """Seconds `start` to `end`, named by their times."""
        name = f"{self.video.name} at {self.time(start):.1f}-{self.time(end):.1f} s"
        return replace(self.video, name=name, span=Span(len(self), int(start), int(end)))

    def holds(self, video: Video) -> bool:
        """Whether it is one of this footage's `part`s, and has features here."""
        return bool(self.features.size and video.span and video.span.parts == len(self))

    def clips(self, parts: Sequence[Video], source: FeatureSource) -> Clips:
        """The features of some `part`s."""
        positions = np.array([Sample.even(part, source.params.frames).positions for part in parts], np.int32)
        rows = self.rows[positions]
        features = source.through_temporal_head(torch.from_numpy(self.features[rows])).numpy()
        identities, spans = [part.identity for part in parts], np.full(len(parts), len(self))
        return Clips(list(parts), identities, spans, positions, self.seconds[rows], features, source.origin)


class Stretch(NamedTuple):
    video: Video
    parts: int  # the video's seconds
    first: int


class Changes(NamedTuple):
    changed: np.ndarray  # (seconds,) bool
    pixels: np.ndarray  # of the frames that changed
    seconds: np.ndarray


@dataclass(frozen=True)
class ScanSeconds(Task):
    encoder: EncoderSpec | None
    batch_frames: int
    batch_size: int
    exact: bool = True  # see `decode.read_frames`
    kind = "seconds"

    def key(self, item: Stretch) -> object:
        code = self.encoder.key(ScanSeconds) if self.encoder else [code_digest(ScanSeconds)]
        return [*code, *item.video.picture_key, *item[1:], self.exact]

    def read(self, items: Sequence[Stretch]) -> list[Changes]:
        sizing, read = self.encoder.load().sizing if self.encoder else UNENCODED, []
        for video, count, first in items:
            frames = decode.read_frames(
                video, count, range(count)[first:][:STRETCH_SECONDS], sizing, exact=self.exact
            )
            changed = changed_frames(frames.pixels)
            read.append(Changes(changed, frames.pixels[changed], frames.seconds[changed]))
        return read

    def compute(self, inputs: Sequence[Changes]) -> list[Arrays]:
        pixels = torch.from_numpy(np.concatenate([changes.pixels for changes in inputs]))
        features = torch.zeros(len(pixels), 0)
        if self.encoder:
            embed = self.encoder.load().embed_frames
            features = torch.cat([embed(batch) for batch in pixels.split(self.batch_frames)])
        return [
            {
                "changed": changes.changed,
                "seconds": changes.seconds,
                "features": part.half().numpy(),
                "lengths": part.norm(dim=1).numpy(),
            }
            for changes, part in zip(inputs, features.split([len(one.pixels) for one in inputs]), strict=True)
        ]


def scan_task(source: FeatureSource | None) -> ScanSeconds:
    if source is None:
        return ScanSeconds(None, 1, 1)
    stretches = 8 if source.encoder.precision == "fp16" else 1  # only several short videos fill a GPU
    return ScanSeconds(source.encoder, source.batch_frames, stretches, source.params.exact_frames)


def footage_key(task: ScanSeconds, video: Video) -> object:
    return [code_digest(_joined), task.key(Stretch(video, 0, 0))]


def scan(videos: Sequence[Video], source: FeatureSource | None, compute: ComputeParams) -> Kept[Footage]:
    """In order. Without a source, only the changes are found.

    A finished video is one more cache item, so that asking again opens no video and reads one item for each.
    """
    task, cache, footage = scan_task(source), ItemCache("footage"), Kept[Footage]()
    keys = {video: footage_key(task, video) for video in videos}
    items = {video: cache.get(key) for video, key in keys.items()}
    missing = [video for video, item in items.items() if item is None]
    for video, result in _joined(missing, task, compute) if missing else ():
        if isinstance(result, str):
            footage.skipped[video.name] = result
        else:
            cache.put(keys[video], result)
            items[video] = result
    for video, item in items.items():
        if item:
            rows, duration = item["changed"].cumsum() - 1, float(item["duration"])
            footage.append(Footage(video, duration, rows, item["seconds"], item["features"], item["lengths"]))
    return footage


def _joined(
    videos: Sequence[Video], task: ScanSeconds, compute: ComputeParams
) -> Iterator[tuple[Video, Arrays | str]]:
    """Each video's stretches as one item, or the reason why it cannot be read."""
    durations, stretches = {}, {}
    for video in videos:
        try:
            durations[video] = decode.duration_seconds(video)
        except UnreadableVideo as error:
            say(f"skipped {video.name}: {error}")
            yield video, str(error)
            continue
        count = max(1, round(durations[video]))
        for first in range(0, count, STRETCH_SECONDS):
            name = f"{video.name} from {first} s" if count > STRETCH_SECONDS else video.name
            stretches[name] = Stretch(video, count, first)
    mapped = map_items(task, {name: [stretch] for name, stretch in stretches.items()}, compute)
    for video, group in groupby(mapped, lambda pair: stretches[pair[0]].video):
        names, results = zip(*group, strict=True)
        if len(names) * STRETCH_SECONDS >= stretches[names[0]].parts:
            joined = {key: np.concatenate([item[key] for [item] in results]) for key in results[0][0]}
            yield video, joined | {"duration": np.array(durations[video])}
    for name, reason in mapped.skipped.items():
        yield stretches[name].video, reason
