"""The right frame is taken for each position."""

import functools
import struct

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.clips import as_video, random_pixels, write_clip
from tests.video.films import H264, add_sound, counting, film, middles, numbers, read
from vidlens.video.decode import duration_seconds
from vidlens.video.picture import SCALING
from vidlens.video.write import encode_video

FRAMES = 240
OPEN_GOP = "libx264", {"x264-params": "keyint=25:bframes=3:b-adapt=0:scenecut=0:open-gop=1"}
HEVC = "libx265", {"preset": "ultrafast", "x265-params": "keyint=25:log-level=none:pools=none"}
MPEG = {"g": "25", "bf": "2"}
KINDS = {
    **{f"h264.{suffix}": H264 for suffix in ("mp4", "mkv", "ts", "flv", "avi", "h264", "mpg")},
    **{f"open-gop.{suffix}": OPEN_GOP for suffix in ("mp4", "mkv", "ts", "h264")},
    **{f"hevc.{suffix}": HEVC for suffix in ("mp4", "mkv", "ts", "hevc")},
    "one-keyframe.mp4": ("libx264", {"x264-params": "keyint=infinite:scenecut=0"}),
    "intra-refresh.mp4": ("libx264", {"x264-params": "keyint=25:intra-refresh=1"}),
    "interlaced.mp4": ("libx264", H264[1] | {"flags": "+ildct"}),
    "vp9.webm": ("libvpx-vp9", {"g": "25", "cpu-used": "8"}),
    "vp8.ogv": ("libvpx", {"g": "25", "cpu-used": "8"}),
    "mpeg4.avi": ("mpeg4", MPEG),
    "mpeg4.mp4": ("mpeg4", MPEG),
    "mpeg2.mpg": ("mpeg2video", MPEG),
    "mpeg2.ts": ("mpeg2video", MPEG),
    "wmv2.wmv": ("wmv2", {"g": "25"}),
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A kind's file, and all its frames by a plain decode from start to end."""
    folder = tmp_path_factory.mktemp("kinds")
    pixels = np.concatenate([counting(FRAMES), random_pixels(0, FRAMES, 64)], axis=1)

    @functools.cache
    def make(kind):
        with av.open(film(folder / kind, pixels, *KINDS[kind])) as file:
            frames = [f.to_ndarray(format="rgb24", interpolation=SCALING) for f in file.decode(video=0)]
        return folder / kind, np.stack(frames)

    return make


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=12)
@given(
    count=st.integers(1, 49) | st.sampled_from([240, 480]),
    draws=st.lists(st.integers(0, 479), min_size=1, max_size=5),
)
def test_any_positions_give_the_frames_of_a_full_decode(made, kind, count, draws):
    path, everything = made(kind)
    positions = [draw % count for draw in draws]
    expected = np.array(middles(FRAMES, count))[positions]
    frames = read(path, count, positions)
    assert numbers(frames) == expected.tolist()
    assert np.array_equal(frames.pixels, everything[expected])
    assert frames.seconds == pytest.approx(expected / 10)
    assert frames.duration_seconds == pytest.approx(FRAMES / 10)


@pytest.mark.parametrize("kind", ["h264.mp4", "h264.mkv", "h264.ts", "mpeg4.avi", "vp9.webm", "hevc.mp4"])
@pytest.mark.parametrize("frames", [1, 2, 3, 7])
def test_short_clips_repeat_their_frames(tmp_path, kind, frames):
    assert numbers(read(film(tmp_path / kind, counting(frames), *KINDS[kind]))) == middles(frames, 8)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_variable_rate_is_sampled_by_time(tmp_path, suffix):
    times = [*range(0, 1000, 20), *range(1000, 7000, 1000), *range(7000, 8000, 100)]
    frames = read(film(tmp_path / f"a.{suffix}", counting(len(times)), *H264, times=times))
    assert frames.duration_seconds == pytest.approx(8, abs=0.1)
    assert numbers(frames)[1:7] == [50, 51, 52, 53, 54, 55]
    assert frames.seconds == pytest.approx([0.5, 1, 2, 3, 4, 5, 6, 7.45], abs=0.06)


def test_time_counts_from_the_first_frame(tmp_path):
    frames = read(film(tmp_path / "a.mkv", counting(16), *H264, times=range(5000, 6600, 100)))
    assert numbers(frames) == middles(16, 8)
    assert frames.seconds[0] == pytest.approx(0.1)


def test_frames_that_an_edit_list_hides_are_not_shown(tmp_path):
    path = film(tmp_path / "trimmed.mp4", counting(24), *H264, times=range(-800, 1600, 100))
    assert numbers(read(path)) == [8 + index for index in middles(16, 8)]


@pytest.mark.parametrize("promised", [0, 5, 17, 100_000])
def test_an_avi_headers_frame_count_is_not_trusted(tmp_path, promised):
    path = film(tmp_path / "a.avi", counting(16), "mpeg4", {})
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"avih") + 24, promised)
    struct.pack_into("<I", data, data.index(b"strh") + 40, promised)
    path.write_bytes(data)
    assert numbers(read(path)) == middles(16, 8)
    assert duration_seconds(as_video(path)) == pytest.approx(1.6)


@pytest.mark.parametrize("promised_ms", [0, 300, 3_600_000])
def test_a_matroska_headers_duration_is_not_trusted(tmp_path, promised_ms):
    path = film(tmp_path / "a.mkv", counting(80), *H264)
    field = b"\x44\x89\x88"
    assert field + struct.pack(">d", 8000) in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(struct.pack(">d", 8000), struct.pack(">d", promised_ms)))
    assert numbers(read(path)) == middles(80, 8)


@pytest.mark.parametrize(
    ("name", "muxer"), [("h264.mkv", {"live": "1"}), ("h264.mp4", {"movflags": "frag_keyframe+empty_moov"})]
)
def test_live_recordings_have_no_duration_or_index(tmp_path, name, muxer):
    assert numbers(read(film(tmp_path / name, counting(80), *H264, muxer=muxer))) == middles(80, 8)


def test_a_longer_sound_track_does_not_count(tmp_path):
    sound = []

    def prepare(stream):
        sound.extend(add_sound(stream.container, "aac", seconds=5))
        stream.container.mux(sound)

    assert numbers(read(film(tmp_path / "a.mkv", counting(16), prepare=prepare))) == middles(16, 8)


@pytest.mark.parametrize(
    ("name", "muxers"),
    [
        ("a.ts", [None, None]),
        ("a.ts", [None, {"mpegts_start_pid": "500"}]),
        ("a.mkv", [None, None]),
        ("a.mkv", [{"live": "1"}] * 2),
    ],
)
def test_joined_recordings_play_one_after_the_other(tmp_path, name, muxers):
    path, halves = tmp_path / name, zip(np.split(counting(80), 2), muxers, strict=True)
    path.write_bytes(b"".join([film(path, half, *H264, muxer=muxer).read_bytes() for half, muxer in halves]))
    assert numbers(read(path)) == middles(80, 8)


@pytest.mark.parametrize("fps", [8, 30000 / 1001, 0.37, 240])
def test_lossless_clips_come_back_frame_for_frame(tmp_path, fps):
    pixels = random_pixels(0, 13, 33)
    assert np.array_equal(read(write_clip(tmp_path / "a.mkv", pixels, fps).path, 13).pixels, pixels)


@pytest.mark.parametrize("side", [48, 33])
def test_written_clips_keep_their_colours_and_bytes(tmp_path, side):
    pixels = random_pixels(0, 8, side)
    assert (
        np.median(np.abs(read(write_clip(tmp_path / "a.mp4", pixels).path).pixels - pixels.astype(int))) <= 3
    )
    for lossless in (False, True):
        assert encode_video(pixels, 8, lossless) == encode_video(pixels, 8, lossless)
