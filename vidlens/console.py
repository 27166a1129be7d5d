"""Messages and progress bars. All go to standard error, and none reads users' text as markup."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vidlens.errors import NO_ROOM, UsageError, VidlensError

INTERRUPTED = 130
FULL_BYTES = 100 << 20


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def format_table(columns: Mapping[str, Sequence[Any]], aligned: bool, decimals: int = 3) -> str:
    """With a line of headings. Columns that are not aligned are parted by tabs."""

    def text(value: Any) -> str:
        if value is None:
            return "-"
        if isinstance(value, float):
            return f"{value:.{decimals}f}"
        shown = "; ".join(value) if isinstance(value, list) else str(value)
        return shown if shown.isprintable() else ascii(shown)

    cells = [[name, *map(text, values)] for name, values in columns.items()]
    if aligned:
        widths = [max(map(len, column)) for column in cells]
        cells = [[cell.ljust(width) for cell in column] for column, width in zip(cells, widths, strict=True)]
    gap = "  " if aligned else "\t"
    return "\n".join(gap.join(row).rstrip() for row in zip(*cells, strict=True))


@contextmanager
def one_line_errors() -> Iterator[None]:
    """End the process with one line and the documented status, for faults that are not bugs."""
    try:
        yield
    except (VidlensError, OSError) as error:
        say("error: " + " ".join(_cause(error).split()))
        raise SystemExit(2 if isinstance(error, UsageError) else 1) from None
    except KeyboardInterrupt:
        os._exit(INTERRUPTED)  # without waiting for threads; finished items are already in the cache


def _cause(error: Exception) -> str:
    if not isinstance(error, OSError) or error.errno not in NO_ROOM:
        return str(error)
    reason = os.strerror(error.errno)
    if error.filename:
        return f"{error.filename} cannot be written: {reason}."
    # Another library's write, such as a download.
    places = [os.environ.get(name) for name in ("VIDLENS_CACHE", "HF_HOME")]
    folders = [
        Path(place) for place in (*places, Path.home() / ".cache", tempfile.tempdir, Path.cwd()) if place
    ]
    full = [
        str(folder) for folder in folders if folder.is_dir() and shutil.disk_usage(folder).free < FULL_BYTES
    ]
    return f"{reason}. The disk of {full[0]} is full." if full else str(error)


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and one closing line in a log. Yields the function that advances it."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        refresh_per_second=2,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(title, total=total)
        yield lambda done: bar.advance(task, done)
