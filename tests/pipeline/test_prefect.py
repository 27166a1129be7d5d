"""A real Prefect server on loopback, driven through Prefect's own command line."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.request import Request, urlopen

import psutil
import pytest
from filelock import FileLock

from tests.chat_server import chat_server, describe
from tests.projects import class_folders, configure, dvc, make_project, run
from vidlens.video.tables import read_videos

KEY = "sk-never-logged"


@dataclass
class Served:
    project: Path
    url: str
    process: psutil.Process

    def run(self, flow, overrides, *options, check=True):
        """The documented command, with no environment variable: prefect.toml names the server."""
        arguments = (
            "deployment",
            "run",
            f"{flow}/local",
            "-p",
            f"overrides={json.dumps(overrides)}",
            *options,
        )
        done = run(self.project, sys.executable, "-m", "prefect", *arguments, check=check)
        return re.search(r"UUID: (\S+)", done.stdout)[1], done.returncode

    def api(self, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        with urlopen(Request(f"{self.url}/{path}", data, {"Content-Type": "application/json"})) as reply:
            return json.load(reply)

    def logs(self, flow_run):
        logs = self.api("logs/filter", {"logs": {"flow_run_id": {"any_": [flow_run]}}})
        return "\n".join(log["message"] for log in logs)

    def tasks(self, flow_run):
        tasks = self.api("task_runs/filter", {"flow_runs": {"id": {"any_": [flow_run]}}})
        return {task["name"]: task["state_type"] for task in tasks}

    def state(self, flow_run):
        return self.api(f"flow_runs/{flow_run}")["state"]


def until(condition):
    deadline = time.monotonic() + 180
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    return result


def alive(processes):
    return [process for process in processes if process.is_running() and process.status() != "zombie"]


@pytest.fixture(scope="module")
def served(tmp_path_factory, encoder, generator):
    folder = tmp_path_factory.mktemp("prefect")
    project = make_project(folder / "work", class_folders(folder / "videos"), encoder | generator)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    settings = project / "prefect.toml"
    settings.write_text(settings.read_text().replace("4200", str(port)))
    with pytest.MonkeyPatch.context() as patch, (folder / "serve.log").open("w") as log:
        patch.delenv("PREFECT_API_URL", raising=False)
        patch.setenv("PREFECT_HOME", str(folder / "home"))
        environment = os.environ | {"VIDLENS_CACHE": str(folder / "cache"), "OPENAI_API_KEY": KEY}
        command = [sys.executable, "-m", "pipeline", "serve"]
        process = psutil.Popen(command, cwd=project, env=environment, stdout=log, stderr=subprocess.STDOUT)
        try:
            until(lambda: process.poll() is not None or "--watch" in Path(log.name).read_text())
            assert "prefect deployment run build-support-set/local --watch" in Path(log.name).read_text()
            yield Served(project, f"http://127.0.0.1:{port}/api", process)
        finally:
            children = alive(process.children(recursive=True))
            process.terminate()
            process.wait(60)
    assert alive(children) == []
    assert KEY not in Path(log.name).read_text()
    assert process.returncode == 0, Path(log.name).read_text()


def test_the_server_is_private(served):
    listening = [
        connection.laddr.ip
        for process in (served.process, *served.process.children(recursive=True))
        for connection in process.net_connections()
        if connection.status == "LISTEN"
    ]
    assert set(listening) == {"127.0.0.1"}
    assert served.api("admin/settings")["server"]["analytics_enabled"] is False
    with urlopen(Request(f"{served.url}/health", headers={"Origin": "http://page.test"})) as reply:
        assert "Access-Control-Allow-Origin" not in reply.headers


def test_it_builds_a_generated_support_set_and_then_classifies(served):
    with chat_server() as chat:
        prompts = {"source": "openai", "per_class": 2, "language": {"model": "chat", "base_url": chat.url}}
        built, _ = served.run(
            "build-support-set", {"support.source": "generated", "prompts": prompts}, "--watch"
        )
    assert {request.authorization for request in chat.requests} == {f"Bearer {KEY}"}
    _, columns = read_videos(served.project / "data/generate/clips.parquet")
    assert columns["prompt"][0] == "brush hair in place 0"
    stages = ("watch", "index", "prompts", "generate", "enhance", "features", "support")
    assert dvc(served.project, "repro", "support").stdout.count("Running stage") == 1
    until(lambda: served.tasks(built) == dict.fromkeys(stages, "COMPLETED"))
    assert "2 classes, 0 training videos, 6 test videos" in served.logs(built)
    assert KEY not in served.logs(built)

    classified, _ = served.run("classify-videos", {"testv.lr": 0.01}, "--watch")
    assert dvc(served.project, "status").stdout.split() == ["watch:", "always", "changed"]
    (artifact,) = served.api("artifacts/filter", {"flow_runs": {"id": {"any_": [classified]}}})
    top1 = json.loads((served.project / "results/metrics.json").read_text())["top1"]
    assert {"metric": "top1", "value": top1} in json.loads(artifact["data"])


def test_a_wrong_override_is_not_written(served):
    before = (served.project / "params.yaml").read_text()
    flow_run, _ = served.run("classify-videos", {"features.frames": 4, "testv.lrr": 1})
    until(lambda: served.state(flow_run)["type"] == "FAILED")
    assert "Did you mean testv.lr?" in served.state(flow_run)["message"]
    assert (served.project / "params.yaml").read_text() == before


def test_a_failing_stage_fails_the_run(served):
    flow_run, status = served.run(
        "build-support-set", {"prompts.source": "file", "prompts.file": "dvc.yaml"}, "--watch", check=False
    )
    configure(served.project, {"prompts.source": "templates", "prompts.file": None})
    assert status == 1
    assert "prompts failed: dvc.yaml" in served.state(flow_run)["message"]
    before = dict.fromkeys(("watch", "index", "enhance"), "COMPLETED")
    until(lambda: served.tasks(flow_run) == before | {"prompts": "FAILED"})


def test_a_run_waits_its_turn_and_cancelling_it_leaves_no_process_behind(served):
    release = threading.Event()
    with chat_server(lambda request: release.wait() and describe(request)) as chat:
        try:
            language = {"model": "slow", "base_url": chat.url, "timeout_seconds": 600}
            with FileLock(served.project / ".dvc/tmp/prefect.lock"):  # as the other deployment would
                flow_run, _ = served.run(
                    "build-support-set", {"prompts": {"source": "openai", "language": language}}
                )
                until(lambda: served.state(flow_run)["type"] == "RUNNING")
                time.sleep(1)
                assert "model: slow" not in (served.project / "params.yaml").read_text()
            until(lambda: chat.requests)
            family = served.process.children(recursive=True)
            started = [process for process in family if "server" not in process.cmdline()]
            assert ["stages", "prompts"] in [process.cmdline()[-2:] for process in started]
            run(served.project, sys.executable, "-m", "prefect", "flow-run", "cancel", flow_run)
            until(lambda: served.state(flow_run)["type"] == "CANCELLED")
            until(lambda: alive(started) == [])  # the stage itself would wait for its reply
        finally:
            release.set()
