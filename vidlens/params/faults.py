"""Saying in one line what is wrong with a set of parameters."""

import json
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from vidlens.params.document import flatten

# In YAML's terms, where pydantic's own message speaks of Python's.
SHAPES = {
    "model_type": 'a section of "key: value" lines',
    "path_type": "a path, in quotes if it looks like a number",
    "tuple_type": "a list, in square brackets",
}


def describe(error: ValidationError, values: Any, defaults: Mapping[str, Any]) -> str:
    """The first fault: its key, the value found, and what is allowed there."""
    faults = error.errors()
    fault, key = faults[0], _key(faults[0]["loc"], values)
    if fault["type"] in ("extra_forbidden", "invalid_key"):
        return _unknown(key, defaults)
    message = fault["msg"].removeprefix("Value error, ").rstrip(".")
    if fault["type"] == "missing" or (fault["type"] == "value_error" and isinstance(fault["input"], Mapping)):
        return f"{key}: {message}." if key else f"{message}."
    given = f"{key or 'the file'} is {json.dumps(fault['input'], default=str, ensure_ascii=False)[:80]}"
    if fault["type"] in SHAPES:
        return f"{given}. It should be {SHAPES[fault['type']]}."
    # A union fails once for each of its members.
    alternatives = [other for other in faults if _key(other["loc"], values) == key]
    if fault["type"] == "literal_error" and len({other["type"] for other in alternatives}) == 1:
        choices = fault["ctx"]["expected"].replace("'", "").replace(" or ", ", ")
        return f"{given}. Choose from: {choices}."
    wanted = dict.fromkeys(
        other["msg"].removeprefix("Value error, ").partition(", unable to")[0].rstrip(".")
        for other in alternatives
    )
    reason = ", or ".join(wanted).replace(", or Input should be", ", or").replace("Input should", "It should")
    return f"{given}. {reason[0].upper()}{reason[1:]}."


def _key(location: tuple[int | str, ...], values: Any) -> str:
    """The dotted key, without the list positions and union members that pydantic appends."""
    parts = []
    for part in location:
        if not isinstance(values, Mapping):
            break
        parts.append(str(part))
        values = values.get(part)
    return ".".join(parts)


def _unknown(key: str, defaults: Mapping[str, Any]) -> str:
    *parents, name = key.split(".")
    keys = [tuple(known.split(".")) for known in flatten(defaults)]
    siblings = list(dict.fromkeys(k[len(parents)] for k in keys if list(k[:-1][: len(parents)]) == parents))
    if name in siblings:
        return f'"{key}" is one key. Write it as nested sections, a key to a line.'
    guesses = [".".join([*parents, close]) for close in get_close_matches(name.lower(), siblings, 1, 0.7)]
    guesses = guesses or [".".join(known) for known in keys if known[-1] == name]  # wrongly indented
    if guesses:
        return f"unknown key {key}. Did you mean {' or '.join(guesses[:3])}?"
    return f"unknown key {key}. Choose from: {', '.join(siblings)}."
