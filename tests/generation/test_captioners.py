import base64
import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from tests.chat_server import chat_server, completion
from tests.clips import as_video, random_clip, write_clip
from tests.generation.tiny_chat import tiny_smolvlm, tiny_videochat
from vidlens.errors import VidlensError
from vidlens.models.captioners import caption_videos
from vidlens.params.compute import ComputeParams
from vidlens.params.language import CaptionerParams
from vidlens.video.source import Span


def captions(videos, **params):
    texts = caption_videos(videos, CaptionerParams(**params), ComputeParams())
    return texts, texts.skipped


def images(request):
    urls = [part["image_url"]["url"] for part in request.body["messages"][0]["content"][:-1]]
    return [np.array(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))) for url in urls]


@pytest.mark.parametrize("build", [tiny_smolvlm, tiny_videochat])
def test_local_captions_follow_the_video_and_not_the_batch(build, tmp_path, monkeypatch):
    params = {"model": build(tmp_path / "model"), "frames": 3, "max_tokens": 12}
    videos = [random_clip(tmp_path / f"{seed}.mp4", seed) for seed in range(3)]
    videos.append(random_clip(tmp_path / "speck.mp4", 9, frames=1, side=10))
    (tmp_path / "bad.mp4").write_text("no video")
    result, skipped = captions([*videos, as_video(tmp_path / "bad.mp4")], **params)
    assert list(result) == [video.name for video in videos]
    assert list(skipped) == ["bad.mp4"]
    assert len(set(result.values())) > 1
    monkeypatch.setenv("VIDLENS_CACHE", str(tmp_path / "empty"))
    assert captions(videos[2:3], **params)[0] == {"2.mp4": result["2.mp4"]}


def test_a_server_gets_small_frames_in_order_once(tmp_path):
    video = write_clip(
        tmp_path / "a.mkv", np.array([40, 120, 200])[:, None, None, None] * np.ones((64, 1024, 3))
    )
    with chat_server(lambda _: completion("<think>hm</think><answer>Dawn.</answer>")) as server:
        params = {"backend": "openai", "model": "stub", "base_url": server.url, "frames": 3}
        assert captions([video], **params) == captions([video], **params) == ({"a.mkv": "Dawn."}, {})
        (request,) = server.requests
        captions([video], **params, question="Who?")
    assert [(image.shape, round(image.mean())) for image in images(request)] == [
        ((32, 512, 3), level) for level in (40, 120, 200)
    ]
    assert "a.mkv" not in str(request.body)
    assert server.requests[1].question.endswith("Who?")


def test_a_span_is_captioned_from_its_own_frames(tmp_path):
    video = write_clip(tmp_path / "a.mkv", np.array([40, 200])[:, None, None, None] * np.ones((32, 32, 3)))
    halves = [replace(video, name=str(half), span=Span(2, half, half + 1)) for half in range(2)]
    with chat_server(lambda _: completion("Grey.")) as server:
        captions(halves, backend="openai", model="stub", base_url=server.url)
    shown = sorted([round(image.mean()) for image in images(request)] for request in server.requests)
    assert shown == [[40, 40], [200, 200]]


def test_a_refused_video_is_skipped_but_a_broken_server_is_an_error(tmp_path):
    videos = [write_clip(tmp_path / f"{level}.mkv", np.full((2, 16, 16, 3), level)) for level in (0, 255)]
    with chat_server(
        lambda request: completion("Snow.") if images(request)[0].any() else completion(None, refusal="no")
    ) as server:
        params = {"backend": "openai", "model": "stub", "base_url": server.url, "retries": 0}
        result, skipped = captions(videos, **params)
        assert result == {"255.mkv": "Snow."}
        assert "refused: no" in skipped["0.mkv"]
        server.reply = lambda _: (200, "<html>")
        with pytest.raises(VidlensError, match="not a chat completion"):
            captions(videos, **params)


def test_real_smolvlm_sees_a_surfer(samples):
    video = as_video(min((samples / "ucf101/videos/Surfing").iterdir()))
    assert "surf" in captions([video])[0][video.name].lower()
