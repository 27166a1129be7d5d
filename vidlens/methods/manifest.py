"""model.json, which says what a saved model folder holds."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from vidlens.errors import UsageError
from vidlens.methods.migration import RETIRED, changes_since_version_1
from vidlens.params import Params, parse_params
from vidlens.params.document import flatten, put, remove
from vidlens.params.sources import map_sources
from vidlens.store.files import replacing
from vidlens.store.formats import check_stamp, stamp
from vidlens.store.hdf5 import read_arrays
from vidlens.store.tables import read_table
from vidlens.video.tables import read_videos

CARRIED = "./weights/"  # starts the path of weights that were copied into the folder


def write_manifest(folder: Path, params: Params, sections: Sequence[str], **facts: Any) -> None:
    """Record `method`, the named sections of the parameters, and any other JSON `facts`."""
    kept = params.model_dump(mode="json", include={"method", *sections})
    with replacing(folder / "model.json") as temporary:
        temporary.write_text(json.dumps(stamp("model") | facts | {"params": kept}, indent=2) + "\n")


def add_facts(folder: Path, facts: Mapping[str, Any]) -> None:
    """What the caller knows of a model of any method, such as the windows that it was taught with."""
    path = folder / "model.json"
    recorded = json.loads(path.read_bytes())
    with replacing(path) as temporary:
        temporary.write_text(json.dumps(recorded | dict(facts), indent=2) + "\n")


def read_manifest(folder: Path) -> tuple[Params, dict[str, Any]]:
    """The parameters, with defaults for the sections that were not recorded, and the facts."""
    path = folder / "model.json"
    try:
        facts = json.loads(path.read_bytes())
    except (OSError, ValueError):
        raise UsageError(f"{folder} is not a saved model: it has no readable model.json.") from None
    check_stamp(facts, "model", path)
    values = facts.pop("params")
    if facts["format_version"] == 1:
        changes = changes_since_version_1(flatten(values), lambda: _supports_every_class(folder))
        for key, value in changes.items():
            put(values, key, value)
        for key in RETIRED:
            remove(values, key)
    params = parse_params(values, str(path))
    here = map_sources(
        params, lambda name: str(folder.resolve() / name) if name.startswith(CARRIED) else name
    )
    return here, facts


def saved_classes(folder: Path | None) -> list[str]:
    """Of a model that holds class texts."""
    return read_arrays(folder / "texts.h5", "texts")[0]["classes"] if folder else []


def trained_on(folder: Path) -> set[str] | None:
    """The `content` of each video whose labels the model was given. None if it keeps no record of them."""
    if (folder / "support.parquet").exists():
        videos, columns = read_videos(folder / "support.parquet")
        return {video.content for video, given in zip(videos, columns["given"], strict=True) if given}
    contents = read_manifest(folder)[1].get("trained_on")
    return set(contents) if contents else None


def _supports_every_class(folder: Path) -> bool:
    if not (folder / "support.parquet").exists():
        return False
    labels = read_table(folder / "support.parquet", "videos")["label"]
    return len(set(labels)) == len(saved_classes(folder))
