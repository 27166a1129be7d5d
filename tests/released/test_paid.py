"""Nothing that c8212c0 or 6a97509 paid for is asked for again. make_paid.py made the archives with them."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.clips import as_video
from tests.released.make_paid import CPU, SERVER, ask_for_everything, with_half, working_in
from vidlens.models.captioners import caption_videos
from vidlens.models.captioners.server import ServerCaptioner
from vidlens.params.language import CaptionerParams
from vidlens.params.prompts import PromptsParams
from vidlens.prompts import written
from vidlens.prompts.clips import generate_clips
from vidlens.prompts.descriptions import describe_classes
from vidlens.store.cache import ItemCache
from vidlens.store.migration import stored_key


@pytest.fixture(params=[1, 2])
def release(request):
    return request.param


@pytest.fixture
def server(release, tmp_path):
    with tarfile.open(Path(__file__).with_name(f"paid-{release}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    with working_in(tmp_path) as mock:
        yield mock


def test_every_paid_item_is_found(server, release):
    """The archive has no weights, so a local model that was asked would fail."""
    expected, video = json.loads(Path("expected.json").read_text()), as_video(Path("video.mp4"))
    videos = [video] if release == 1 else with_half(video)
    results = ask_for_everything(
        describe_classes, caption_videos, generate_clips, videos, expected["generators"]
    )
    assert results == expected["results"]
    assert not server.requests


def test_another_request_is_not_answered_from_an_old_item(server, release, monkeypatch):
    whole, half = with_half(as_video(Path("video.mp4")))
    for changes in ({"frames": 3}, {"question": "Who?"}, {"seed": 1}):
        caption_videos([whole], CaptionerParams(backend="openai", **SERVER, **changes), CPU)
    monkeypatch.setattr(written, "QUESTION", written.QUESTION.replace("30 words", "20 words"))
    describe_classes(["PlayingCello"], PromptsParams(source="openai", per_class=2, language=SERVER), CPU)
    assert len(server.requests) == 4
    caption_videos([half], CaptionerParams(backend="openai", **SERVER), CPU)
    assert len(server.requests) == (5 if release == 1 else 4)


def test_a_setting_that_no_release_had_counts_only_when_it_is_set(server):
    request = {
        "model": [
            SERVER["base_url"],
            {"model": "stub", "temperature": None, "seed": None, "max_tokens": None},
        ],
        "video": as_video(Path("video.mp4")).digest,
        "span": None,
        "frames": 2,
        "question": ServerCaptioner.preface + CaptionerParams().question,
    }
    assert stored_key("captions", request | {"box": None}) in ItemCache("captions")
    assert stored_key("captions", request | {"box": (0, 0, 8, 8)}) not in ItemCache("captions")


def test_a_damaged_old_item_is_asked_for_once(server):
    for file in Path("cache/items/prompts").glob("*/*"):
        file.write_bytes(file.read_bytes()[:-1])
    params = PromptsParams(source="openai", per_class=2, language=SERVER)
    assert describe_classes(["PlayingCello"], params, CPU) == describe_classes(["PlayingCello"], params, CPU)
    assert len(server.requests) == 1
