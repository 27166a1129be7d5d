import argparse
import importlib
import json
import platform
import re
import sys
from inspect import signature
from pathlib import Path

import torch
from ruamel.yaml import YAML

from vidlens.compute.device import native_bf16
from vidlens.compute.pool import cores
from vidlens.console import one_line_errors
from vidlens.params import Params
from vidlens.params.override import override, parse_settings

NAMES = (
    *("adapt", "classify", "cuda", "described", "encode", "erosion", "events", "feed", "knowledge", "motion"),
    *("refit", "review", "scale", "search", "seek", "suite", "support", "tags", "timeline"),
)


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    cpu = f"{cores()} cores of {named[1] if named else platform.machine()}"
    gpu = f"; {torch.cuda.get_device_name()}" if torch.cuda.is_available() else ""
    return f"{cpu}, {'with' if native_bf16() else 'without'} native bf16{gpu}; torch {torch.__version__}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("name", choices=NAMES)
    parser.add_argument("--videos", type=Path, help="your own clips, one folder per class")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--methods", nargs="+", default=(), help="for the suite: only these")
    parser.add_argument("-S", "--set", action="append", default=[], metavar="KEY=VALUE", help="for the suite")
    arguments = parser.parse_args()
    with one_line_errors():
        run = importlib.import_module(f"benchmarks.{arguments.name}").run
        options = {
            "params": override(Params(), parse_settings(arguments.set), "-S"),
            "methods": arguments.methods,
        }
        result = run(
            arguments.videos, **{name: options[name] for name in options.keys() & signature(run).parameters}
        )
    result = json.loads(
        json.dumps(result | {"hardware": hardware()}), parse_float=lambda text: float(f"{float(text):.5g}")
    )
    if arguments.json:
        print(json.dumps(result, indent=2))
    else:
        YAML().dump(result, sys.stdout)
