"""Tables of videos, through which stages hand clips to one another."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vidlens.store.tables import read_table, write_table
from vidlens.video.source import Box, Span, Video


def write_videos(path: Path, videos: Sequence[Video], **columns: Sequence[Any]) -> None:
    described: dict[str, Sequence[Any]] = {
        "video": [video.name for video in videos],
        "path": [os.fsencode(video.path) for video in videos],  # bytes: a file name need not be UTF-8
        "digest": [video.digest for video in videos],
    }
    for name in ("span", "box"):
        if any(cuts := [getattr(video, name) for video in videos]):
            described[name] = [cut and list(cut) for cut in cuts]
    write_table(path, "videos", described | columns)


def read_videos(path: Path) -> tuple[list[Video], dict[str, list[Any]]]:
    """The videos, and the other columns."""
    columns = read_table(path, "videos")
    names = columns.pop("video")
    spans = [span and Span(*span) for span in columns.pop("span", [None] * len(names))]
    boxes = [box and Box(*box) for box in columns.pop("box", [None] * len(names))]
    paths = [Path(os.fsdecode(path)) for path in columns.pop("path")]
    rows = zip(names, paths, columns.pop("digest"), spans, boxes, strict=True)
    return [Video(*row) for row in rows], columns
