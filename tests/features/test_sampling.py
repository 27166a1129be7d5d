from itertools import pairwise

import h5py
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import normalize

from tests.clips import random_clip, random_pixels, write_clip
from vidlens.datasets.names import words
from vidlens.features.clips import Clips
from vidlens.features.sampling import encode_clips, encode_views, in_doubt, rounds
from vidlens.features.source import FeatureSource
from vidlens.params.compute import ComputeParams
from vidlens.params.features import FeaturesParams


@pytest.fixture
def source(siglip):
    return FeatureSource(FeaturesParams(model=siglip["features.model"]), ComputeParams())


def texts_for(source, video):
    """Class texts under which the video is clear, and others under which it is in doubt."""
    own = encode_clips(source, [video]).pooled()
    return torch.cat([own, -own]), torch.cat([own, own])


@given(st.integers(1, 64))
def test_each_round_adds_to_the_last_until_all_frames_are_in(frames):
    sets = [set(positions) for positions in rounds(frames)]
    assert sets[-1] == set(range(frames))
    assert all(earlier < later for earlier, later in pairwise(sets))


def test_a_clear_video_stops_early_whatever_the_cache_holds(source, tmp_path):
    video = random_clip(tmp_path / "a.mp4", 0)
    clear, doubtful = texts_for(source, video)
    assert encode_clips(source, [video], [clear]).positions.tolist() == [[2, 2, 2, 2, 5, 5, 5, 5]]
    assert encode_clips(source, [video], [clear, doubtful]).positions.tolist() == [list(range(8))]
    assert encode_clips(source, [video], [clear[:1]]).positions.tolist() == [list(range(8))]


def test_a_close_call_between_distinct_texts_takes_every_frame(source, tmp_path):
    video = random_clip(tmp_path / "a.mp4", 0)
    frames = torch.from_numpy(encode_clips(source, [video]).features[0]).float()
    across = torch.linalg.svd(frames).Vh[-2:]  # at right angles to every frame, and to each other
    assert encode_clips(source, [video], [across]).positions.tolist() == [list(range(8))]


@pytest.mark.parametrize(
    ("lead", "classes", "seen", "expected"),
    [
        (2.1, 2, 2, False),
        (1.9, 2, 2, True),
        (1.2, 2, 4, False),
        (1.1, 2, 4, True),
        (0.8, 3, 2, False),
        (0.6, 3, 2, True),
    ],
)
def test_less_of_a_lead_will_do_after_more_frames_and_over_a_near_neighbour(lead, classes, seen, expected):
    """The first two classes are 0.4 apart, and the third is five times as far."""
    texts = normalize(torch.tensor([[0.98, 0.2, 0], [0.98, -0.2, 0], [-1, 0, 0]]))[:classes]
    frames = normalize(torch.tensor([0.1, lead / 100 / 0.4, 0.995]), dim=0).expand(1, 8, 3)
    assert in_doubt(frames, texts, FeaturesParams().stop_margin, seen).tolist() == [expected]


def test_a_long_video_is_not_judged_by_two_frames(source, tmp_path):
    video = write_clip(tmp_path / "long.mkv", random_pixels(0, frames=16), fps=0.1)
    assert encode_clips(source, [video], [texts_for(source, video)[0]]).positions.tolist() == [list(range(8))]


def test_views_show_the_clean_views_frames(source, tmp_path, encoded):
    video = random_clip(tmp_path / "a.mp4", 0)
    clips = encode_clips(source, [video], [texts_for(source, video)[0]])
    views = encode_views(source, clips, 3)
    augmented = [frame for frame in encoded if frame.video.augmentation]
    assert [(frame.video.augmentation.number, *frame.positions) for frame in augmented] == [
        (1, 2),
        (1, 5),
        (2, 2),
        (2, 5),
    ]
    assert np.array_equal(views[0, 0], clips.features[0])
    assert len(views[0].flatten(0, 1).unique(dim=0)) == 6


def test_a_features_file_says_what_its_rows_mean(source, tmp_path):
    clips = encode_clips(source, [random_clip(tmp_path / "a.mkv", 0, frames=8)])
    clips.save(tmp_path / "videos")
    with h5py.File(tmp_path / "videos.h5") as file:
        assert {"format_version", "model", "revision", "precision"} <= file.attrs.keys()
        assert file.attrs["precision"] != "auto"
        assert (file["videos"].asstr()[0], file["seconds"][0].tolist()) == (
            "a.mkv",
            [index / 8 for index in range(8)],
        )
    np.testing.assert_equal(vars(Clips.load(tmp_path / "videos")[0]), vars(clips))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("WalkingWithDog", "walking with dog"),
        ("brush_hair", "brush hair"),
        ("BMXRiding", "bmx riding"),
        ("tai-chi (slow)", "tai chi (slow)"),
        ("ÉlanÉté", "élan été"),
        ("3D printing", "3d printing"),
        ("playing with LEGOs", "playing with legos"),
    ],
)
def test_class_names_become_words(name, text):
    assert words(name) == text
