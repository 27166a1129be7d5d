"""The check, before any slow work, that each output can be written and would replace no input."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from vidlens.errors import UsageError
from vidlens.methods.saved import MANIFEST
from vidlens.params import Params
from vidlens.params.document import flatten
from vidlens.params.sources import weight_sources
from vidlens.report.exports import check_export
from vidlens.report.label_studio import CONFIG_SUFFIX
from vidlens.report.predictions import check_output
from vidlens.store.files import TEMPORARY
from vidlens.video.probe import holds_video

# What tells our results from a model's files of the same suffix: in tables, Label Studio's tasks and metrics.
RESULT = re.compile(rb'"vidlens\.predictions"|"model_version": "vidlens |\n  "labelled": \d')


def check_outputs(
    params: Params,
    inputs: Iterable[Any],
    *,
    out: Path | None = None,
    timed: bool = False,
    scores: Path | None = None,
    metrics: Path | None = None,
    report: Path | None = None,
    model: Path | None = None,
) -> None:
    """inputs: files and folders besides those that `params` name. What is no path is passed over.

    out: for `export`, of rows that are `timed` or not. model: the folder in which one will be saved.
    """
    written = [path for path in (out, scores, metrics, report) if path]
    if out:
        check_export(out, timed)
        written += _beside(out)
    if scores:
        check_output(scores)
    if metrics:
        check_output(metrics, [".json"])
    if report:
        check_output(report, [".html", ".htm"])
    if model:
        check_model_folder(model)
        written += [model / name for name in model_files()]
    _check_apart(written)
    targets = {Path(os.path.realpath(path)): path for path in written}
    replaced = {_identity(target): path for target, path in targets.items() if target.is_file()}
    values = params.model_dump()
    named = [value for value in flatten(values).values() if isinstance(value, Path)]
    sources = [*inputs, *named, *dict(weight_sources(values)).values()]
    for source in (Path(one) for one in sources if replaced and isinstance(one, str | os.PathLike)):
        for file in _files_in(source):
            if (path := replaced.get(_identity(file))) and (file == source or not _is_result(file, path)):
                raise UsageError(f"Writing {path} would overwrite the input {file}. Choose another name.")


def model_files() -> list[str]:
    """Those that a saved model may hold, and that have the suffix of an output."""
    from vidlens.features.blocks import BLOCKS  # imports torch, as making the model will

    return [MANIFEST, *(f"{name}.parquet" for name in ("support", *BLOCKS))]


def check_model_folder(folder: Path) -> None:
    check_output(folder / MANIFEST, [".json"])
    if not all(file.match(TEMPORARY) for file in Path(os.path.realpath(folder)).glob("*")):
        raise UsageError(f"{folder} is not empty. Save the model in a new folder.")


def _beside(out: Path) -> list[Path]:
    """What else an export may write. Of the subtitles of each video, only those that are there matter."""
    if out.suffix.lower() == ".vtt":
        folder = Path(os.path.realpath(out.with_suffix("")))
        return [file for file in _files_in(folder) if file.suffix == ".vtt"]
    return [out.with_suffix(CONFIG_SUFFIX)] if out.suffix.lower() == ".json" else []


def _check_apart(outputs: Iterable[Path]) -> None:
    """No two are one file, and none stands where another needs a folder."""
    taken: dict[object, Path] = {}
    for target, path in sorted((Path(os.path.realpath(path)), path) for path in outputs):
        identity = _identity(target) if target.is_file() else target
        if others := [taken[place] for place in (identity, *target.parents) if place in taken]:
            raise UsageError(f"The outputs {others[0]} and {path} would overwrite one another.")
        taken[identity] = taken[target] = path


def _identity(file: Path) -> tuple[int, int]:
    """Equal for all the names of a file, and all links to it."""
    status = file.stat()
    return status.st_dev, status.st_ino


def _files_in(path: Path) -> Iterator[Path]:
    """The file itself, or those under the folder, through links."""
    if path.is_file():
        yield path
    visited = set()
    for folder, inner, names in os.walk(path, followlinks=True):
        visited.add(os.path.realpath(folder))
        inner[:] = [name for name in inner if os.path.realpath(Path(folder, name)) not in visited]
        yield from filter(os.path.isfile, (Path(folder, name) for name in names))


def _is_result(file: Path, output: Path) -> bool:
    """Whether a file of an input folder is an earlier `output`, and so no part of its videos or model."""
    if file.suffix != output.suffix or holds_video(file):
        return False
    return file.suffix.lower() not in (".json", ".parquet") or bool(RESULT.search(file.read_bytes()))
