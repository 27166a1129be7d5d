"""What earlier versions stored. No other module knows that there were any."""

from collections.abc import Callable, Container, Mapping
from pathlib import Path
from typing import Any

from vidlens.store.cache import ItemCache, fingerprint

# In a kind's folder of the item cache. Nothing reads them, and pruning takes each for an item.
RETIRED_FILES = ("[0-9][0-9].index", "packs/[0-9][0-9]")

# The keys of paid items began with 1, and later with a digest of the code: a server's, or a local model's.
KEY_STARTS = {
    "captions": ("0eca9e0569a37fbb5952537ed7e2bc46", "8b607311848ded5adf38af41a41c1e70", 1),
    "clips": ("0f44df796e656685dc96709ee9075938", 1),  # the digest is LaVie's; the others kept the 1
    "prompts": ("c010f65f9534a05886708e49cf71dc8a", 1),  # a server's kept the 1
    "replies": ("47f9cea0f137518072a80e897df2faaf", "f176f5a3a0a094a684627beaa8153b51", 1),
}
# What those keys took for granted: the wordings that asked for descriptions, and what came before a question.
WORDINGS = ("32d04f33c2464c66f23258228e343ce8", "5d2a29f4ce2dfa5d4531396c80a92b69")
CAPTION_PREFACE = "These are frames of one video, in order. "
CLIP_KEY = ("generator", "weights", "sampling", "precision", "prompt", "seed")


def stored_key(kind: str, request: Mapping[str, Any]) -> object:
    """The key of a paid item: its request, unless only an earlier version has stored it."""
    cache = ItemCache(kind)
    earlier = ([start, *end] for end in _key_ends(request) for start in KEY_STARTS[kind])
    return request if request in cache else next((key for key in earlier if key in cache), request)


def _key_ends(request: Mapping[str, Any]) -> list[list[Any]]:
    """What followed the start. No earlier version could make a request that sets anything more."""
    match {name: value for name, value in request.items() if value is not None}:
        case {"model": model, "question": question, **more} if not more:
            return [[model, question]]
        case {"model": model, "class": name, "count": count, "wording": wording, **more} if not more:
            return [[model, [name, count, 1]]] if fingerprint(wording) in WORDINGS else []
        case {"model": model, "video": video, "frames": frames, "question": question, **more}:
            span, question = more.pop("span", None), question.removeprefix(CAPTION_PREFACE)
            before_spans = [] if span else [[model, [video, 2, frames, 512, question]]]
            return [] if more else [[model, [video, span, frames, question]], *before_spans]
        case {"generator": _} if request.keys() == set(CLIP_KEY):
            return [[request[name] for name in CLIP_KEY]]
    return []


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
