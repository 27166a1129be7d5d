"""What the commands share."""

import re
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from vidlens.console import format_table, say
from vidlens.errors import UsageError

SOME_SKIPPED = 3


def path_option(help: str, metavar: str = "FILE") -> Any:
    return Option(help=help, metavar=metavar)


LabelledVideos = Annotated[
    Path, Argument(metavar="PATH", help="A folder of videos: one folder per class, or see --annotations.")
]
Labels = Annotated[str | None, Option(metavar='"A,B,C"', help="The class names.")]
LabelsFile = Annotated[Path | None, path_option("The class names, one a line.")]
Annotations = Annotated[
    Path | None, path_option("A CSV of video,label,split, or a benchmark's lists.", "PATH")
]
MultiLabel = Annotated[bool, Option("--multi-label", help="The classes are independent tags.")]
Recall = Annotated[
    str | None, Option(metavar="CLASS=SHARE", help="Find this share of a class, as in fall=0.9.")
]
Settings = Annotated[
    list[str] | None, Option("--set", "-S", metavar="KEY=VALUE", help="Set any parameter of params.yaml.")
]


def parse_recall(text: str | None) -> tuple[str, float] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"(.+)=\s*(\d*\.?\d+)\s*(%?)", text.strip())):
        raise UsageError(f'--recall is "{text}". Give a class and a share, as in fall=0.9.')
    return match[1].strip(), float(match[2]) / (100 if match[3] else 1)


def print_table(columns: dict[str, list[Any]], decimals: int = 3) -> None:
    """Aligned for a terminal, and tab-separated for a pipe."""
    table = format_table(columns, aligned=sys.stdout.isatty(), decimals=decimals)
    encoding = sys.stdout.encoding or "utf-8"  # a pipe's may lack some letters, which must not cost the rows
    print(table.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def finish(summary: str, skipped: Collection[str], failure: Exception | None = None) -> None:
    say(summary)
    if failure or skipped:
        raise failure or Exit(SOME_SKIPPED)
