"""Every stored file says what it is and in which version of its format."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vidlens.errors import UsageError

VERSIONS = {"model": 3}  # every other kind is at 1


def stamp(kind: str) -> dict[str, Any]:
    return {"format": f"vidlens.{kind}", "format_version": VERSIONS.get(kind, 1)}


def check_stamp(stored: Mapping[str, Any], kind: str, path: Path) -> None:
    if stored.get("format") != f"vidlens.{kind}":
        raise UsageError(f"{path} is not a vidlens {kind} file.")
    if stored["format_version"] > VERSIONS.get(kind, 1):
        raise UsageError(f"{path} has format version {stored['format_version']}: upgrade vidlens to read it.")
