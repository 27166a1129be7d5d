"""learner.h5, as docs/formats.md gives it. Its names are spelled out, so no rename changes them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch

from vidlens.learning.collection import Anchors, Collection
from vidlens.learning.learner import Learner
from vidlens.learning.rule import Rule, Term, Validation
from vidlens.learning.tags import Tagger
from vidlens.store.hdf5 import read_arrays, write_arrays

NAMES: dict[type, tuple[str, ...]] = {  # of the first fields of each, in their order
    Learner: ("taught", "scenes", "within_scenes"),
    Validation: ("logits", "measured", "suspect"),
    Anchors: ("looks", "labels", "deficits"),
    Collection: ("centre", "weights", "strength", "sizes", "identities", "left_out"),
    Rule: ("name_weight", "name_share", "bias"),
    Term: ("centre", "scale", "weights", "share"),
}


def learner_file(folder: Path, multi_label: bool) -> Path:
    return folder / ("tagger.h5" if multi_label else "learner.h5")


def write_learner(folder: Path, learner: Learner | Tagger) -> None:
    arrays = {name: part.numpy() if torch.is_tensor(part) else part for name, part in _arrays(learner, "")}
    write_arrays(learner_file(folder, isinstance(learner, Tagger)), "learner", arrays)


def read_learner(folder: Path, multi_label: bool) -> Learner | Tagger:
    arrays = read_arrays(learner_file(folder, multi_label), "learner")[0]
    if not multi_label:
        return _learner(arrays, "")
    learners = {tag: _learner(arrays, f"tag-{tag}.") for tag in arrays["tags"].tolist()}
    return Tagger(_read(Anchors, arrays, "anchors."), learners)


def _arrays(record: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    inner: dict[str, Any] = {}
    if isinstance(record, Tagger):
        yield "tags", np.array([*record.learners], int)
        inner = {"anchors": record.anchors} | {f"tag-{tag}": one for tag, one in record.learners.items()}
    elif isinstance(record, Learner):
        inner = {"validation": record.validation, "anchors": record.anchors, "collection": record.collection}
        inner |= {f"rule-{number}": rule for number, rule in enumerate(record.rules)}
    elif isinstance(record, Rule):
        yield f"{prefix}blocks", [*record.terms]
        inner = record.terms
    yield from zip((prefix + name for name in NAMES.get(type(record), ())), record, strict=False)
    for name, part in inner.items():
        yield from _arrays(part, f"{prefix}{name}.") if part else ()


def _read(kind: type, arrays: Mapping[str, Any], prefix: str, *others: Any) -> Any:
    """None if the file has no such record."""
    if prefix + NAMES[kind][0] not in arrays:
        return None
    values = (arrays[prefix + name] for name in NAMES[kind])
    return kind(*(value if isinstance(value, list) else torch.as_tensor(value) for value in values), *others)


def _learner(arrays: Mapping[str, Any], prefix: str) -> Learner:
    rules: list[Rule] = []
    while blocks := arrays.get(f"{prefix}rule-{len(rules)}.blocks"):
        rule = f"{prefix}rule-{len(rules)}."
        terms = {name: _read(Term, arrays, f"{rule}{name}.") for name in blocks}
        rules.append(_read(Rule, arrays, rule, terms))
    parts = {"validation": Validation, "anchors": Anchors, "collection": Collection}
    inner = (_read(kind, arrays, f"{prefix}{name}.") for name, kind in parts.items())
    return _read(Learner, arrays, prefix, *inner, tuple(rules))
