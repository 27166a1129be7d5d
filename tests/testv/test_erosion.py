import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from benchmarks.synthetic import World
from tests.testv import transcription
from vidlens.compute.device import pick_device
from vidlens.features.clips import pool
from vidlens.methods.testv.erosion import Eroder
from vidlens.methods.testv.tipx import TipX
from vidlens.params.testv import TestvParams as Params

DEVICE = pick_device("auto")


def problem(seed, labels, videos=3, dtype=torch.float64):
    world = World.make(4, 24, seed)
    asked = torch.arange(videos) % 4
    views = world.views(world.clips(asked, rivals=(asked + 1) % 4), 20)
    return *(part.to(DEVICE, dtype) for part in (views, world.clips(labels), world.texts)), labels.to(DEVICE)


def erode(views, frames, texts, labels, params, seeds=None):
    is_self = torch.zeros(len(views), len(frames), dtype=torch.bool, device=DEVICE)
    return Eroder(frames, texts, TipX(labels, params), params).erode(
        views, is_self, seeds or range(len(views))
    )


@settings(max_examples=12)
@given(
    seed=st.integers(0, 1000),
    logits=st.sampled_from(["tip-x", "tip-adapter", "kl"]),
    weights=st.sampled_from(["both", "video", "frame"]),
    schedule=st.sampled_from([((8, 6, 4), (4, 3, 3)), ((8,), (10,)), ((8, 6, 4, 2), (3, 3, 2, 2))]),
    lr=st.sampled_from([0.001, 0.02]),
)
def test_matches_the_equations_in_float64(seed, logits, weights, schedule, lr):
    params = Params(logits=logits, weights=weights, scales=schedule[0], steps=schedule[1], lr=lr)
    views, *support = problem(seed, torch.tensor([0, 1, 2, 3] * 3 + [0, 0]), videos=2)
    eroded = erode(views, *support, params)
    for number, one in enumerate(views):
        expected = transcription.erode(one, *support, params)
        assert_close([field[number] for field in eroded], list(expected), atol=1e-7, rtol=0)
    assert (eroded.video_weight != 1).any() == (weights != "frame")
    assert (eroded.frame_weight != 1).any() == (weights != "video")


def test_float32_stays_close_to_the_equations():
    params, labels = Params(logits="tip-x"), torch.arange(4).repeat(5)
    views, *support = problem(1, labels, videos=1)
    logits, video_weight, frame_weight = transcription.erode(views[0], *support, params)
    eroded = erode(*problem(1, labels, videos=1, dtype=torch.float32), params)
    assert_close(eroded.logits[0].double(), logits, atol=2e-3, rtol=0)
    assert_close(eroded.video_weight[0].double(), video_weight, atol=1e-4, rtol=0)
    assert_close(eroded.frame_weight[0].double(), frame_weight, atol=1e-4, rtol=0)


def test_lowers_a_mislabelled_clip_and_turns_a_close_call():
    axes = torch.eye(6, device=DEVICE)
    texts = axes[4] + 0.05 * axes[:2]
    # Clip 5 shows class 0 but is labelled 1. The video shows class 0; only its clean view is misleading.
    frames = (axes[3] + axes[[0, 0, 0, 1, 1, 0]])[:, None].repeat(1, 8, 1)
    labels = torch.tensor([0, 0, 0, 1, 1, 1], device=DEVICE)
    clean, augmented = axes[3] + 0.5 * axes[0] + 0.507 * axes[1], axes[3] + 0.6 * axes[0] + 0.4 * axes[1]
    views = torch.stack([clean, augmented, augmented])[None, :, None].repeat(1, 1, 8, 1)
    params = Params(logits="tip-x")
    nobody = torch.zeros(1, 1, 6, dtype=torch.bool, device=DEVICE)

    before = Eroder(frames, texts, TipX(labels, params), params).unweighted(pool(views), nobody)[0, 0]
    eroded = erode(views, frames, texts, labels, params)

    assert (before.argmax().item(), eroded.logits[0].argmax().item()) == (1, 0)
    assert eroded.video_weight[0, 5] < 0.995 < 1.005 < eroded.video_weight[0, :3].min()


@pytest.mark.parametrize("sampling", ["top", "random"])
def test_a_video_alone_is_eroded_as_in_a_batch(sampling):
    params = Params(logits="tip-x", sampling=sampling)
    views, *support = problem(2, torch.arange(4).repeat(3))
    together, alone = erode(views, *support, params, [5, 6, 7]), erode(views[1:2], *support, params, [6])
    assert_close([field[1] for field in together], [field[0] for field in alone], atol=1e-9, rtol=0)


def test_random_sampling_follows_the_seed():
    params = Params(logits="tip-x", sampling="random")
    parts = problem(3, torch.arange(4).repeat(3), videos=1)
    assert not torch.equal(erode(*parts, params, [1]).frame_weight, erode(*parts, params, [2]).frame_weight)


def test_works_where_the_caller_has_turned_gradients_off():
    parts = problem(4, torch.arange(4).repeat(3), videos=1)
    with torch.no_grad():
        assert (erode(*parts, Params(logits="tip-x")).video_weight != 1).all()
