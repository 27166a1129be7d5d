"""Measuring class names or a model on labelled videos."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vidlens.api.classifier import Classifier
from vidlens.api.options import (
    PathLike,
    as_path,
    configure,
    keeping,
    open_workspace,
    optional_path,
    tag_options,
)
from vidlens.api.outputs import check_outputs
from vidlens.console import say
from vidlens.datasets.build import read_test_set
from vidlens.datasets.classes import ClassList, read_class_names
from vidlens.datasets.index import Index, Labels
from vidlens.errors import UsageError, VidlensError
from vidlens.methods import entry_of
from vidlens.methods.background import is_background, with_background
from vidlens.methods.protocol import Answer
from vidlens.methods.splits import examples_in, gives_tags, unlabelled_in
from vidlens.report.events import event_figures, event_table
from vidlens.report.outcome import Outcome, summarise, write_metrics
from vidlens.store.cache import scratch_folder

if TYPE_CHECKING:
    from vidlens.methods.workspace import Workspace


class Evaluation(dict[str, Any]):
    """The figures, by their keys. `per_class` has a table's columns, and `skipped` each reason."""

    def __init__(self, figures: Mapping, per_class: dict[str, list[Any]], skipped: dict[str, str]) -> None:
        super().__init__(figures)
        self.per_class, self.skipped = per_class, skipped


def evaluate(
    videos: PathLike,
    annotations: PathLike | None = None,
    *,
    labels: Iterable[str] | None = None,
    labels_file: PathLike | None = None,
    model: PathLike | None = None,
    out: PathLike | None = None,
    report: PathLike | None = None,
    **options: Any,
) -> Evaluation:
    """How well a saved model, or class names, do on videos that are labelled as for `train`.

    Where the labels have a split, only the test videos are measured. Labelled spans measure a timeline.
    out: also write the figures as JSON. report: also write a page. The options are those of `Classifier`.
    """
    if labels is not None and labels_file is not None:
        raise UsageError("Give the class names or a file of them, not both.")
    file, page, folder = optional_path(out, "out"), optional_path(report, "report"), as_path(videos, "videos")
    if folder.is_file() and annotations is None:
        raise UsageError(
            f"{folder} is one video. Give its labels as annotations, or a folder for each class."
        )
    names = labels if labels_file is None else read_class_names(as_path(labels_file, "labels_file"))
    examiner = _Examiner(names, file, page, model=optional_path(model, "model"), **options)
    paths = {"dataset.videos": folder, "dataset.annotations": annotations, "dataset.labels_file": labels_file}
    examiner.params = configure(examiner.params, paths, None)
    check_outputs(examiner.params, [model], metrics=file, report=page)
    index, truth = examiner.read_labels()
    with scratch_folder() as scratch:
        workspace = open_workspace(examiner.params, scratch, index.skipped)
        return examiner.spans(index, workspace) if index.spans else examiner.clips(index, truth, workspace)


class _Examiner(Classifier):
    """A classifier for the videos of `params.dataset`. The test labels meet only its finished answers."""

    def __init__(
        self, labels: Iterable[str] | None, out: Path | None, page: Path | None, **options: Any
    ) -> None:
        super().__init__(labels, **options)
        self.out, self.page, self.warnings = out, page, list[str]()

    def read_labels(self) -> tuple[Index, dict[str, Labels]]:
        """The index, and each split's test labels. As in a project, training videos with tags teach tags."""
        saved, dataset = self._saved, self.params.dataset
        known = saved.classes if saved else []
        training = "used" if saved else entry_of(self.params).training_labels
        index, truth = read_test_set(dataset, None if saved else ClassList(self._classes), known, training)
        labels = {name: tags for split in truth.values() for name, tags in split.items()}
        labels |= {name: sum((span.labels for span in spans), ()) for name, spans in index.spans.items()}
        if not labels:
            raise UsageError("No video to test on has a label. Give class folders, or annotations.")
        if saved:
            self._check_classes({tag for tags in labels.values() for tag in tags}, known)
            self._leave_out(saved.trained_on, labels.keys(), index)
        elif gives_tags(self.params, index) and not index.spans:
            self._multi_label, self.params = True, tag_options(self.params, False)
        for reason, count in Counter(index.skipped.values()).items():
            example = min(name for name, why in index.skipped.items() if why == reason)
            say(f"skipped {example}{f' and {count - 1:,} more' if count > 1 else ''}: {reason}")
        return index, truth

    def _check_classes(self, labels: set[str], known: Sequence[str]) -> None:
        lacking = sorted(label for label in labels.difference(known) if not is_background(label))
        message = f"The model has no class {', '.join(lacking)[:200]}"
        if lacking and labels.isdisjoint(known):
            raise UsageError(f"{message}. Its classes are {', '.join(known)[:200]}.")
        if lacking:
            self.warnings.append(f"{message}. Such labels count as missed.")

    def _leave_out(self, taught: set[str] | None, labelled: Collection[str], index: Index) -> None:
        """Skips the videos that the model was trained on, unless there are no others."""
        seen = [name for name in labelled if index.videos[name].content in (taught or ())]
        if len(seen) == len(labelled):
            self.warnings.append("The model was trained on all these videos, so the figures flatter it.")
        else:
            index.skipped.update(dict.fromkeys(seen, "the model was trained on it"))
        if taught is None and entry_of(self.params).training_labels == "required":
            self.warnings.append("The model does not record its training videos. Any here would flatter it.")

    def clips(self, index: Index, truth: Mapping[str, Labels], workspace: "Workspace") -> Evaluation:
        params, outcomes, answers = self.params, {}, list[Answer]()
        for split in index.splits:
            tested = [index.videos[name] for name in split.test if name not in index.skipped]
            if taught := [] if self._saved else examples_in(params, index, split):
                say(f"Learning from {len(taught):,} training videos, to test on {len(tested):,} others.")
            model = self._model(unlabelled_in(params, index, split), workspace, taught, tested)
            answers.append(model.predict(tested, workspace, explain=bool(self.page and not answers)))
            scores = with_background(answers[-1].scores, split.classes)
            outcomes[split.name] = Outcome(scores, truth[split.name], index.groups)
        first, skipped = outcomes[index.splits[0].name], workspace.skipped
        _check_some_read(len(first.labelled), skipped)
        if first.multi_label and not answers[0].multi_label:
            say("Some videos have several labels, and each was given one. For tags, add --multi-label.")
        evaluation = self._finished(summarise(outcomes, skipped), first.per_class, skipped)
        if self.page:
            with keeping(evaluation, self.page):
                from vidlens.report.page import write_report

                run = entry_of(params), outcomes, index.videos, skipped, answers[0].evidence
                write_report(self.page, *run, params.report, self._multi_label, warnings=self.warnings)
        return evaluation

    def spans(self, index: Index, workspace: "Workspace") -> Evaluation:
        from vidlens.moments.spans import as_taught, with_gaps

        footage = workspace.scan([index.videos[name] for name in index.spans if name not in index.skipped])
        _check_some_read(len(footage), workspace.skipped)
        spans = {one.video.name: with_gaps(one, index) for one in footage}
        videos = {one.video.name: one.video for one in footage}
        segments = self._segments(list(videos.values()), workspace)
        _check_some_read(count := len({segment.video for segment in segments}), workspace.skipped)
        classes = [name for name in index.splits[0].classes if not is_background(name)]
        figures = event_figures(segments, spans, classes)
        table = event_table(figures["classes"])
        counts = {"videos": count, "labelled": count, "skipped": len(workspace.skipped)}
        evaluation = self._finished(counts | figures, table.columns, workspace.skipped)
        if self.page:
            with keeping(evaluation, self.page):
                from vidlens.report.moments import write_timeline_report

                given = [row for one in footage for row in as_taught(one, spans[one.video.name])]
                run = segments.columns(), segments.classes, videos, segments.skipped, segments.scores
                write_timeline_report(
                    self.page, *run, given, self.params.report, tables=[table], warnings=self.warnings
                )
        return evaluation

    def _finished(self, figures: dict, per_class: dict, skipped: dict[str, str]) -> Evaluation:
        evaluation = Evaluation(figures, per_class, skipped)
        for warning in self.warnings:
            say(f"warning: {warning}")
            evaluation.setdefault("warnings", []).append(warning)
        if self.out:
            with keeping(evaluation, self.out):
                write_metrics(self.out, evaluation)
        return evaluation


def _check_some_read(count: int, skipped: Mapping[str, str]) -> None:
    if not count:
        raise VidlensError(f"No labelled video is left to measure; {len(skipped):,} skipped.")
