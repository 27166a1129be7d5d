"""Makes paid-1.tar.xz and paid-2.tar.xz. Run it from the root of a checkout of c8212c0, or of 6a97509:

    PYTHONPATH=$PWD python PATH/make_paid.py PATH/paid-1.tar.xz

The archive holds a cache with every kind of paid item from every backend, and what each request gave.
Of the models it keeps only what names their revision, so nothing in it can be made again.
"""

import json
import sys
import tarfile
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import mkdtemp

import pytest

from tests.chat_server import chat_server
from tests.clips import random_clip
from vidlens.models.language import ask, server
from vidlens.models.text_to_video import GENERATORS
from vidlens.params.compute import ComputeParams
from vidlens.params.generate import GenerateParams
from vidlens.params.language import CaptionerParams, LanguageParams
from vidlens.params.prompts import PromptsParams

COMMIT = "a" * 40
CPU = ComputeParams(device="cpu")
SERVER = {"model": "stub", "base_url": "http://127.0.0.1/v1"}  # keys hold the address, so it has no port
LANGUAGE = {"openai": SERVER, "local": {"model": f"tiny/chat@{COMMIT}"}}
CAPTIONER = {"openai": SERVER, "local": {"model": f"tiny/captioner@{COMMIT}"}}


@contextmanager
def working_in(folder):
    """With the folder's cache and hub, on a CPU without bf16. Yields the mock that gets every request."""
    with pytest.MonkeyPatch.context() as patch, chat_server() as mock:
        connect = server._connect
        patch.setattr(server, "_connect", lambda _url, *others: connect(mock.url, *others))
        patch.setattr("vidlens.compute.device.native_bf16", lambda: False)
        patch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(folder / "hub"))
        patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        patch.setenv("VIDLENS_CACHE", str(folder / "cache"))
        patch.chdir(folder)
        yield mock


def ask_for_everything(describe_classes, caption_videos, generate_clips, videos, generators):
    results = {}
    for backend, language in LANGUAGE.items():
        prompts = PromptsParams(source=backend, per_class=2, language=language)
        captioner = CaptionerParams(backend=backend, **CAPTIONER[backend])
        results[backend] = {
            "prompts": dict(describe_classes(["PlayingCello"], prompts, CPU)),
            "replies": ask(["a dog"], LanguageParams(backend=backend, **language), CPU),
            "captions": dict(caption_videos(videos, captioner, CPU)),
        }
    for name, section in generators.items():
        params = GenerateParams(**section, prompts_per_class=1, clips_per_prompt=1)
        [clip] = generate_clips({"cat": ["a cat"]}, params, CPU, Path("clips", name)).values()
        results[name] = clip.digest
    return results


def with_half(video):
    from vidlens.video.source import Span

    return [video, replace(video, name="half", span=Span(2, 0, 1))]


def _snapshot(name):
    return Path(f"hub/models--tiny--{name}/snapshots/{COMMIT}")


def _tiny_models():
    """The `generate` section for each generator."""
    from tests.generation.tiny_chat import tiny_llama, tiny_smolvlm
    from tests.tiny_generators import tiny_generator

    tiny_llama(_snapshot("chat"))
    tiny_smolvlm(_snapshot("captioner"))
    return {
        name: tiny_generator(name, _snapshot(name))
        | dict.fromkeys(["model", "checkpoint"], f"tiny/{name}@{COMMIT}")
        for name in GENERATORS
    }


def _without_owner(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    from vidlens.models.captioners import caption_videos

    archive, is_first = Path(sys.argv[1]).resolve(), Path("vidlens/testv").exists()
    describing = import_module("vidlens.testv.prompts" if is_first else "vidlens.prompts.descriptions")
    generating = import_module("vidlens.testv.generate" if is_first else "vidlens.prompts.clips")
    with working_in(Path(mkdtemp())):
        generators = _tiny_models()
        video = random_clip(Path("video.mp4"), 0, frames=4, side=16)
        results = ask_for_everything(
            describing.describe_classes,
            (lambda *arguments: caption_videos(*arguments, {})) if is_first else caption_videos,
            generating.generate_clips,
            [video] if is_first else with_half(video),
            generators,
        )
        Path("expected.json").write_text(json.dumps({"generators": generators, "results": results}))
        with tarfile.open(archive, "w:xz") as file:
            paid = [f"cache/items/{kind}" for kind in ("captions", "clips", "prompts", "replies")]
            for name in ("expected.json", "video.mp4", *paid):
                file.add(name, filter=_without_owner)
            for name in ("config.json", "model_index.json", "lavie_base.pt"):
                for path in sorted(Path("hub").glob(f"*/snapshots/*/{name}")):
                    path.write_bytes(b"")
                    file.add(path, filter=_without_owner)
