"""The whole generated path through `dvc repro`."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.chat_server import chat_server
from tests.pipeline import warm
from tests.projects import CLASSES, class_folders, make_project, worked
from tests.tiny_generators import tiny_generator
from vidlens.methods.evidence import load_evidence
from vidlens.video.tables import read_videos

KEY = "sk-made-up-for-this-test"
CLIPS = len(CLASSES) * 2 * 3


def finished(cache):
    return {file: file.stat().st_mtime_ns for file in cache.glob("items/clips/*/[!.]*")}


def kill_halfway(project, cache):
    with subprocess.Popen([sys.executable, "-m", "dvc", "repro"], cwd=project, start_new_session=True) as run:
        while run.poll() is None and len(finished(cache)) < CLIPS // 2:
            time.sleep(0.01)
        assert run.poll() is None
        os.killpg(run.pid, signal.SIGKILL)


@pytest.mark.parametrize("generator", ["lavie", "modelscope"])
def test_killed_halfway_it_makes_only_the_missing_clips(generator, tmp_path, cache, siglip, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    section = tiny_generator(generator, tmp_path / generator) | {
        "prompts_per_class": 2,
        "clips_per_prompt": 3,
    }
    with chat_server() as server:
        settings = {f"generate.{name}": value for name, value in section.items()} | {
            "prompts.source": "openai",
            "prompts.per_class": 3,
            "prompts.language.model": "stub",
            "prompts.language.base_url": server.url,
            "method": "testv",
            "support.source": "generated",
            "testv.close_margin": None,
        }
        project = make_project(tmp_path / "work", class_folders(tmp_path / "videos", 2), siglip | settings)
        kill_halfway(project, cache)
        before = finished(cache)
        log = warm.dvc(project, "repro").log

    assert len(server.requests) == len(CLASSES)
    assert worked(log) == ["generate", "features", "support", "classify", "report"]
    assert CLIPS // 2 <= len(before) < CLIPS
    assert f": {CLIPS - len(before)} to make." in log
    assert before.items() < finished(cache).items()
    assert len(finished(cache)) == CLIPS

    clips, columns = read_videos(project / "data/generate/clips.parquet")
    assert len({clip.digest for clip in clips}) == len(set(columns["seed"])) == CLIPS
    assert set(columns["prompt"]) == {
        f"{name} in place {index}" for name in ("brush hair", "ride bike") for index in (0, 1)
    }
    (folder,) = (file.parent for file in project.glob("data/classify/*/erosion.h5"))
    [evidence] = load_evidence(folder)
    assert {video.digest for video in evidence.videos} == {clip.digest for clip in clips}
    assert evidence.eroded > 0
    assert json.loads((project / "results/metrics.json").read_text())["videos"] == 4
    written = [file.read_bytes() for root in (project, cache) for file in root.rglob("*") if file.is_file()]
    assert not any(KEY.encode() in data for data in [*written, log.encode()])
