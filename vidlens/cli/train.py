"""The command that learns from labels."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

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
)


def train(
    path: LabelledVideos,
    save_model: Annotated[Path, path_option("Where to save the model, for classify --model.", "DIR")],
    annotations: Annotations = None,
    labels: Labels = None,
    labels_file: LabelsFile = None,
    model: Annotated[Path | None, path_option("A saved model whose examples are added to.", "DIR")] = None,
    method: Annotated[str | None, Option(metavar="auto|pca", help="The default is auto.")] = None,
    multi_label: MultiLabel = False,
    recall: Recall = None,
    settings: Settings = None,
) -> None:
    """Learn from labelled videos or spans, and say how well that went.

    Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but some videos were skipped.
    """
    from vidlens import api
    from vidlens.api.outputs import check_model_folder
    from vidlens.datasets.classes import parse_class_names
    from vidlens.params.override import parse_settings

    check_model_folder(save_model)
    trained = api.train(
        path,
        annotations,
        labels=None if labels is None else parse_class_names(labels),
        labels_file=labels_file,
        model=model,
        method=method,
        multi_label=multi_label,
        recall=parse_recall(recall),
        settings=parse_settings(settings or []),
    )
    trained.save(save_model)
    options = shlex.quote(str(save_model)) + (" --timeline" if trained.from_spans else "")
    summary = f"\n{len(trained.skipped):,} skipped. Next: vidlens classify PATH --model {options}"
    finish(summary, trained.skipped)
