"""The command line. Each command imports what it needs, so that --help is instant."""

import gc
import sys
from typing import Annotated

import typer
from typer import Option

from vidlens import __version__
from vidlens.cli import classify, project, train
from vidlens.console import INTERRUPTED, one_line_errors
from vidlens.errors import UsageError

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (
    classify.classify,
    classify.search,
    train.train,
    classify.evaluate,
    project.init,
    project.preset,
    project.demo,
    project.cache,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context, version: Annotated[bool, Option("--version", help="Print the version.")] = False
) -> None:
    """Recognise what happens in videos when the classes or the conditions are new."""
    if context.invoked_subcommand is None:
        print(__version__ if version else context.get_help())


def main() -> None:
    gc.set_threshold(100_000)  # importing torch and transformers makes a million objects that all stay
    with one_line_errors():
        try:
            status = app(prog_name="vidlens", standalone_mode=False)
        except typer.TyperException as error:
            raise UsageError(error.format_message()) from None
        if status == INTERRUPTED:  # as typer reports Ctrl-C
            raise KeyboardInterrupt
    gc.freeze()  # nor need they be searched at exit
    sys.exit(status)
