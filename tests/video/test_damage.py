"""Files that are broken, too large, or not videos."""

import gc
import struct
from pathlib import Path

import av
import numpy as np
import pytest
from av.stream import Disposition
from PIL import Image

from tests.clips import as_video, random_pixels
from tests.video.films import add_sound, counting, film, middles, numbers, packets, read
from vidlens import classify
from vidlens.errors import UnreadableVideo
from vidlens.video.decode import read_frames

GOP = {"g": "30", "bf": "0", "sc_threshold": "0"}


def erase(path, first, last):
    data = bytearray(path.read_bytes())
    for offset, size in packets(path)[first:last]:
        data[offset : offset + size] = bytes(size)
    path.write_bytes(data)
    return path


def cut(path, packet):
    path.write_bytes(path.read_bytes()[: packets(path)[packet][0] + 3])
    return path


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_metadata_that_is_not_utf8(tmp_path, suffix):
    def prepare(stream):
        stream.metadata["title"] = stream.container.metadata["title"] = "cafe-creme"

    path = film(tmp_path / f"a.{suffix}", counting(8), prepare=prepare)
    assert b"cafe-creme" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"cafe-creme", "café-crème".encode("latin-1")))
    assert numbers(read(path)) == list(range(8))


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"", "is empty"), (b"<html>Not found</html>", "not a video"), (bytes(999), "not a")],
)
def test_files_that_hold_no_video(tmp_path, content, reason):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(UnreadableVideo, match=reason):
        read(tmp_path / "a.mp4")


@pytest.mark.parametrize("muxer", [None, {"movflags": "faststart"}])
def test_a_truncated_mp4_is_refused(tmp_path, muxer):
    with pytest.raises(UnreadableVideo, match="cut short"):
        read(cut(film(tmp_path / "a.mp4", counting(80), options=GOP, muxer=muxer), 40))


@pytest.mark.parametrize(("name", "muxer"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", None)])
def test_a_file_that_lacks_only_its_last_frames_is_read(tmp_path, name, muxer):
    path = cut(film(tmp_path / name, counting(84), options=GOP, muxer=muxer), 80)
    assert numbers(read(path)) == list(range(5, 80, 10))


@pytest.mark.parametrize("suffix", ["mkv", "avi", "ts"])
def test_an_interrupted_recording_gives_what_it_has(tmp_path, suffix):
    path = cut(film(tmp_path / f"a.{suffix}", counting(80), options=GOP), 32)
    assert numbers(read(path)) == list(range(2, 32, 4))


def test_a_video_that_vanishes_is_unreadable(tmp_path):
    video = as_video(film(tmp_path / "a.mp4", counting(8)))
    video.path.unlink()
    with pytest.raises(UnreadableVideo, match="No such file"):
        read_frames(video, 8)


@pytest.mark.parametrize("position", range(2, 8))
def test_a_lost_frame_is_never_replaced_by_an_earlier_one(tmp_path, position):
    path = erase(film(tmp_path / "a.mp4", counting(240), options=GOP), 60, 240)
    assert numbers(read(path, 8, [0, 1])) == [15, 45]
    for positions in ([position], [1, position]):
        with pytest.raises(UnreadableVideo, match=f"damaged at {3 * position + 1.5} s"):
            read(path, 8, positions)


def test_damage_between_the_sampled_frames_does_no_harm(tmp_path):
    path = erase(film(tmp_path / "a.mp4", counting(240), options=GOP), 110, 120)
    assert numbers(read(path)) == list(range(15, 240, 30))


def test_a_frame_that_leans_on_a_lost_keyframe_is_refused(tmp_path):
    path = erase(film(tmp_path / "a.mp4", counting(240), options=GOP), 90, 95)
    assert numbers(read(path, 8, [2, 4])) == [75, 135]
    for positions in ([3], [2, 3]):
        with pytest.raises(UnreadableVideo, match=r"damaged at 10\.5 s"):
            read(path, 8, positions)


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx264"), ("a.mkv", "libx264"), ("a.ts", "libx264"), ("a.avi", "mpeg4"), ("a.flv", "flv")],
)
def test_random_damage_gives_frames_or_a_reason(tmp_path, name, codec):
    whole = film(tmp_path / name, counting(60), codec, {"g": "15"}).read_bytes()
    random = np.random.default_rng(0)
    for _ in range(40):
        index, length = random.integers(len(whole)), random.choice([1, 8, 200])
        (tmp_path / name).write_bytes(whole[:index] + random.bytes(length) + whole[index + length :])
        try:
            assert read(tmp_path / name).pixels.shape[::3] == (8, 3)
        except UnreadableVideo as error:
            assert str(error).startswith(("it ", "its "))


@pytest.mark.parametrize("cover", [False, True])
@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "aac"), ("a.mp3", "libmp3lame")])
def test_sound_alone_is_not_a_video(tmp_path, name, codec, cover):
    with av.open(tmp_path / name, "w") as file:
        if cover:
            art = file.add_stream("png", width=64, height=32, pix_fmt="rgb24")
            art.disposition = Disposition.attached_pic.value
        file.mux(add_sound(file, codec))
        if cover:
            file.mux([*art.encode(av.VideoFrame.from_ndarray(counting(1)[0], "rgb24")), *art.encode()])
    with av.open(tmp_path / name) as file:
        assert len(file.streams.video) == cover
    with pytest.raises(UnreadableVideo, match="no video stream"):
        read(tmp_path / name)


@pytest.mark.parametrize(("width", "height"), [(16400, 16), (9000, 9000), (30000, 30000)])
def test_frames_over_the_limit_are_refused_from_the_header(tmp_path, width, height):
    (tmp_path / "a.y4m").write_text(f"YUV4MPEG2 W{width} H{height} F10:1 C420\nFRAME\n")
    Image.new("RGB", (1, 1)).save(picture := tmp_path / "a.bmp")
    picture.write_bytes(
        picture.read_bytes()[:18] + struct.pack("<2i", width, height) + picture.read_bytes()[26:]
    )
    with pytest.raises(UnreadableVideo, match="67,108,864 pixels"):
        read(picture)
    if width < 30000:  # FFmpeg will not say what is wrong with a larger one
        with pytest.raises(UnreadableVideo, match="67,108,864 pixels"):
            read(tmp_path / "a.y4m")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.mp4", "ffconcat version 1.0\nfile other.ts\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:0.8,\nother.ts\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_playlist_does_not_open_another_file(tmp_path, name, text):
    film(tmp_path / "other.ts", counting(8))
    (tmp_path / name).write_text(text)
    with av.open(tmp_path / name) as file:  # FFmpeg would follow it
        assert len(list(file.decode(video=0))) == 8
    with pytest.raises(UnreadableVideo, match="not a video"):
        read(tmp_path / name)


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="open files are counted in /proc")
def test_no_file_is_left_open(tmp_path):
    raw = film(tmp_path / "a.h264", counting(8))
    short = cut(film(tmp_path / "a.mp4", counting(80), muxer={"movflags": "faststart"}), 40)
    gc.disable()
    try:
        read(raw)
        with pytest.raises(UnreadableVideo) as kept:
            read(short)
        held = [link.resolve() for link in Path("/proc/self/fd").iterdir()]
    finally:
        gc.enable()
    assert kept.value and raw not in held and short not in held


def test_bad_files_are_skipped_and_the_rest_classified(tmp_path, siglip):
    film(tmp_path / "good.mp4", counting(3))
    erase(film(tmp_path / "half.mp4", counting(60), options=GOP), 20, 60)
    (tmp_path / "empty.mp4").touch()
    results = classify(tmp_path, ["run", "swim"], settings=siglip)
    assert [row.video for row in results] == ["good.mp4"]
    assert results.skipped["empty.mp4"] == "the file is empty"
    assert results.skipped["half.mp4"].startswith("it is damaged at")


def test_a_short_hole_holds_the_last_whole_frame(tmp_path):
    path = erase(film(tmp_path / "a.mp4", counting(240), options=GOP), 100, 120)
    for positions in ([3], [2, 3]):
        frames = read(path, 8, positions)
        assert (numbers(frames)[-1], frames.seconds[-1]) == (99, pytest.approx(9.9))


@pytest.mark.parametrize("filler", [b"\x00", b"\xff"])
@pytest.mark.parametrize("suffix", ["ts", "m2ts", "mpg", "h264"])
def test_padding_before_within_and_after_a_recording(tmp_path, suffix, filler):
    path = film(
        tmp_path / f"a.{suffix}", np.concatenate([counting(120), random_pixels(0, 120, 64)], 1), options=GOP
    )
    whole, padding = path.read_bytes(), filler * 192 * 188 * 6
    unit = {"ts": 188, "m2ts": 192, "mpg": 2048, "h264": 1}[suffix]
    middle = next(position for position, _ in packets(path)[60:] if position) // unit * unit
    variants = [whole + padding, whole[:middle] + padding + whole[middle:], bytes(192 * 188 * 40) + whole]
    for data in variants:
        path.write_bytes(data)
        assert numbers(read(path)) == middles(120, 8)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "flv"])
def test_space_that_a_recorder_set_aside(tmp_path, suffix):
    path = film(tmp_path / f"a.{suffix}", counting(80), options=GOP)
    path.write_bytes(path.read_bytes() + bytes(300_000))
    assert numbers(read(path)) == middles(80, 8)


@pytest.mark.parametrize(("posters", "first"), [(1, True), (1, False), (3, True)])
@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_the_film_is_read_not_a_larger_poster(tmp_path, suffix, posters, first):
    parts = [
        ("mjpeg", "yuvj420p", np.zeros((posters, 96, 128, 3), np.uint8)),
        ("libx264", "yuv420p", counting(80)),
    ]
    with av.open(tmp_path / f"a.{suffix}", "w") as file:
        streams = [
            (
                file.add_stream(codec, 10, height=frames.shape[1], width=frames.shape[2], pix_fmt=layout),
                frames,
            )
            for codec, layout, frames in (parts if first else parts[::-1])
        ]
        for stream, frames in streams:
            for frame in [*map(av.VideoFrame.from_ndarray, frames), None]:
                file.mux(stream.encode(frame))
    assert numbers(read(tmp_path / f"a.{suffix}")) == middles(80, 8)
