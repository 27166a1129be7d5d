from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.moments.footage import film
from vidlens.features.enhance import enhance_videos
from vidlens.features.footage import Footage, scan
from vidlens.features.sampling import encode_clips
from vidlens.features.source import FeatureSource
from vidlens.features.stillness import changed_frames
from vidlens.moments.windows import cut_windows
from vidlens.params import Params
from vidlens.params.override import override
from vidlens.store.prune import prune_cache
from vidlens.video.decode import read_frames
from vidlens.video.source import Span, Video


def room(seconds, brightness=1.0, noise=6):
    random = np.random.default_rng(0)
    picture = random.integers(40, 220, (8, 8, 3)).repeat(28, 0).repeat(28, 1)
    return brightness * picture + random.integers(-noise, noise + 1, (seconds, 224, 224, 3))


def changes(pixels):
    return np.flatnonzero(changed_frames(pixels.clip(0, 255).astype(np.uint8))).tolist()


@pytest.mark.parametrize(("brightness", "noise"), [(1, 10), (0.1, 2)])
def test_noise_is_no_change_but_a_small_figure_is_by_day_or_night(brightness, noise):
    pixels = room(8, brightness, noise)
    pixels[3:5, 100:112, 60:66] += 70 * brightness
    assert changes(pixels) == [0, 3, 5]


def test_a_slow_change_adds_up():
    assert 2 < len(changes(room(20) + 3 * np.arange(20)[:, None, None, None])) < 8


def test_a_ticking_clock_is_no_change_but_a_walker_is():
    pixels = room(40, noise=0)
    pixels[::2, 2:12, 210:216] = 255
    assert changes(pixels) == [0]
    for second in range(40):
        pixels[second, 100:112, 5 * second : 5 * second + 6] = 0
    assert len(changes(pixels)) == 40


def test_only_changes_are_encoded_and_they_are_the_frames_that_any_span_gets(siglip, embedded, monkeypatch):
    monkeypatch.setattr("vidlens.features.footage.STRETCH_SECONDS", 20)
    params = override(Params(), siglip, "the test")
    source, video = (
        FeatureSource(params.features, params.compute),
        film("a.mkv", ("grey", 12), ("red", 3), ("grey", 15)),
    )
    [footage] = scan([video], source, params.compute)
    assert np.flatnonzero(np.diff(footage.rows, prepend=-1)).tolist() == [0, 12, 13, 14, 15, 20]
    assert sum(embedded) == 6
    for kind in ("footage", "seconds"):  # either is enough
        prune_cache([kind], None, None)
        np.testing.assert_array_equal(scan([video], source, params.compute)[0].features, footage.features)
    assert sum(embedded) == 6
    parts = [footage.part(12, 15)]
    np.testing.assert_allclose(
        footage.clips(parts, source).pooled(), encode_clips(source, parts).pooled(), atol=1e-3
    )


def test_enhancement_takes_a_spans_own_frames(tmp_path):
    video, params = (
        film("a.mkv", ("red", 4), ("blue", 4)),
        override(Params(), {"enhance.steps": ["gamma"]}, ""),
    )
    spans = [replace(video, name=str(start), span=Span(8, start, start + 4)) for start in (0, 4)]
    clips = [
        read_frames(clip, 4) for clip in enhance_videos(spans, params.enhance, 4, params.compute, tmp_path)
    ]
    assert [clip.pixels.mean((1, 2)).argmax(1).tolist() for clip in clips] == [[0] * 4, [2] * 4]
    assert clips[0].duration_seconds == pytest.approx(4)


@given(st.lists(st.booleans(), max_size=40), st.integers(1, 10))
def test_a_seconds_window_holds_it_or_shows_the_same_stillness(changed, length):
    rows = np.cumsum([0, *changed])
    footage = Footage(Video("a", Path("a"), "0"), float(len(rows)), rows, *np.zeros((3, 0)))
    windows, starts = cut_windows(footage, length)
    assert (starts[0], starts[-1]) == (0, len(rows))
    for second, window in enumerate(np.repeat(range(len(windows)), np.diff(starts))):
        _, start, end = windows[window].span
        assert 0 <= start < end <= min(len(rows), start + length)
        assert start <= second < end or set(rows[start:end]) == {rows[second]}
    assert len(windows) <= 1 + (length + 1) * sum(changed)
