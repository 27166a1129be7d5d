import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import vidlens
from tests.commands import run_vidlens
from tests.moments.footage import film, shot
from vidlens.features.footage import Footage
from vidlens.moments.search import by_text, grow
from vidlens.video.source import Video


def made_up(name, subjects, seed=0):
    """Footage whose every second shows one of eight subjects, which are the first axes."""
    features = (
        np.eye(32)[subjects]
        + np.eye(32)[8]
        + np.random.default_rng(seed).normal(0, 0.05, (len(subjects), 32))
    )
    rows, lengths = np.arange(len(subjects)), np.linalg.norm(features, axis=1).astype(np.float32)
    return Footage(
        Video(name, Path(name), name), len(rows), rows, rows + 0.5, features.astype(np.float16), lengths
    )


def test_hits_are_whole_moments_and_a_short_clip_gives_one():
    long = made_up("long", [0] * 30 + [1] * 6 + [2] + [1] * 5 + [3] * 40 + [1] * 2 + [0] * 20)
    clip = made_up("clip", [1] * 4 + [4] * 6 + [1] * 3, seed=1)
    moments = by_text([long, clip], torch.eye(32)[1], top=5)
    spans = [(moment.footage.video.name, moment.start, moment.end) for moment in moments]
    assert {span for span in spans[:3] if span[0] == "long"} == {("long", 30, 42), ("long", 82, 84)}
    assert [name for name, *_ in spans].count("clip") == 1
    assert moments[2].score > 0.5 > moments[3].score


def test_a_moment_grows_over_equal_seconds_and_stops_at_a_gap():
    assert grow(np.zeros(9), 4, usual=0) == (0, 9)
    assert grow(np.array([0, 1, 1, 0, 0, 0, 1, 1, 1, 1, 1, 1.0]), 1, usual=0) == (1, 3)


def test_an_example_finds_its_moments_and_a_second_query_encodes_no_frame(siglip, embedded, monkeypatch):
    film("videos/a.mkv", ("grey", 20), ("red", 5), ("green", 6), ("grey", 10))
    film("videos/b.mkv", ("blue", 8), ("grey", 15), ("red", 3), seed=1)
    shutil.copy("videos/b.mkv", "videos/copy.mkv")
    film("videos/example.mkv", ("red", 2), seed=2)
    hits = vidlens.search("videos", like="videos/example.mkv", top=2, settings=siglip)
    assert {(hit.video, hit.start_seconds, hit.end_seconds) for hit in hits} == {
        ("a.mkv", 20, 25),
        ("b.mkv", 23, 26),
    }
    assert hits[0].score >= hits[1].score
    embedded.clear()
    monkeypatch.setattr("vidlens.moments.finder._last_searched", {})
    with monkeypatch.context() as patched:
        patched.delattr("vidlens.video.decode.duration_seconds")
        assert len(vidlens.search("videos", "anything", top=3, settings=siglip)) == 3
    assert not embedded

    film("videos/a.mkv", ("green", 4), ("grey", 30))
    frames = shot("green", 10, np.random.default_rng(3)).astype(np.uint8)
    [hit] = vidlens.search("videos", like=frames, top=1, settings=siglip)
    assert (hit.video, hit.start_seconds, hit.end_seconds) == ("a.mkv", 0, 4)


def test_the_command_writes_rows_and_a_page_and_skips_what_it_cannot_read(options, siglip, capsys):
    film("videos/a.mkv", ("grey", 20), ("red", 5), ("green", 6))
    Path("videos/broken.mp4").touch()
    outputs = "--top", 2, "--out", "hits.csv", "--report", "hits.html"
    assert run_vidlens("search", "videos", "--text", "<b>red</b>", *outputs, *options) == 3
    assert "2 found, 1 skipped" in capsys.readouterr().err
    header, *rows = csv.reader(Path("hits.csv").read_text().splitlines())
    assert header == ["video", "start_seconds", "end_seconds", "score"]
    expected = vidlens.search("videos", "<b>red</b>", top=2, settings=siglip)
    assert [[row[0], *map(float, row[1:])] for row in rows] == [list(vars(hit).values()) for hit in expected]
    assert "<b>red" not in Path("hits.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "exactly one of --text and --like"),
        (["--text", " "], "what to search for"),
        (["--text", "a", "--top", "0"], "--top"),
        (["--text", "a", "--out", "a.txt"], "must end in"),
        (["--like", "none.mp4"], "does not exist"),
        (["--like", "empty.mp4"], "The example empty.mp4 cannot be used"),
        (["--like", "."], "one clip, not 2"),
        (["--like", "a.mkv"], "but the example itself"),
    ],
)
def test_a_mistake_gets_one_line(arguments, cause, options, capsys):
    film("a.mkv", ("red", 1))
    Path("empty.mp4").touch()
    assert run_vidlens("search", "a.mkv", *arguments, *options) == 2
    assert cause in capsys.readouterr().err.splitlines()[-1]
