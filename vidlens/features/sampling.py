"""Which frames stand for a video. They are spent only where the answer is in doubt."""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np
import torch
from torch import Tensor

from vidlens.features.clips import LOGIT_SCALE, Clips, pool
from vidlens.features.source import FeatureSource, stacked
from vidlens.video.source import Sample, Video

LONGEST_GAP_SECONDS = 10  # between the frames of a video that stops early: a long one may change subject
NEIGHBOURS = 16  # spans of one video that are decoded in one pass
CHUNK = 1024  # clips whose features are in float32 at a time


def rounds(frames: int) -> list[list[int]]:
    """Growing sets of positions, each spread over the video. For 8: [2, 5], then 4 of them, 6 and all."""
    order = list(dict.fromkeys([int(0.3125 * frames), int(0.6875 * frames)]))
    while len(order) < frames:
        order.append(max(range(frames), key=lambda position: min(abs(position - taken) for taken in order)))
    sizes = {6, frames, *(2**power for power in range(1, frames.bit_length()))}
    return [sorted(order[:size]) for size in sorted({min(size, frames) for size in sizes})]


def in_doubt(features: Tensor, texts: Tensor, stop_margin: float, seen: int) -> np.ndarray:
    """Whether the other frames could change the best class. features: (clips, time, dim), from `seen` frames.

    After two frames it must lead a usual rival by `stop_margin` logits. Further frames move a lead in
    proportion to the error of a mean of `seen`, and to the distance between the two texts.
    """
    logits, time = LOGIT_SCALE * pool(features) @ texts.T, features.shape[1]
    error = math.sqrt((1 / seen - 1 / time) / (1 / 2 - 1 / time))  # beside that of two frames
    highest, best = logits.max(1, keepdim=True)
    distances = torch.cdist(texts[best[:, 0]], texts).scatter(1, best, 0)
    usual = distances.sum(1, keepdim=True) / (len(texts) - 1)
    nearness = (distances / usual).nan_to_num(1).clamp_max(1)  # with no other text, nothing is ever clear
    return (highest - logits < stop_margin * error * nearness).any(1).numpy()


def encode_clips(source: FeatureSource, videos: Sequence[Video], class_texts: Sequence[Tensor] = ()) -> Clips:
    """Encode each video until its best class is clear in every list of `class_texts`; without any, whole.

    Which frames a video gets depends on that video and the classes alone, not on the cache or its company.
    """
    if source.backend.gives != "frames":
        return _encode_together(source, videos)
    time, stop_margin = source.params.frames, source.params.stop_margin
    samples = [Sample.even(video, time) for video in videos]
    clips = _blank(source, samples, time, 0)
    rows = {video.name: row for row, video in enumerate(videos)}
    doubtful = list(rows.values())
    for slots in rounds(time)[0 if class_texts and stop_margin else -1 :]:
        nearest = np.abs(np.arange(time)[:, None] - slots).argmin(1)
        wanted = {videos[row].name: samples[row].frames(slots) for row in doubtful}
        mapped, done = source.encode(wanted), []
        for name, items in mapped:
            if not clips.features.size:
                clips = _blank(source, samples, time, len(items[0]["feature"]))
            done.append(row := rows[name])
            clips.positions[row] = np.array([frame.positions[0] for frame in wanted[name]])[nearest]
            clips.seconds[row] = stacked(items, "seconds")[nearest]
            clips.features[row] = stacked(items)[nearest]
        clips.skipped.update(mapped.skipped)
        doubtful = []
        for chunk in (done[first : first + CHUNK] for first in range(0, len(done), CHUNK)):
            features = source.through_temporal_head(torch.from_numpy(clips.features[chunk]))
            clips.features[chunk] = features.numpy()
            unsure = np.diff(clips.seconds[chunk]).max(1, initial=0) > LONGEST_GAP_SECONDS
            for texts in class_texts if len(slots) < time else ():
                unsure |= in_doubt(features, texts, stop_margin or 0, len(slots))
            doubtful += [row for row, more in zip(chunk, unsure, strict=True) if more]
    return _readable(clips)


def _encode_together(source: FeatureSource, videos: Sequence[Video]) -> Clips:
    samples = [Sample.even(video, source.params.frames, finer=source.params.frames) for video in videos]
    groups: dict[str, list[int]] = {}  # rows, by the first one's name
    for _, run in groupby(range(len(videos)), lambda row: (videos[row].path, samples[row].parts)):
        rows = list(run)
        for first in range(0, len(rows), NEIGHBOURS):
            groups[videos[rows[first]].name] = rows[first : first + NEIGHBOURS]
    mapped = source.encode({name: [samples[row] for row in rows] for name, rows in groups.items()})
    clips = _blank(source, samples, 1, 0)
    for name, items in mapped:
        if not clips.features.size:
            clips = _blank(source, samples, 1, len(items[0]["feature"]))
        for row, item in zip(groups[name], items, strict=True):
            clips.positions[row] = samples[row].positions[source.params.frames // 2]
            clips.seconds[row], clips.features[row] = item["seconds"], item["feature"]
    for name, reason in mapped.skipped.items():
        clips.skipped.update({videos[row].name: reason for row in groups[name]})
    return _readable(clips)


def _blank(source: FeatureSource, samples: Sequence[Sample], time: int, dim: int) -> Clips:
    """The first result tells `dim`."""
    spans = np.array([sample.parts for sample in samples], int)
    return Clips.blank([sample.video for sample in samples], spans, time, dim, source.origin)


def _readable(clips: Clips) -> Clips:
    return clips.take([row for row, name in enumerate(clips.names) if name not in clips.skipped])


def encode_views(source: FeatureSource, clips: Clips, views: int) -> Tensor:
    """(clips, views, time, dim), the clean view first. Views show the frames that the clean one shows."""
    features = torch.from_numpy(clips.features)[:, None].repeat(1, views, 1, 1)
    if views == 1 or source.backend.gives != "frames":
        return features
    rows = {video.name: row for row, video in enumerate(clips.videos)}
    wanted = {
        name: [
            Sample(clips.videos[row].augmented(("augmix",), view), int(clips.spans[row]), (int(position),))
            for view in range(1, views)
            for position in np.unique(clips.positions[row])
        ]
        for name, row in rows.items()
    }
    for name, items in source.encode(wanted):
        repeats = np.unique(clips.positions[rows[name]], return_inverse=True)[1]
        augmented = stacked(items).reshape(views - 1, -1, features.shape[-1])[:, repeats]
        features[rows[name], 1:] = source.through_temporal_head(torch.from_numpy(augmented))
    return features
