"""Applying class names or a model to videos."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from vidlens.api.options import (
    PathLike,
    Settings,
    Videos,
    as_path,
    check_use,
    configure,
    keeping,
    open_model,
    open_workspace,
    opened,
    optional_path,
    recall_options,
    tag_options,
)
from vidlens.api.outputs import check_model_folder
from vidlens.compute.skips import Kept
from vidlens.datasets.classes import check_class_names
from vidlens.datasets.examples import Example, read_examples
from vidlens.errors import UsageError
from vidlens.methods import entry_of
from vidlens.methods.background import background_in
from vidlens.methods.protocol import Model, TrainingSet, learn
from vidlens.methods.saved import save_model as save_folder
from vidlens.models.encoders import ENCODERS
from vidlens.moments.notes import EVENT_SECONDS, Notes
from vidlens.params import Params
from vidlens.results import UNKNOWN, Prediction, Results, Segment, predictions
from vidlens.store.cache import scratch_folder
from vidlens.video.source import Video

if TYPE_CHECKING:
    from vidlens.methods.workspace import Workspace


class Fitted(NamedTuple):
    """What a saved model's folder holds, while it is still in memory."""

    model: Model
    params: Params
    notes: Notes
    multi_label: bool


class Classifier:
    """Load once, ask often.

    Give either `labels`, the class names, or `model`, a folder that a finished run saved.
    method: "auto" (the default), "testv" or "zero-shot".
    support: a folder of labelled examples, one folder per class; not every class needs one.
    unknown: give the label "unknown" to videos that score below 0.5.
    multi_label: the classes are independent tags, and each row's `labels` has those that it shows.
    recall: a class and the share of its videos to find, such as ("fall", 0.9). It needs examples.
    settings: any parameter of params.yaml by its dotted name, such as {"compute.device": "cpu"}.
    """

    def __init__(
        self,
        labels: Iterable[str] | None = None,
        *,
        model: PathLike | Fitted | None = None,
        method: str | None = None,
        support: PathLike | None = None,
        unknown: bool = False,
        multi_label: bool = False,
        recall: tuple[str, float] | None = None,
        settings: Settings | None = None,
    ) -> None:
        if (labels is None) == (model is None):
            raise UsageError("Give either class names or a saved model.")
        self._saved = None if isinstance(model, Fitted) else open_model(model)
        self._fixed: Model | None = None  # a model that is applied as it is
        saved, self._notes, gives_tags = None, Notes(), False
        if isinstance(model, Fitted):
            self._fixed, saved, self._notes, gives_tags = model
        elif self._saved:
            saved, gives_tags = self._saved.params, self._saved.multi_label
            self._notes = Notes.read(self._saved.facts)
        self._inputs = [self._saved and self._saved.folder]
        options = {
            "method": method,
            "support.folder": support,
            "testv.unknown_below": 0.5 if unknown else None,
        }
        params = configure(saved or Params(), options | recall_options(recall), settings)
        check_use(params, saved, support is not None)
        self._multi_label = multi_label or gives_tags
        self.params = tag_options(params, gives_tags) if self._multi_label else params
        takes_examples = entry_of(params).takes_support and (support or not saved)
        self._examples = params.support.folder if takes_examples else None
        self._classes = () if labels is None else tuple(check_class_names(labels))
        if (params.testv.unknown_below or multi_label) and UNKNOWN in self._classes:
            raise UsageError(f'A class named "{UNKNOWN}" could not be told from no class. Rename it.')

    def classify(
        self, videos: Videos, *, report: PathLike | None = None, save_model: PathLike | None = None
    ) -> Results[Prediction]:
        """One prediction for each video in the files, folders and arrays given, in their order.

        report: also write an HTML page. save_model: also save what was learned, for `model=` later.
        If one of those cannot be written, the error has the predictions as its `results`.
        """
        page, folder = optional_path(report, "report"), optional_path(save_model, "save_model")
        with opened(videos, self.params, self._inputs, report=page, model=folder) as (given, workspace):
            model = self._model(given, workspace)
            answer = model.predict(given, workspace, explain=page is not None)
            results = predictions(answer.scores, answer.multi_label, workspace.skipped)
            if folder and results:
                with keeping(results, folder):
                    save_folder(folder, model.save, self._notes.facts)
            if page and results:
                with keeping(results, page):
                    from vidlens.report.outcome import Outcome
                    from vidlens.report.page import write_report

                    outcomes, named = {"all": Outcome(answer.scores)}, {video.name: video for video in given}
                    run = entry_of(self.params), outcomes, named, results.skipped, answer.evidence
                    write_report(page, *run, self.params.report, answer.multi_label)
        return results

    def timeline(self, videos: Videos, *, report: PathLike | None = None) -> Results[Segment]:
        """Labelled segments that cover each video from start to end. `report` is as for `classify`."""
        page = optional_path(report, "report")
        with opened(videos, self.params, self._inputs, report=page) as (given, workspace):
            results = self._segments(given, workspace)
            if page and results:
                with keeping(results, page):
                    from vidlens.report.moments import write_timeline_report

                    named = {video.name: video for video in given}
                    run = results.columns(), results.classes, named, results.skipped, results.scores
                    write_timeline_report(page, *run, self._notes.taught, self.params.report)
        return results

    def _segments(self, videos: Sequence[Video], workspace: "Workspace") -> Results[Segment]:
        from vidlens.moments.timeline import timeline

        model = self._model([], workspace)
        seconds, relearn = self._window_seconds(model), partial(self._model, workspace=workspace)
        return timeline(model, seconds, workspace.scan(videos), workspace, relearn)

    def _window_seconds(self, model: Model) -> int:
        """Single frames are the cheapest and the sharpest. A model that was trained on motion needs more."""
        taught, is_trained_on_motion = self._notes.windows, model.sees_motion and model is self._fixed
        if taught and (taught.from_spans or is_trained_on_motion):
            return taught.seconds
        by_frames = ENCODERS[self.params.features.encoder].gives == "frames" and not self.params.enhance.steps
        return 1 if by_frames and not (is_trained_on_motion or self._multi_label) else EVENT_SECONDS

    def save(self, folder: PathLike) -> None:
        """Save the model in a new folder, for `model=` later."""
        check_model_folder(as_path(folder, "folder"))
        with scratch_folder() as scratch:
            model = self._model([], open_workspace(self.params, scratch, {}))
            save_folder(Path(folder), model.save, self._notes.facts)

    def _model(
        self,
        unlabelled: Sequence[Video],
        workspace: "Workspace",
        taught: Sequence[Example] = (),
        tested: Sequence[Video] = (),
    ) -> Model:
        """A saved or trained model is applied as it is. Otherwise the videos at hand are learned from too."""
        if self._fixed is None and self._saved and not self._examples:  # only now: a wrong path costs no wait
            self._fixed = entry_of(self.params).method.load(self._saved, self.params, self._multi_label)
        if self._fixed is not None:
            return self._fixed
        classes = tuple(self._saved.classes) if self._saved else self._classes
        if self._multi_label and self._examples:  # its folder holds the clips that have no tag
            classes = tuple(dict.fromkeys([*classes, background_in(classes)]))
        examples = read_examples(self._examples, classes) if self._examples else Kept[Example]()
        workspace.skipped |= examples.skipped
        pool = unlabelled if self.params.support.source == "retrieved" else ()
        training = TrainingSet(classes, [*examples, *taught], pool, self._multi_label, tested, self._saved)
        return learn(training, workspace)


def classify(videos: Videos, labels: Iterable[str] | None = None, **options: Any) -> Results[Prediction]:
    """`Classifier(labels, **options).classify(videos)`."""
    return Classifier(labels, **options).classify(videos)
