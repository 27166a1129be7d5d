"""Bringing parameters of format version 1 up to date. It had a vote rule, whose users now get `auto`."""

from collections.abc import Callable, Mapping
from typing import Any

VOTE_RULE = ("neighbours", "reach", "vote_weight", "veto", "quorum", "min_contrast")
RETIRED = tuple(f"support.{name}" for name in VOTE_RULE)


def changes_since_version_1(
    values: Mapping[str, Any], every_class_has_clips: Callable[[], bool]
) -> dict[str, Any]:
    """`values` and the result are by dotted key. The keys in RETIRED must go too."""
    changes: dict[str, Any] = {
        "features.encoder": values.get("features.encoder", "siglip"),
        "features.exact_frames": True,  # these two, so that a video gets the frames that it got
        "features.stop_sooner": False,
        "testv.screen": None,
    }
    method, rule = values.get("method", "testv"), values.get("testv.logits", "auto")
    source = values.get("support.source", "retrieved")
    if rule in ("auto", "neighbours"):
        changes["testv.logits"] = "tip-x"
        if method == "testv" and (
            rule == "neighbours"
            or source == "retrieved"
            or (source == "folder" and not every_class_has_clips())
        ):
            method = "auto"
    return changes | {"method": method}
