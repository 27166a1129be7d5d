"""What surrounds every stage: its parameters, its gate and its guards."""

import os
import shutil
from importlib import import_module

from stages.gates import MARKER, STAGES, is_needed
from stages.guard import GRAPH, PARAMS, unchanged_inputs
from stages.paths import DATA, RESULTS, WATCH
from stages.watch import watched
from vidlens.console import say
from vidlens.methods import check_method
from vidlens.params import Params, load_params
from vidlens.params.document import read_yaml
from vidlens.project.pins import check_pins
from vidlens.store.files import TEMPORARY


def run_stage(name: str) -> None:
    check_pins(name)
    _sweep()
    if name == "watch":
        check_method(params := load_params(PARAMS), str(PARAMS))
        work(name, params)
        return
    stage = read_yaml(GRAPH)["stages"][name]
    with unchanged_inputs(stage, name):
        params = load_params(PARAMS)
        folder = RESULTS if name == "report" else DATA / name
        folder.mkdir(parents=True, exist_ok=True)
        if is_needed(name, params):
            with watched(name, stage, params):
                work(name, params)
        else:
            (folder / MARKER).touch()
            say(f"{name} is not needed with these settings.")


def work(name: str, params: Params) -> None:
    run = import_module(f"stages.{STAGES[name]}").run
    if STAGES[name] == name:
        run(params)
    else:  # a module that serves several stages
        run(params, name)


def _sweep() -> None:
    """DVC empties a stage's own folders. A killed stage may leave half a file in the shared ones too."""
    for folder in (DATA, WATCH, RESULTS):
        for leftover in folder.glob(TEMPORARY):
            (shutil.rmtree if leftover.is_dir() else os.unlink)(leftover)
