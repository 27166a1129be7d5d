"""Learning from labelled videos, or labelled spans of them."""

from collections.abc import Iterable, Mapping

from vidlens.api.classifier import Classifier, Fitted
from vidlens.api.options import (
    PathLike,
    Settings,
    as_path,
    check_use,
    configure,
    open_model,
    open_workspace,
    recall_options,
    tag_options,
)
from vidlens.console import format_table, say
from vidlens.datasets.build import read_training_set
from vidlens.datasets.classes import ClassList, check_class_names
from vidlens.datasets.examples import Example
from vidlens.errors import UsageError
from vidlens.methods import METHODS, entry_of
from vidlens.methods.protocol import TrainingSet, learn
from vidlens.moments.notes import MOTION_FRAMES, Notes, Windows
from vidlens.params import Params
from vidlens.params.override import override
from vidlens.store.cache import scratch_folder


class Trained(Classifier):
    """What `train` returns. `summary` has the tables that it printed, and `skipped` the unreadable videos."""

    def __init__(self, fitted: Fitted, skipped: Mapping[str, str]) -> None:
        super().__init__(model=fitted)
        self.skipped, self.from_spans = dict(skipped), bool(fitted.notes.taught)
        self.summary = fitted.model.summary()


def train(
    videos: PathLike,
    annotations: PathLike | None = None,
    *,
    labels: Iterable[str] | None = None,
    labels_file: PathLike | None = None,
    model: PathLike | None = None,
    method: str | None = None,
    multi_label: bool = False,
    recall: tuple[str, float] | None = None,
    settings: Settings | None = None,
) -> Trained:
    """Learn from a folder of videos, labelled by their folders or by `annotations`, as for `vidlens init`.

    Rows with start_seconds and end_seconds label spans of long videos, and teach a model for timelines.
    labels, labels_file: the class names, if some have no example or the annotations give only ids.
    model: a saved model whose examples are added to. The other options are those of `Classifier`.
    """
    if labels is not None and labels_file is not None:
        raise UsageError("Give the class names or a file of them, not both.")
    earlier = open_model(model)
    saved, facts = (earlier.params, earlier.facts) if earlier else (None, {})
    paths = {"dataset.annotations": annotations, "dataset.labels_file": labels_file}
    options = {"method": method, "dataset.videos": as_path(videos, "videos")} | paths | recall_options(recall)
    params = configure(saved or Params(), options, settings)
    entry = entry_of(params)
    if entry.training_labels == "ignored":
        learners = " or ".join(name for name, other in METHODS.items() if other.training_labels != "ignored")
        raise UsageError(f"{entry.title} reads no training labels. Choose the method {learners}.")
    if saved:
        check_use(params, saved, has_examples=True)
    names = ClassList(check_class_names(labels)) if labels is not None else None
    multi_label = multi_label or bool(facts.get("multi_label"))
    index = read_training_set(params.dataset, names, earlier.classes if earlier else [], multi_label)
    if index.multi_label:
        params = tag_options(params, was_trained_for_tags=True)
    if index.spans and not saved and "motion.frames" not in (settings or {}):
        params = override(params, {"motion.frames": MOTION_FRAMES}, "settings")
    [split] = index.splits
    training = TrainingSet(
        split.classes,
        [Example(index.videos[name], tags, index.groups[name]) for name, tags in split.train_labels.items()],
        [index.videos[name] for name in split.test],
        index.multi_label,
        earlier=earlier,
    )
    with scratch_folder() as scratch:
        workspace, notes = open_workspace(params, scratch, index.skipped), Notes.read(facts)
        if index.spans:
            from vidlens.moments.spans import teach_spans

            training, notes = teach_spans(training, index, notes, workspace)
        elif not notes.windows:
            notes = Notes(Windows.like_clips([example.video for example in training.examples]))
        fitted = learn(training, workspace)
    trained = Trained(Fitted(fitted, params, notes, index.multi_label), workspace.skipped)
    for table in trained.summary:
        say(f"\n{table.title}. {table.text}\n{format_table(table.columns, aligned=True, decimals=1)}")
    return trained
