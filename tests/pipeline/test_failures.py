"""After any failure, the next run gives the uninterrupted result and no finished item is lost."""

import itertools
import os
import random
import resource
import shutil
import signal
import sys
from functools import partial
from pathlib import Path

import pytest

from stages import runner
from stages.gates import STAGES
from tests.clips import random_clip
from tests.pipeline import warm
from tests.projects import configure, worked
from vidlens.params.document import read_yaml

CASES = [
    *(("testv", name) for name in STAGES if name not in ("watch", "percept", "caption", "text")),
    *(("pca", name) for name in ("percept", "caption", "text", "classify", "report")),
]


def graph(project):
    return read_yaml(project / "dvc.yaml")["stages"]


def clear_outputs(project, name):
    """As DVC does before it runs a stage."""
    for entry in itertools.chain(
        *(graph(project)[name].get(kind, ()) for kind in ("outs", "metrics", "plots"))
    ):
        path = project / (entry if isinstance(entry, str) else next(iter(entry)))
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def at_writes(action):
    """Call `action(n)` just before the nth rename, or opening for writing, of a result."""
    count = itertools.count()

    def hook(event, arguments):
        writing = event == "os.rename" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if writing and not any(part in str(arguments[0]) for part in ("digests", "__pycache__", "/dev/")):
            action(next(count))

    sys.addaudithook(hook)


def count_writes():
    at_writes(lambda _: os.write(1, b"<write>"))


def kill_at(write):
    at_writes(lambda number: number == write and os.kill(os.getpid(), signal.SIGKILL))


def fill_disk(size):
    sys.dont_write_bytecode = True  # Python would keep half a .pyc file
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def hide_other_params(keys):
    """Reading a parameter that is not in `keys` raises AttributeError."""

    def only(section, keys):
        section = section.model_copy()
        for name in set(vars(section)) - set(keys):
            if inner := [key.removeprefix(f"{name}.") for key in keys if key.startswith(f"{name}.")]:
                vars(section)[name] = only(getattr(section, name), inner)
            else:
                del vars(section)[name]
        return section

    load = runner.load_params
    runner.load_params = lambda path: only(load(path), [*keys, "compute"])


@pytest.fixture
def cold(method, name, request):
    """A finished project without this stage's outputs or any cached item, and the outputs that it had."""
    run = request.getfixturevalue(f"{method}_run")
    outputs = run.outputs()
    shutil.rmtree(run.cache)
    clear_outputs(run.project, name)
    return run, outputs


@pytest.mark.parametrize(("method", "name"), CASES)
def test_a_stage_reads_only_what_the_graph_says(cold, name, tmp_path):
    run, outputs = cold
    stage = graph(run.project)[name]
    unlisted = [
        path
        for path in (run.project / "data").iterdir()
        if f"data/{path.name}" not in ["data/watch", *stage["deps"]]
    ]
    for path in unlisted:
        path.rename(tmp_path / path.name)
    ended = warm.stage(run.project, name, partial(hide_other_params, stage["params"]))
    assert ended.status == 0, ended.log
    for path in unlisted:
        (tmp_path / path.name).rename(path)
    assert run.outputs() == outputs


@pytest.mark.parametrize(("method", "name"), CASES)
def test_killed_at_a_random_point_then_out_of_disk(cold, method, name):
    run, outputs = cold
    writes = warm.stage(run.project, name, count_writes).log.count("<write>")
    shutil.rmtree(run.cache, ignore_errors=True)
    chance, kept = random.Random(method + name), {}
    for failure in (
        partial(kill_at, chance.randrange(writes)),
        partial(fill_disk, chance.randrange(600)),
        None,
    ):
        clear_outputs(run.project, name)
        ended = warm.stage(run.project, name, failure)
        assert ended.status == {kill_at: -signal.SIGKILL, fill_disk: 1, None: 0}[failure and failure.func], (
            ended.log
        )
        assert "Traceback" not in ended.log
        assert ended.status != 1 or "cannot be written: File too large" in ended.log
        assert kept.items() <= run.items().items()
        kept = run.items()
    assert run.outputs() == outputs


@pytest.mark.parametrize("method", ["testv", "pca"])
def test_damaged_items_are_made_again(method, request):
    run = request.getfixturevalue(f"{method}_run")
    outputs, chance = run.outputs(), random.Random(0)
    for file in sorted([*run.cache.glob("items/*/*/*"), *run.cache.glob("items/*/*.sqlite")])[::2]:
        data = bytearray(file.read_bytes())
        data[chance.randrange(len(data))] ^= 1
        file.write_bytes(chance.choice([data, data[: len(data) // 2], b""]))
    warm.dvc(run.project, "repro", "--force")
    assert run.outputs() == outputs


def test_two_runs_share_a_cache(testv_run, tmp_path, monkeypatch):
    outputs = testv_run.outputs()
    other = testv_run.copy(tmp_path, monkeypatch)
    shutil.rmtree(other.cache)
    for name in ("enhance", "features", "classify"):
        for project in (testv_run.project, other.project):
            clear_outputs(project, name)
        started = [warm.start_stage(run.project, name) for run in (testv_run, other)]
        assert [stage.wait().status for stage in started] == [0, 0]
    assert testv_run.outputs() == other.outputs() == outputs


def edit_a_parameter():
    configure(Path(), {"dataset.seed": 7})


def add_a_video():
    random_clip(Path("videos/RideBike/late.mp4"), seed=99)


def edit_another_section():
    configure(Path(), {"testv.lr": 0.5})


def during_index(edit):
    from stages import index

    run = index.run
    index.run = lambda params: (run(params), edit())


def test_an_edit_while_a_stage_runs_records_nothing(testv_run):
    project = testv_run.project
    lock, edit = (project / "dvc.lock").read_text(), partial(during_index, edit_a_parameter)
    ended = warm.dvc(project, "repro", "--force", "index", prepare=edit, check=False)
    assert "dataset.seed changed while index was running" in ended.log
    assert (project / "dvc.lock").read_text() == lock
    assert worked(warm.dvc(project, "repro", "index").log) == ["index"]


def test_a_video_that_arrives_while_a_stage_runs_is_read_by_the_next_run(testv_run):
    project = testv_run.project
    ended = warm.dvc(project, "repro", "--force", "index", prepare=partial(during_index, add_a_video))
    assert "late.mp4 changed while index was running" in ended.log and "11 test videos" in ended.log
    assert "12 test videos" in warm.dvc(project, "repro", "index").log
    assert worked(warm.dvc(project, "repro", "index").log) == []


def test_an_edit_that_the_stage_does_not_read_is_harmless(testv_run):
    assert warm.stage(testv_run.project, "index", partial(during_index, edit_another_section)).status == 0
