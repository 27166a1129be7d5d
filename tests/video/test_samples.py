"""Awkward files that other people made."""

import av
import numpy as np

from tests.video.films import read
from vidlens import classify
from vidlens.video.decode import Square
from vidlens.video.picture import SCALING


def test_each_gives_a_prediction_except_the_sound_file(samples, siglip):
    results = classify(samples / "awkward", ["run", "swim"], method="zero-shot", settings=siglip)
    assert results.skipped == {"nasa_13013.mp4.audio.mp3": "it has no video stream"}
    assert {row.video for row in results} | {*results.skipped} == {p.name for p in samples.glob("awkward/*")}


def test_a_frame_is_the_same_whatever_else_is_asked(samples):
    for path in sorted({*samples.glob("awkward/*")} - {*samples.glob("awkward/*.mp3")}):
        every = read(path, 7 * 9, sizing=Square(32))
        for position in (1, 4, 6):
            alone = read(path, 7, [position], Square(32))
            assert np.array_equal(alone.pixels[0], every.pixels[9 * position + 4]), path.name


def test_data_set_clips_give_the_frames_of_a_plain_decode(samples):
    for path in [*sorted(samples.glob("*/videos/*/*"))[::80], *samples.glob("awkward/*.avi")]:
        with av.open(path, metadata_errors="replace") as file:
            stream = file.streams.video[0]
            width = round(stream.width * (stream.sample_aspect_ratio or 1))  # with square pixels
            plain = [
                f.to_ndarray(width=width, format="rgb24", interpolation=SCALING) for f in file.decode(video=0)
            ]
        for position in (0, 4, 7):
            (pixels,) = read(path, 8, [position]).pixels
            middle = (2 * position + 1) * len(plain) // 16  # but for the frames that an AVI repeats
            near = plain[max(0, middle - 1) : middle + 2]
            assert any(np.array_equal(pixels, frame) for frame in near), path.name


def test_rotated_files_are_turned_as_ffmpeg_reports(samples):
    for path in samples.glob("awkward/video_*.mov"):
        with av.open(path) as file:
            first = next(file.decode(video=0))
        expected = np.rot90(first.to_ndarray(format="rgb24"), first.rotation // 90)
        assert np.abs(read(path, 1000, [0]).pixels[0] - expected.astype(int)).mean() < 3, path.name
