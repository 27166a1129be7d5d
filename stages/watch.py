"""What DVC cannot see for itself: each stage's code, libraries and weights, and files behind linked folders.

This stage runs every time, and writes a small file for each of the others, which has it as a dep.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stages.gates import STAGES
from stages.guard import GRAPH, files_under, read_watch_file, reads_parameter, write_watch_file
from vidlens.errors import VidlensError
from vidlens.models.weights import known_revision
from vidlens.params import Params
from vidlens.params.document import flatten, read_yaml
from vidlens.params.sources import weight_sources
from vidlens.store.cache import fingerprint
from vidlens.store.code import Code, reach
from vidlens.store.digest import digest

UNWATCHED = ("vidlens.console", "vidlens.errors", "vidlens.params")  # DVC watches the parameters' values
PAID = ("prompts", "generate")  # a new version of a library is no reason to ask again


def run(params: Params) -> None:
    for name, stage in read_yaml(GRAPH)["stages"].items():
        if name in STAGES and name != "watch":
            _write(name, _code(name), _weights(stage, params), _linked(stage, params))


@contextmanager
def watched(name: str, stage: Mapping[str, Any], params: Params) -> Iterator[None]:
    """Around a stage's work. DVC records its file as it is afterwards, so that must say what was used."""
    code, weights, linked = _code(name), _weights(stage, params), _linked(stage, params)
    if source := _replaced(read_watch_file(name).get("weights", {}), weights):
        raise VidlensError(
            f"{source} has changed since the stages before {name} ran. Run `dvc repro`, without -s."
        )
    yield
    code.check_unchanged()
    if source := _replaced(weights, after := _weights(stage, params)):
        raise VidlensError(f"{source} changed while {name} was running. Run it again.")
    _write(name, code, after, linked)


def _replaced(before: Mapping[str, str], after: Mapping[str, str]) -> str | None:
    return next((source for source in before if after.get(source, before[source]) != before[source]), None)


def _write(name: str, code: Code, weights: Mapping[str, str], linked: Mapping[str, str]) -> None:
    templates = sorted({file for source in code.files for file in source.parent.glob("templates/*")})
    state = {
        "code": fingerprint([code.digest, *map(digest, templates)]),
        "libraries": {} if name in PAID else code.libraries,
        "weights": weights,
        "linked": linked,
    }
    write_watch_file(name, state)


def _code(name: str) -> Code:
    return reach([f"stages.{STAGES[name]}:run"], UNWATCHED, registries=True)


def _weights(stage: Mapping[str, Any], params: Params) -> dict[str, str]:
    """The revision of each source in the stage's parameters. The code pins those that are left at null."""
    named = weight_sources(params.model_dump(mode="json"))
    sources = (source for key, source in named if reads_parameter(stage, key))
    return {source: revision for source in sources if (revision := known_revision(source))}


def _linked(stage: Mapping[str, Any], params: Params) -> dict[str, str]:
    """A digest of the files behind the linked folders in each of the user's inputs."""
    values = flatten(params.model_dump(mode="json"))
    folders = [
        Path(values[key])
        for dep in stage["deps"]
        for key in re.findall(r"^\$\{(.+)\}/$", dep)
        if key in values
    ]
    return {str(folder): fingerprint(files) for folder in folders if (files := _behind_links(folder))}


def _behind_links(folder: Path) -> list[tuple[str, int, int]]:
    """The path, size and time of each file that is reached through a linked folder."""
    files = (file for file in files_under(folder) if file.is_behind_link)
    return [(str(path), status.st_size, status.st_mtime_ns) for path, status, _ in files]
