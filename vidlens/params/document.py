"""params.yaml as a document: reading it, printing it with comments, and editing it without losing them."""

import io
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from ruamel.yaml import YAML, CommentedMap, CommentedSeq, YAMLError
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.representer import RoundTripRepresenter

from vidlens.errors import UsageError
from vidlens.params.base import NO_PATH

HEADER = f"""\
# Edit a value, then run `dvc repro`: only the stages that read it run again.
# Paths start from this folder. {NO_PATH} stands for no path, since DVC cannot take null there.
"""
COMMENT_COLUMN = 32


class _Representer(RoundTripRepresenter):
    """Spells None as null, which ruamel leaves blank."""


_Representer.add_representer(
    type(None), lambda self, _: self.represent_scalar("tag:yaml.org,2002:null", "null")
)


def read_yaml(path: Path) -> Any:
    """The file's values, as plain dicts and lists."""
    try:
        values = YAML(typ="safe", pure=True).load(path)
    except FileNotFoundError:
        raise UsageError(f"{path} is missing here. `vidlens init DIR` makes a project.") from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        if isinstance(error, DuplicateKeyError):
            problem = problem.partition(" with value")[0]
        raise UsageError(f"{path}{f', line {mark.line + 1}' if mark else ''}: {problem}.") from None
    return {} if values is None else values


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """`{"testv": {"lr": 0.1}}` -> `{"testv.lr": 0.1}`."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        key = f"{prefix}{name}"
        flat |= flatten(value, f"{key}.") if isinstance(value, Mapping) and value else {key: value}
    return flat


def put(values: Any, key: str, value: Any) -> None:
    """Set a dotted key in nested mappings."""
    *parents, name = key.split(".")
    for parent in parents:
        if not isinstance(values.get(parent), Mapping):
            values[parent] = {}
        values = values[parent]
    values[name] = value


def render(params: BaseModel) -> str:
    """Every parameter, with its field's docstring as its comment."""
    return HEADER + "".join(f"{line}\n" for line in _lines(params, ""))


def _lines(section: BaseModel, indent: str) -> Iterator[str]:
    values = section.model_dump(mode="json")
    for name, field in type(section).model_fields.items():
        inner = getattr(section, name)
        nested = isinstance(inner, BaseModel)
        line = f"{name}:" if nested and values[name] else dump({name: _inline(values[name])}).rstrip()
        comment = field.description or (inner.__doc__ if nested else None)
        if not indent:
            yield ""
        line = indent + line
        yield f"{line:{COMMENT_COLUMN - 1}} # {' '.join(comment.split())}" if comment else line
        if nested:
            yield from _lines(inner, indent + "  ")


def _inline(value: Any) -> Any:
    if isinstance(value, list | tuple):
        value = CommentedSeq(value)
        value.fa.set_flow_style()
    return value


def _round_trip() -> YAML:
    yaml = YAML()
    yaml.Representer = _Representer
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def parse(text: str) -> Any:
    """A document that `dump` writes back with its comments."""
    return _round_trip().load(text) or CommentedMap()


def dump(document: Any) -> str:
    text = io.StringIO()
    _round_trip().dump(document, text)
    return text.getvalue()


def edit(text: str, changes: Mapping[str, Any]) -> str:
    """Set dotted keys in a document's text. Comments, and the order of the keys, stay."""
    document = parse(text)
    for key, value in changes.items():
        put(document, key, _inline(value))
    return dump(document)


def completed(text: str, defaults: str) -> str:
    """The document, with the keys that it lacks taken from `defaults` along with their comments."""

    def fill(section: Any, full: Any) -> None:
        for position, (name, value) in enumerate(full.items()):
            if name not in section:
                section.insert(min(position, len(section)), name, value)
                section.fa.set_block_style()
                if name in full.ca.items:
                    section.ca.items[name] = full.ca.items[name]
            elif isinstance(value, Mapping) and isinstance(section[name], Mapping):
                fill(section[name], value)

    document = parse(text)
    fill(document, parse(defaults))
    return dump(document)
