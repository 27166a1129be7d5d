"""The commands that look at videos."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from vidlens.cli.options import (
    Annotations,
    LabelledVideos,
    Labels,
    LabelsFile,
    MultiLabel,
    Recall,
    Settings,
    finish,
    parse_recall,
    path_option,
    print_table,
)
from vidlens.errors import UsageError, VidlensError

if TYPE_CHECKING:
    from vidlens.results import Hits, Results

Paths = Annotated[list[Path], Argument(metavar="PATH...", help="Videos and folders of videos.")]
Out = Annotated[
    Path | None,
    path_option(
        "Write the rows to a .csv, .jsonl, .parquet, .vtt (with times) or .json (Label Studio) file."
    ),
]
Report = Annotated[Path | None, path_option("Also write an HTML report.")]
SavedModel = Annotated[Path | None, path_option("A saved model, such as results/model.", "DIR")]
Method = Annotated[
    str | None,
    Option(
        metavar="auto|testv|zero-shot", help="With auto, the default, the videos inform each other's labels."
    ),
]
Support = Annotated[Path | None, path_option("Labelled examples, one folder per class.", "DIR")]
Prompts = Annotated[Path | None, path_option("Your descriptions of the classes (YAML or JSON).")]
Unknown = Annotated[bool, Option("--unknown", help='Answer "unknown" where no class fits.')]


def classify(
    paths: Paths,
    labels: Labels = None,
    labels_file: LabelsFile = None,
    model: SavedModel = None,
    method: Method = None,
    support: Support = None,
    prompts: Prompts = None,
    unknown: Unknown = False,
    multi_label: MultiLabel = False,
    recall: Recall = None,
    timeline: Annotated[bool, Option("--timeline", help="Cut videos into labelled segments.")] = False,
    out: Out = None,
    scores: Annotated[
        Path | None, path_option("Also write every class's score, as .csv, .jsonl or .parquet.")
    ] = None,
    report: Report = None,
    save_model: Annotated[Path | None, path_option("Also save this run for --model.", "DIR")] = None,
    settings: Settings = None,
) -> None:
    """Name what happens in each video.

    Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but some videos were skipped.
    """
    from vidlens.api import Classifier
    from vidlens.api.outputs import check_outputs
    from vidlens.datasets.classes import read_class_names
    from vidlens.methods.background import is_background
    from vidlens.report.predictions import write_predictions

    if timeline and save_model:
        raise UsageError("--timeline cannot be combined with --save-model.")
    names = _class_names(labels, labels_file, model)
    classifier = Classifier(
        read_class_names(labels_file) if labels_file else names,
        model=model,
        method=method,
        support=support,
        unknown=unknown,
        multi_label=multi_label,
        recall=parse_recall(recall),
        settings=_settings(settings, prompts, model),
    )
    inputs = [*paths, labels_file, model]
    check_outputs(
        classifier.params, inputs, out=out, timed=timeline, scores=scores, report=report, model=save_model
    )
    results, failure = _even_if_not_written(
        lambda: (
            classifier.timeline(paths, report=report)
            if timeline
            else classifier.classify(paths, report=report, save_model=save_model)
        )
    )
    classes = [name for name in results.classes if not (timeline and is_background(name))]
    where = _put_out(results, out, classes, paths)
    if scores:
        write_predictions(scores, results.score_columns())
    done = len({row.video for row in results})
    finish(f"{done:,} classified, {len(results.skipped):,} skipped{where}", results.skipped, failure)


def evaluate(
    path: LabelledVideos,
    annotations: Annotations = None,
    labels: Labels = None,
    labels_file: LabelsFile = None,
    model: SavedModel = None,
    method: Method = None,
    support: Support = None,
    prompts: Prompts = None,
    unknown: Unknown = False,
    multi_label: MultiLabel = False,
    recall: Recall = None,
    out: Annotated[Path | None, path_option("Also write the figures to a .json file.")] = None,
    report: Report = None,
    settings: Settings = None,
) -> None:
    """Measure a model, or class names, on labelled videos or spans.

    Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but some videos were skipped.
    """
    from vidlens import api
    from vidlens.report.outcome import headline

    evaluation, failure = _even_if_not_written(
        lambda: api.evaluate(
            path,
            annotations,
            labels=_class_names(labels, labels_file, model),
            labels_file=labels_file,
            out=out,
            report=report,
            model=model,
            method=method,
            support=support,
            unknown=unknown,
            multi_label=multi_label,
            recall=parse_recall(recall),
            settings=_settings(settings, prompts, model),
        )
    )
    print_table(evaluation.per_class, decimals=1)
    finish(headline(evaluation), evaluation.skipped, failure)


def search(
    paths: Paths,
    text: Annotated[str | None, Option(metavar='"..."', help="What to find, in words.")] = None,
    like: Annotated[Path | None, path_option("Or a clip that shows it.", "CLIP")] = None,
    top: Annotated[int, Option(metavar="N", min=1, help="How many moments.")] = 10,
    out: Out = None,
    report: Report = None,
    settings: Settings = None,
) -> None:
    """Find the moments that fit a text or an example clip, the best first.

    Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but some videos were skipped.
    """
    from vidlens import api
    from vidlens.api.options import configure
    from vidlens.api.outputs import check_outputs
    from vidlens.params import Params
    from vidlens.params.override import parse_settings

    if (text is None) == (like is None):
        raise UsageError("Give exactly one of --text and --like.")
    changes = parse_settings(settings or [])
    check_outputs(configure(Params(), {}, changes), [*paths, like], out=out, timed=True, report=report)
    hits, failure = _even_if_not_written(
        lambda: api.search(paths, text, like, top=top, report=report, settings=changes)
    )
    where = _put_out(hits, out, [like.stem if like else str(text)], paths)
    finish(f"{len(hits):,} found, {len(hits.skipped):,} skipped{where}", hits.skipped, failure)


def _class_names(labels: str | None, labels_file: Path | None, model: Path | None) -> list[str] | None:
    """Those of --labels."""
    from vidlens.datasets.classes import parse_class_names

    if [labels, labels_file, model].count(None) != 2:
        raise UsageError("Give exactly one of --labels, --labels-file and --model.")
    return None if labels is None else parse_class_names(labels)


def _settings(settings: list[str] | None, prompts: Path | None, model: Path | None) -> dict[str, Any]:
    from vidlens.params.override import parse_settings

    if prompts and model:
        raise UsageError("A saved model has its class texts, so --prompts cannot be combined with --model.")
    return parse_settings(settings or []) | ({"prompts.file": prompts} if prompts else {})


def _even_if_not_written(call: Callable[[], Any]) -> tuple[Any, VidlensError | None]:
    """The results, and why the report or the model could not be written, to be raised once they are safe."""
    from vidlens.results import NotWritten

    try:
        return call(), None
    except NotWritten as failure:
        return failure.results, failure


def _put_out(rows: "Results[Any] | Hits", out: Path | None, classes: list[str], paths: list[Path]) -> str:
    """Writes or prints the rows. Returns the words that say where they are."""
    from vidlens.report.exports import export

    if not rows:
        raise VidlensError(f"No video could be read; {len(rows.skipped):,} skipped.")
    if out:
        return f"; see {export(out, rows.columns(), classes, paths)}"
    print_table(rows.columns())
    return ""
