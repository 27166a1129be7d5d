"""What earlier versions stored. No other module knows that there were any."""

from collections.abc import Callable, Container
from pathlib import Path
from typing import Any

# In a kind's folder of the item cache. Nothing reads them, and pruning takes each for an item.
RETIRED_FILES = ("[0-9][0-9].index", "packs/[0-9][0-9]")


def migrate_model(facts: dict[str, Any], folder: Path) -> None:
    """Brings the content of a model.json up to date, in place."""
    from vidlens.store.hdf5 import read_arrays

    def has_every_class() -> bool:
        labels = _column(folder / "support.parquet", "videos", "label")
        return len(set(labels)) == len(read_arrays(folder / "texts.h5", "texts")[0]["classes"])

    if facts["format_version"] < 2:
        _without_votes(facts["params"], has_every_class)
    if facts["format_version"] < 3:  # its learned.h5 and tag-N.h5 are passed over: the examples teach again
        _with_blocks(facts["params"])
        facts["sha256"] = {}


def migrate_project(
    values: Any, folder: Path, files: Container[str], class_key: Callable[[str], str]
) -> None:
    """The same for the values of a params.yaml. `files` are those that vidlens wrote in the project."""

    def has_every_class() -> bool:
        examples = (folder / values["support"].get("folder", "")).glob("*")
        classes = set(map(class_key, _column(folder / "data/index/classes.parquet", "classes", "label")))
        return bool(classes) and classes <= {class_key(path.name) for path in examples}

    if "stages/watch.py" not in files:
        _without_votes(values, has_every_class)
    values.get("features", {}).pop("stop_sooner", None)


def _without_votes(values: Any, has_every_class: Callable[[], bool]) -> None:
    """Version 1 had a vote of neighbours, whose users now get `auto`."""
    features, support, testv = (values.setdefault(name, {}) for name in ("features", "support", "testv"))
    features.setdefault("encoder", "siglip")
    features["exact_frames"], testv["screen"] = True, None
    for name in ("neighbours", "reach", "vote_weight", "veto", "quorum", "min_contrast"):
        support.pop(name, None)
    rule, source = testv.get("logits", "auto"), support.get("source", "retrieved")
    if rule in ("auto", "neighbours"):
        testv["logits"] = "tip-x"
    if values.setdefault("method", "testv") == "testv" and (
        rule == "neighbours"
        or (rule == "auto" and (source == "retrieved" or (source == "folder" and not has_every_class())))
    ):
        values["method"] = "auto"


def _with_blocks(values: Any) -> None:
    """Version 2 had a second rule for stopping early, and PCA's head read rhythm and no other block."""
    values.get("features", {}).pop("stop_sooner", None)
    if values["method"] == "pca":
        values["percept"]["blocks"] = ["rhythm"]


def _column(path: Path, kind: str, name: str) -> list[Any]:
    from vidlens.store.tables import read_table

    return read_table(path, kind)[name] if path.exists() else []
