"""A view is a video, a span and a box."""

from dataclasses import replace

import numpy as np
import pytest

from tests.clips import random_pixels, write_clip
from vidlens.errors import UnreadableVideo
from vidlens.features.sampling import encode_clips
from vidlens.features.source import FeatureSource
from vidlens.params.compute import ComputeParams
from vidlens.params.features import FeaturesParams
from vidlens.video.decode import Square, read_frames, read_samples
from vidlens.video.source import Box, Sample, Span
from vidlens.video.tables import read_videos, write_videos


@pytest.fixture
def pixels():
    return np.random.default_rng(0).integers(256, size=(8, 96, 128, 3), dtype=np.uint8)


def test_a_box_is_cut_before_scaling_so_it_keeps_every_pixel(tmp_path, pixels):
    view = replace(write_clip(tmp_path / "a.mkv", pixels), span=Span(4, 1, 3), box=Box(40, 10, 56, 26))
    [frames] = read_samples([Sample.even(view, 4, finer=2)], Square(16))
    assert np.array_equal(frames.pixels, pixels[2:6, 10:26, 40:56])


def test_what_lies_outside_the_picture_is_left_out(tmp_path, pixels):
    video = write_clip(tmp_path / "a.mkv", pixels)
    assert np.array_equal(
        read_frames(replace(video, box=Box(-5, 90, 20, 200)), 8).pixels, pixels[:, 90:, :20]
    )
    with pytest.raises(UnreadableVideo, match="holds none of its 128x96 pixels"):
        read_frames(replace(video, box=Box(128, 0, 140, 9)), 8)


def test_each_box_has_the_features_of_its_own_pixels(tmp_path, siglip):
    left, right = random_pixels(0, 8, 32), random_pixels(1, 8, 32)
    both = write_clip(tmp_path / "both.mkv", np.concatenate([left, right], 2))
    views = [replace(both, name=str(edge), box=Box(edge, 0, edge + 32, 32)) for edge in (0, 32)]
    files = [write_clip(tmp_path / f"{number}.mkv", half) for number, half in enumerate((left, right))]
    source = FeatureSource(FeaturesParams(model=siglip["features.model"]), ComputeParams())
    whole, *cut = encode_clips(source, [both, *views]).pooled()
    np.testing.assert_allclose(np.stack(cut), encode_clips(source, files).pooled(), atol=1e-3)
    assert not np.allclose(whole, cut[0], atol=1e-3) and len({view.identity for view in (both, *views)}) == 3


def test_a_table_of_videos_keeps_spans_and_boxes(tmp_path, pixels):
    video = write_clip(tmp_path / "a.mkv", pixels)
    views = [video, replace(video, span=Span(4, 0, 1)), replace(video, box=Box(0, 0, 8, 8))]
    write_videos(tmp_path / "views.parquet", views)
    assert read_videos(tmp_path / "views.parquet") == (views, {})
