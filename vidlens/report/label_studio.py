"""Tasks for Label Studio with our results as their predictions, and the labelling config that shows them."""

import json
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from vidlens import __version__
from vidlens.console import say
from vidlens.store.files import write_file

# Label Studio counts frames at the rate that the config gives it, whatever the file's own rate is.
FPS = 25
CONFIG_SUFFIX = ".label-studio.xml"
Row = Mapping[str, Any]


def write_tasks(
    path: Path,
    by_video: Mapping[str, Sequence[Row]],
    classes: Sequence[str],
    folder: Path,
    within: Mapping[str, Path],
    several: bool,
) -> None:
    """A task for each video. within: its path under `folder`, which Label Studio serves as local files."""
    timed = any("start_seconds" in rows[0] for rows in by_video.values())
    tasks = [
        {
            "data": {"video": f"/data/local-files/?d={quote(f'{folder.name}/{within[name].as_posix()}')}"}
            | {"path": name}
            | ({"fps": FPS} if timed else {}),
            "predictions": [
                {
                    "model_version": f"vidlens {__version__}",
                    "score": round(fmean(row["score"] for row in rows), 6),
                    "result": [_result(row, number) for number, row in enumerate(rows) if row["labels"]],
                }
            ],
        }
        for name, rows in by_video.items()
    ]
    config = path.with_suffix(CONFIG_SUFFIX)
    write_file(path, json.dumps(tasks, indent=1).encode())
    write_file(config, _config(classes, timed, several))
    say(
        f"The labelling config is {config}. Start Label Studio with "
        "LABEL_STUDIO_LOCAL_FILES_SERVING_ENABLED=true and "
        f"LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT={shlex.quote(str(folder.parent))}, "
        f"and add {folder} as a storage of local files."
    )


def _result(row: Row, number: int) -> dict[str, Any]:
    result = {"id": f"vidlens{number}", "from_name": "label", "to_name": "video", "score": row["score"]}
    if "start_seconds" not in row:
        return result | {"type": "choices", "value": {"choices": row["labels"]}}
    first = round(row["start_seconds"] * FPS) + 1  # frames count from 1, and a range includes its end
    ranges = [{"start": first, "end": max(first, round(row["end_seconds"] * FPS))}]
    return result | {"type": "timelinelabels", "value": {"ranges": ranges, "timelinelabels": row["labels"]}}


def _config(classes: Sequence[str], timed: bool, several: bool) -> bytes:
    view = ElementTree.Element("View")
    ElementTree.SubElement(view, "Video", name="video", value="$video", frameRate=str(FPS))
    group, option = ("TimelineLabels", "Label") if timed else ("Choices", "Choice")
    choice = "multiple" if several else "single"
    options = ElementTree.SubElement(view, group, name="label", toName="video", choice=choice)
    for name in classes:
        # Label Studio reads "$5" in a value as a key of the task's data. An alias is stored as it is.
        shown = {"value": name.replace("$", "\N{FULLWIDTH DOLLAR SIGN}"), "alias": name}
        ElementTree.SubElement(options, option, shown if "$" in name else {"value": name})
    ElementTree.indent(view)
    return ElementTree.tostring(view, encoding="unicode").encode() + b"\n"
