"""What the encoding tasks read, with an encoder that gives the number written on a frame."""

from dataclasses import replace

import numpy as np
import torch

from tests.clips import as_video
from tests.video.films import H264, counting, film, numbers
from vidlens.compute.items import map_items
from vidlens.features import tasks
from vidlens.features.tasks import EncoderSpec, EncodeSamples
from vidlens.params.compute import ComputeParams
from vidlens.video import decode, keyframes
from vidlens.video.source import Sample

ENCODER = EncoderSpec("tests.compute.test_feeding:Counter", "", None, "cpu", "fp32", "")


class Counter:
    sizing = decode.Square(64)

    def __init__(self, *_):
        pass

    def embed_frames(self, pixels):
        return torch.tensor(numbers(decode.Frames(pixels.numpy(), None, 0)))[:, None]


def test_exact_and_cheap_frames_are_cached_apart_with_true_times(tmp_path, monkeypatch):
    monkeypatch.setattr(keyframes, "SMALL_PIXELS", 0)
    wanted = {"a": [Sample(as_video(film(tmp_path / "a.mp4", counting(120), *H264)), 8, (1,))]}
    for exact, number in ((False, 25), (True, 22)):
        [(_, [item])] = map_items(EncodeSamples(ENCODER, 8, exact), wanted, ComputeParams())
        assert (item["feature"].item(), item["seconds"].item()) == (number, number / 10)


def test_overlapping_excerpts_are_decoded_in_one_pass(tmp_path, monkeypatch):
    video, calls, read_frames = as_video(film(tmp_path / "a.mp4", counting(20))), [], decode._read_frames
    monkeypatch.setattr(decode, "offload", lambda _, *given: calls.append(given) or read_frames(*given))
    windows = [(0, 2, 4), (2, 4, 6), (5, 5, 19)]
    excerpts = [Sample(replace(video, name=str(window)), 20, window) for window in windows]
    assert [
        tuple(numbers(clip)) for clip in EncodeSamples(ENCODER, 8, gives="clips").read(excerpts)
    ] == windows
    assert len(calls) == 1


def test_a_gpus_views_are_made_elsewhere_and_are_the_same(tmp_path, monkeypatch):
    video = as_video(film(tmp_path / "a.mp4", counting(20)))
    items = [
        Sample(video.augmented(("augmix",), view), 8, (position,)) for view in (1, 2) for position in (2, 5)
    ]
    here, offloaded = EncodeSamples(ENCODER, 8).read(items), []
    monkeypatch.setattr(tasks, "pick_device", lambda _: torch.device("cuda"))
    monkeypatch.setattr(tasks, "offload", lambda call, *given: offloaded.append(call) or call(*given))
    elsewhere = EncodeSamples(ENCODER, 8).read(items)
    assert len(offloaded) == 1 and len({frame.pixels.tobytes() for frame in here}) == 4
    assert all(np.array_equal(one.pixels, other.pixels) for one, other in zip(here, elsewhere, strict=True))
