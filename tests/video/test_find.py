"""Which paths are videos, and what they are called."""

import os
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.video.films import counting, film, numbers, read
from vidlens import classify
from vidlens.errors import UnreadableVideo, UsageError
from vidlens.video import inputs
from vidlens.video.decode import read_frames
from vidlens.video.find import find_videos


@pytest.fixture(autouse=True)
def inside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(name)


def found(*paths):
    videos = find_videos([Path(path) for path in paths])
    return [video.name for video in videos], videos.skipped


def save_frames(pattern, frames):
    Path(pattern).parent.mkdir(parents=True, exist_ok=True)
    for index, pixels in enumerate(frames, 1):
        Image.fromarray(pixels).save(pattern.format(index))


def test_equal_names_in_different_folders_stay_apart():
    touch("v/a/1.mp4", "v/b/1.mp4")
    assert found("v") == (["a/1.mp4", "b/1.mp4"], {})
    assert found("v/b", "v/a") == found("v/a/1.mp4", "v/b/1.mp4", "v") == (["v/a/1.mp4", "v/b/1.mp4"], {})
    assert len({video.digest for video in find_videos([Path("v")])}) == 2


def test_extensions_in_any_case_count_and_clutter_does_not():
    touch("v/A.MP4", "v/b.Mov", "v/.DS_Store", "v/._A.MP4", "v/__MACOSX/b.Mov", "v/.Trash/c.mp4")
    touch("v/notes.txt", "v/Thumbs.db", "v/poster1.jpg", "v/poster2.jpg", "v/song.MP3")
    assert found("v") == (["A.MP4", "b.Mov"], {"song.MP3": "it has no video stream"})


def test_a_file_that_is_named_needs_no_extension():
    film("a.mp4", counting(8))
    (video,) = find_videos([Path("a.mp4").rename("download")])
    assert numbers(read_frames(video, 8)) == list(range(8))


def test_links_are_followed_but_not_in_circles():
    touch("v/a/1.mp4", "disk/2.mp4", "outside.mp4")
    links = {"v/b": "../disk", "v/a/up": "..", "v/top": "..", "disk/back": "../v", "v/self": "self"}
    for link, target in (links | {"v/gone.mp4": "nowhere", "v/3.mp4": "a/1.mp4", "alias": "v"}).items():
        Path(link).symlink_to(target)
    reasons = {"gone.mp4": "it cannot be read (No such file or directory)"}
    assert found("v") == found("alias") == (["3.mp4", "a/1.mp4", "b/2.mp4"], reasons)


def test_a_pipe_is_skipped_and_a_wrong_path_is_an_error():
    os.mkfifo("a.mp4")
    assert found(".") == ([], {"a.mp4": "it cannot be read (Not a regular file)"})
    with pytest.raises(UsageError, match="absent does not exist"):
        found("absent")


@pytest.mark.parametrize(
    "stem", ["two words", "été 動画", "12:30:00", "data:a", "-i", "100%d?#[*]", os.fsdecode(b"caf\xe9")]
)
def test_any_name_can_be_read(stem):
    path = film(Path("a.mp4"), counting(8)).rename(f"{stem}.mp4")
    (video,) = find_videos([path])
    assert video.name == f"{stem}.mp4".replace("\udce9", r"\xe9")
    assert numbers(read_frames(video, 8)) == list(range(8))
    save_frames(f"{stem}/{stem}{{}}.png", counting(8))
    (video,) = find_videos([Path(stem)])
    assert numbers(read_frames(video, 8)) == list(range(8))


def test_a_folder_of_frames_is_one_video_in_natural_order():
    save_frames("v/run/a/frame{}.PNG", counting(16))
    save_frames("v/run/b/{:05}.jpg", counting(3))
    touch("v/run/a/._frame1.PNG", "v/run/a/cover.png", "v/run/a/n_frames", "v/run/a/audio.wav")
    assert found("v") == (["run/a", "run/b"], {})
    assert numbers(read(Path("v/run/a"))) == list(range(1, 16, 2))
    assert numbers(read(Path("v/run/b"))) == [0, 0, 0, 1, 1, 2, 2, 2]


def test_optical_flow_beside_the_frames_is_passed_over():
    save_frames("v/img_{:05}.jpg", counting(8))
    save_frames("v/flow_x_{:05}.jpg", 255 - counting(8))
    assert numbers(read(Path("v"))) == list(range(8))


def test_images_are_upright_and_in_8_bits():
    exif = Image.Exif()
    exif[0x0112] = 6  # turn clockwise to show
    Image.fromarray(np.rot90(counting(6)[5])).save("a.jpg", exif=exif)
    assert numbers(read(Path("a.jpg"), 1)) == [5]
    Image.fromarray(np.full((4, 4), 0x8000, np.uint16)).save("a.png")
    assert (read(Path("a.png"), 1).pixels == 128).all()


def test_a_broken_frame_is_named():
    save_frames("v/{}.png", counting(4))
    touch("v/3.png")
    with pytest.raises(UnreadableVideo, match=r"'3\.png' cannot be read"):
        read(Path("v"))


def test_a_video_is_found_whatever_its_extension_and_the_rest_are_counted(capsys):
    Path("v").mkdir()
    kinds = {"MOV001.MOD": "a.mpg", "b.insv": "a.mp4", "c.360": "a.mp4", "d": "a.mkv", "e.txt": "a.ts"}
    for name, kind in (kinds | {"f.m4a": "a.mp4", "g.jpg": "a.mp4", "h.bin": "a.h264"}).items():
        film(Path(kind), counting(8)).rename(f"v/{name}")
    save_frames("v/PIC000{}.JPG", counting(2))
    Path("v/MOV001.THM").write_bytes(2 * Path("v/PIC0001.JPG").read_bytes())  # with a preview inside
    film(Path("a.mp4"), counting(1)).rename("v/photo.heic")
    Path("v/noise.dat").write_bytes(np.random.default_rng(0).bytes(100_000))
    videos = find_videos([Path("v")])
    assert [video.name for video in videos] == [*kinds, "f.m4a", "g.jpg", "h.bin"]
    assert all(numbers(read_frames(video, 8)) == list(range(8)) for video in videos)
    assert (
        "passed over 5 files that hold no video: 2 .jpg, 1 .thm, 1 .dat, 1 .heic" in capsys.readouterr().err
    )


def test_a_cameras_photos_are_no_video_unless_named():
    touch("card/PRIVATE/00001.MTS")
    save_frames("card/DCIM/100CANON/IMG_{:04}.JPG", counting(12))
    assert found("card")[0] == ["PRIVATE/00001.MTS"]
    assert found("card/DCIM/100CANON")[0] == ["card/DCIM/100CANON"]


def test_frames_beside_and_above_other_videos():
    touch("v/a.mp4", "v/poster1.jpg", "v/b/sub/c.mp4")
    for folder in ("v/frames", "v/frames/masks"):
        save_frames(folder + "/{}.png", counting(16))
    save_frames("v/b/poster{}.jpg", counting(2))
    assert found("v") == (["a.mp4", "b/sub/c.mp4", "frames", "frames/masks"], {})


@pytest.mark.parametrize("suffix", ["webp", "tif", "png", "avif"])
def test_numbered_animations_are_each_a_video(suffix):
    first, *rest = map(Image.fromarray, counting(3))
    for number in (1, 2):
        first.save(f"{number}.{suffix}", save_all=True, append_images=rest)
    first.save(f"still.{suffix}")
    assert found(".") == ([f"1.{suffix}", f"2.{suffix}"], {})


@pytest.mark.parametrize("suffix", ["ts", "mp4"])
def test_a_file_that_is_still_being_recorded_is_skipped(suffix, siglip, monkeypatch):
    film(Path("done.ts"), counting(8))
    live = film(Path(f"live.{suffix}"), counting(60))
    whole = live.read_bytes()
    live.write_bytes(whole[: len(whole) // 2])
    monkeypatch.setattr(
        inputs, "find_videos", lambda paths: (find_videos(paths), live.write_bytes(whole[:-9]))[0]
    )
    results = classify(".", ["run", "swim"], settings=siglip)
    assert [row.video for row in results] == ["done.ts"]
    assert "being recorded" in results.skipped[live.name]


def test_a_long_folder_that_changes_between_two_reads_is_skipped():
    save_frames("v/{}.bmp", counting(201))
    (video,) = find_videos([Path("v")])
    assert numbers(read_frames(video, 201, [3])) + numbers(read_frames(video, 201, [4])) == [3, 4]
    time.sleep(0.02)  # the file system's clock is coarse
    Image.fromarray(counting(1)[0]).save("v/6.bmp")
    with pytest.raises(UnreadableVideo, match="changed while"):
        read_frames(video, 201, [5])
