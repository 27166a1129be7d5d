"""Recordings without an index: time follows their timestamps, wherever those are sound."""

import io
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

from tests.video.films import (
    H264,
    NO_B_FRAMES,
    counting,
    dahua,
    film,
    grainy,
    middles,
    numbers,
    packets,
    read,
    remux,
)
from vidlens.video import timetable
from vidlens.video.stamps import steady_times

CODECS = {"mpg": NO_B_FRAMES, "ts": H264}
NAN = np.nan


def test_a_dahua_recording(tmp_path):
    frames = read(dahua(tmp_path / "a.dav", counting(200)))
    assert frames.duration_seconds == pytest.approx(20)
    assert numbers(frames) == middles(200, 8)


@pytest.mark.parametrize("suffix", ["mpg", "ts", "m2ts", "flv"])
def test_a_pause_keeps_its_length(tmp_path, suffix):
    times = [*range(0, 4000, 100), *range(16000, 20000, 100)]
    frames = read(film(tmp_path / f"a.{suffix}", grainy(80), *NO_B_FRAMES, times=times))
    assert frames.duration_seconds == pytest.approx(20, abs=0.1)
    assert numbers(frames) == pytest.approx([12, 37, 39, 39, 39, 39, 42, 67], abs=1)
    assert frames.seconds[2:6] == pytest.approx([3.9] * 4, abs=0.11)


@pytest.mark.parametrize("slower", [5, Fraction(1, 2)])
@pytest.mark.parametrize("suffix", ["mpg", "ts", "flv"])
def test_a_false_frame_rate(tmp_path, suffix, slower):
    source = film(tmp_path / "source.mp4", grainy(80), *NO_B_FRAMES)
    source = remux(source, tmp_path / "source.ts", lambda _, pts, dts: (pts, dts))
    frames = read(
        remux(source, tmp_path / f"a.{suffix}", lambda _, pts, dts: (slower * pts, slower * dts)), 16
    )
    assert frames.duration_seconds == pytest.approx(8 * slower, rel=0.02)
    assert numbers(frames) == pytest.approx(middles(80, 16), abs=1)


@pytest.mark.parametrize("starts", [(0, 0), (500, 3), (0, 40_000), (2**33 / 90000 - 3, 40_000)])
@pytest.mark.parametrize("suffix", ["mpg", "ts"])
def test_a_clock_that_is_reset_set_forward_or_wraps(tmp_path, suffix, starts):
    data = b""
    for frames, start in zip(np.split(grainy(80), 2), starts, strict=True):
        source = film(tmp_path / "source.ts", frames, *CODECS[suffix])
        path = remux(
            source, tmp_path / f"a.{suffix}", lambda _, *times, by=start: [time + by for time in times]
        )
        data += path.read_bytes()
    path.write_bytes(data)
    frames = read(path, 16)
    assert frames.duration_seconds == pytest.approx(8, abs=0.11)
    assert numbers(frames) == pytest.approx(middles(80, 16), abs=suffix == "mpg")


@pytest.mark.parametrize("codec", [H264, ("flv", {})])
def test_joined_flv_recordings_follow_each_other(tmp_path, codec):
    parts = [
        film(tmp_path / "part.flv", frames, *codec).read_bytes() for frames in np.split(counting(120), 3)
    ]
    (path := tmp_path / "a.flv").write_bytes(b"".join(parts))
    assert numbers(read(path, 120)) == list(range(120))
    assert (numbers(frames := read(path)), frames.duration_seconds) == (middles(120, 8), pytest.approx(12))


@pytest.mark.parametrize(
    ("stamps", "expected"),
    [
        ([NAN] * 4, [0, 1, 2, 3, 4]),
        ([7, 7, 7, 7], [0, 1, 2, 3, 4]),
        ([NAN, 10, NAN, 20, NAN], [0, 5, 10, 15, 20, 25]),
        ([0, 0, 4, 4, 8, 8], [0, 2, 4, 6, 8, 10, 12]),
        ([0, 2, 4, 90, 8, 10], [0, 2, 4, 6, 8, 10, 12]),
        ([0, 2, 4, 90, 92, 10, 12, 14], [0, 2, 4, 6, 8, 10, 12, 14, 16]),
        ([50, 52, 54, 0, 58, 60], [0, 2, 4, 6, 8, 10, 12]),
        ([0, 2, 4, 0, 2, 4], [0, 2, 4, 6, 8, 10, 12]),
        ([0, 2, 4, 50, 52], [0, 2, 4, 50, 52, 54]),
    ],
)
def test_missing_coarse_and_wild_stamps(stamps, expected):
    times = steady_times(np.array(stamps, float), np.ones(len(stamps)), np.zeros(len(stamps), bool), 1000)
    assert times == pytest.approx(expected)


@pytest.mark.parametrize("suffix", ["h264", "ts", "m2v"])
def test_a_recording_that_starts_between_keyframes(tmp_path, suffix):
    codec = ("mpeg2video", {"g": "20", "sc_threshold": "1000000000"}) if suffix == "m2v" else NO_B_FRAMES
    path = film(tmp_path / f"a.{suffix}", counting(100), *codec)
    path.write_bytes(path.read_bytes()[packets(path)[3][0] :])
    frames = read(path)
    assert frames.duration_seconds == pytest.approx(8)
    assert numbers(frames) == [20 + frame for frame in middles(80, 8)]


@pytest.mark.parametrize(
    ("part", "end"),
    [
        ("--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n", "--frame\r\n"),
        ("--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n", "--frame--\r\n"),
        ("--frame\r\nContent-Type: image/jpeg\r\n\r\n", ""),
        ("", ""),
    ],
)
def test_a_saved_webcam_stream(tmp_path, part, end):
    data = b""
    for pixels in counting(25):
        Image.fromarray(pixels).save(jpeg := io.BytesIO(), "JPEG")
        data += part.format(jpeg.tell()).encode() + jpeg.getvalue() + b"\r\n"
    (tmp_path / "a.mjpg").write_bytes(data + end.encode())
    assert numbers(read(tmp_path / "a.mjpg", 25)) == list(range(25))


def test_a_large_file_is_scanned_once_for_all_processes(tmp_path, monkeypatch):
    monkeypatch.setattr(timetable, "STORED_BYTES", 0)
    path = film(tmp_path / "a.mpg", counting(80), *H264)
    first = read(path)
    timetable._timetable.cache_clear()
    monkeypatch.setattr(timetable, "Container", None)
    assert np.array_equal(read(path).pixels, first.pixels)
