"""A saved model's folder, for any method. It is written whole or not at all, and checked on opening."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vidlens.errors import UsageError
from vidlens.params import Params, parse_params
from vidlens.params.sources import map_sources
from vidlens.store.files import filling
from vidlens.store.formats import check_stamp, stamp
from vidlens.store.hdf5 import read_arrays
from vidlens.store.migration import migrate_model
from vidlens.video.tables import read_videos

MANIFEST = "model.json"
CARRIED = "./weights/"  # starts the path of weights that were copied into the folder

Facts = Mapping[str, Any]  # JSON


def recorded(params: Params, sections: Sequence[str]) -> dict[str, Any]:
    """The fact that every model gives: its method, and the sections of the parameters that it needs."""
    return {"params": params.model_dump(mode="json", include={"method", *sections})}


def save_model(folder: Path, write: Callable[[Path], Facts], notes: Facts | None = None) -> None:
    """write: a model's `save`. notes: what the caller knows of it, such as the windows that taught it."""
    with filling(folder, last=MANIFEST) as staged:
        facts = {**write(staged), **(notes or {})}
        files = sorted(file for file in staged.rglob("*") if file.is_file())
        checksums = {file.relative_to(staged).as_posix(): _checksum(file) for file in files}
        manifest = stamp("model") | facts | {"sha256": checksums}
        (staged / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")


@dataclass(frozen=True)
class Saved:
    folder: Path
    params: Params  # with defaults for the sections that were not recorded
    facts: Facts

    @classmethod
    def open(cls, folder: Path) -> "Saved":
        path = folder / MANIFEST
        try:
            facts = json.loads(path.read_bytes())
        except (OSError, ValueError):
            raise UsageError(f"{folder} is not a saved model: it has no readable {MANIFEST}.") from None
        check_stamp(facts, "model", path)
        migrate_model(facts, folder)
        for name, checksum in facts["sha256"].items():
            if not (folder / name).is_file() or _checksum(folder / name) != checksum:
                fault = "is not as it was saved" if (folder / name).exists() else "is missing"
                raise UsageError(f"The model {folder} is damaged: {name} {fault}. Copy or train it again.")

        def placed(source: str) -> str:
            return str(folder.resolve() / source) if source.startswith(CARRIED) else source

        return cls(folder, map_sources(parse_params(facts["params"], str(path)), placed), facts)

    @property
    def multi_label(self) -> bool:
        return bool(self.facts.get("multi_label"))

    @property
    def classes(self) -> list[str]:
        return self.facts.get("classes") or read_arrays(self.folder / "texts.h5", "texts")[0]["classes"]

    @property
    def trained_on(self) -> set[str] | None:
        """The `content` of each video whose labels it was given. None if it keeps no record of them."""
        if (self.folder / "support.parquet").exists():
            videos, columns = read_videos(self.folder / "support.parquet")
            return {video.content for video, given in zip(videos, columns["given"], strict=True) if given}
        return set(self.facts.get("trained_on", ())) or None


def _checksum(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
