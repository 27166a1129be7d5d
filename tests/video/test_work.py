"""How much is decoded, counted in packets, and which cheaper frames large videos give."""

import numpy as np
import pytest

from tests.clips import random_pixels
from tests.video.films import H264, dahua, film, grainy, numbers, read
from vidlens.video import keyframes, seek
from vidlens.video.container import REORDER, Container
from vidlens.video.decode import Square

FRAMES = 1200


@pytest.fixture
def work(monkeypatch):
    """Packets read, and packets decoded."""
    counts, decode, packets = {"read": 0, "decoded": 0}, seek._Run._decode, Container.packets

    def count(name, value):
        counts[name] += 1
        return value

    monkeypatch.setattr(seek._Run, "_decode", lambda run, packet: decode(run, count("decoded", packet)))
    monkeypatch.setattr(Container, "packets", lambda file: (count("read", one) for one in packets(file)))
    return counts


def long_film(folder, kind):
    pixels = random_pixels(0, FRAMES, 16)
    if kind == "dav":
        return dahua(folder / "a.dav", pixels)
    if kind == "live.mkv":
        return film(folder / kind, pixels, *H264, muxer={"live": "1"})
    if kind == "gif":
        return film(folder / "a.gif", pixels, "gif", {}, pix_fmt="rgb8")
    codecs = {"ogv": ("libvpx", {"g": "25", "cpu-used": "8"}), "vob": ("mpeg2video", {"g": "25", "bf": "2"})}
    single = "libx264", {"x264-params": "keyint=infinite:scenecut=0", "preset": "ultrafast"}
    return film(folder / f"a.{kind}", pixels, *(single if "single" in kind else codecs.get(kind, H264)))


@pytest.mark.parametrize(
    "kind",
    [
        "mp4",
        "mkv",
        "live.mkv",
        "avi",
        "ts",
        "m2ts",
        "mpg",
        "vob",
        "flv",
        "h264",
        "ogv",
        "dav",
        "gif",
        "single.mkv",
    ],
)
def test_work_follows_the_frames_asked_for_and_pieces_cost_one_pass(tmp_path, work, kind):
    path = long_film(tmp_path, kind)
    sparse = read(path)
    assert work["decoded"] <= (FRAMES + 1 if kind in ("gif", "single.mkv") else 8 * 60)
    work.update(read=0, decoded=0)
    pieces = [read(path, 120, range(first, first + 4)).pixels for first in range(0, 120, 4)]
    assert work["decoded"] <= 1.1 * FRAMES and work["read"] <= 4 * FRAMES
    assert np.array_equal(np.concatenate(pieces)[7::15], sparse.pixels)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx264", {"x264-params": "keyint=25:intra-refresh=1:bframes=0:scenecut=0"}),
        ("a.ts", "libx264", {"x264-params": "keyint=25:intra-refresh=1:bframes=0:scenecut=0"}),
        (
            "a.mp4",
            "libx265",
            {"preset": "ultrafast", "x265-params": "keyint=25:intra-refresh=1:log-level=none"},
        ),
    ],
)
def test_intra_refresh_is_no_dearer_than_one_whole_decode(tmp_path, work, name, codec, options):
    path = film(tmp_path / name, random_pixels(0, 600, 64), codec, options)
    whole = read(path, 600).pixels
    for count in (8, 60):
        work["decoded"] = 0
        frames = read(path, count)
        assert work["decoded"] <= 600 + 2 * 2 * REORDER  # and two short tries at a keyframe
        assert np.array_equal(frames.pixels, whole[(frames.seconds * 10).round().astype(int)])


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "avi", "mpg"])
def test_a_large_video_gives_the_cheapest_frame_of_each_span(tmp_path, monkeypatch, work, suffix):
    path = film(tmp_path / f"a.{suffix}", grainy(120), *H264)  # spans of 15, and a keyframe every 25
    monkeypatch.setattr(keyframes, "SMALL_PIXELS", 0)
    frames, expected = read(path, exact=False), [0, 25, 30, 50, 60, 75, 100, 105]
    assert numbers(frames) == expected
    assert frames.seconds == pytest.approx(np.array(expected) / 10)
    assert [numbers(read(path, 8, [position], exact=False))[0] for position in range(8)] == expected
    assert numbers(read(path, 1, exact=False)) == [50]
    assert numbers(read(path, 120, exact=False)) == list(range(120))
    work["decoded"] = 0
    read(path, 8, [0, 1, 3], exact=False)
    assert work["decoded"] <= (6 if suffix in ("mp4", "mkv", "ts") else 15)


@pytest.mark.parametrize("suffix", ["mp4", "ts", "avi", "mpg"])
def test_a_small_video_gives_a_keyframe_only_from_near_the_middle(tmp_path, suffix):
    path = film(tmp_path / f"a.{suffix}", grainy(120), *H264)  # spans of 24, and a keyframe every 25
    assert numbers(read(path, 5)) == [12, 36, 60, 84, 108]
    assert numbers(read(path, 5, exact=False)) == [12, 36, 60, 84, 108]
    frames = read(path, 10, [3, 4, 6, 8], exact=False)  # the middles are 42, 54, 78 and 102
    assert numbers(frames) == [42, 54, 78, 100]
    assert frames.seconds[-1] == pytest.approx(10)


@pytest.mark.parametrize("suffix", ["mp4", "ts", "avi", "mpg"])
def test_a_small_video_gives_the_middle_of_each_span_that_has_no_keyframe_beside_it(tmp_path, suffix):
    options = {"x264-params": "keyint=15:scenecut=0"}  # at the start of each span
    path = film(tmp_path / f"a.{suffix}", grainy(120), "libx264", options)
    assert numbers(read(path, exact=False)) == list(range(7, 120, 15))


def test_a_small_matroska_file_gives_the_middle_of_each_span(tmp_path):
    path = film(tmp_path / "a.mkv", grainy(120), *H264)
    assert numbers(read(path, exact=False)) == list(range(7, 120, 15))


def test_hd_is_large(tmp_path):
    path = film(tmp_path / "a.mp4", np.zeros((4, 720, 1280, 3), np.uint8), options={"preset": "ultrafast"})
    assert [read(path, 1, sizing=Square(32), exact=exact).seconds[0] for exact in (True, False)] == [0.2, 0]
