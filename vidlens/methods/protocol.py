"""What a method and its model must offer. The command line, Python and the stages call only these."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from vidlens.datasets.examples import Example
from vidlens.methods import entry_of
from vidlens.methods.evidence import Evidence, Table
from vidlens.methods.saved import Facts, Saved
from vidlens.params import Params
from vidlens.params.override import override
from vidlens.store.scores import Scores
from vidlens.video.source import Video

if TYPE_CHECKING:
    from vidlens.methods.workspace import Workspace


@dataclass(frozen=True)
class TrainingSet:
    """All that a method may learn from. It holds no test label."""

    classes: tuple[str, ...]
    examples: Sequence[Example] = ()
    unlabelled: Sequence[Video] = ()
    multi_label: bool = False  # the classes are independent tags
    tested: Sequence[Video] = ()  # accuracy will be measured on these, so no copy of one may teach it
    earlier: Saved | None = None  # a model whose examples are added to


@dataclass(frozen=True)
class Answer:
    scores: Scores  # of the videos that could be read
    multi_label: bool = False
    evidence: Sequence[Evidence] = ()  # for the report
    curves: Sequence[Mapping[str, Any]] = ()  # a row for each epoch of training


Step = Callable[[TrainingSet, "Workspace"], None]


class Model(Protocol):
    @property
    def sees_motion(self) -> bool:
        """Whether it reads more than single frames show. Then the length of a view matters to it."""

    def predict(
        self, videos: Sequence[Video], workspace: "Workspace", explain: bool = False, quick: bool = False
    ) -> Answer:
        """A view's scores depend on the model and that view alone. Evidence is needed only to `explain`.

        quick: a rough answer will do, so whatever is dear may be left out.
        """

    def summary(self) -> Sequence[Table]:
        """How well it has learned, if it can say."""

    def save(self, folder: Path) -> Facts:
        """Writes its files, and returns what `load` needs besides them, with its `recorded` parameters."""


class Method(Protocol):
    """Usually a model's class."""

    @property
    def steps(self) -> Mapping[str, Step]:
        """What runs before `fit`, in order, by its stage's name. Each writes in `workspace.output`."""

    def fit(self, training: TrainingSet, workspace: "Workspace") -> Model: ...

    def load(self, saved: Saved, params: Params, multi_label: bool) -> Model:
        """`params` and `multi_label` are the saved ones, with any changes by the user."""


def for_all_frames(params: Params) -> Params:
    """The parameters for tags: any frame may show another, so no video is ever clear."""
    return override(params, {"features.stop_margin": None}, "settings")


def learn(training: TrainingSet, workspace: "Workspace") -> Model:
    """The steps and the fit at one go. A project runs each as a stage."""
    entry = entry_of(workspace.params)
    for name, step in entry.method.steps.items():
        if name not in entry.idle(workspace.params):
            step(training, workspace)
    return entry.method.fit(training, workspace)
