"""What a method and its model must offer. The command line, Python and the stages call only these."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from vidlens.datasets.examples import Example
from vidlens.methods import entry_of
from vidlens.methods.evidence import Evidence, Table
from vidlens.params import Params
from vidlens.params.override import override
from vidlens.store.scores import Scores
from vidlens.video.source import Video

if TYPE_CHECKING:
    from torch import Tensor

    from vidlens.features.clips import Clips
    from vidlens.methods.workspace import Workspace


@dataclass(frozen=True)
class Lesson:
    """All that a method may learn from. It holds no test label."""

    classes: tuple[str, ...]
    examples: Sequence[Example] = ()
    unlabelled: Sequence[Video] = ()
    multi_label: bool = False
    tested: Sequence[Video] = ()  # accuracy will be measured on these, so no copy of one may teach it
    earlier: Path | None = None  # a saved model of this method, whose examples are added to


@dataclass(frozen=True)
class Answer:
    scores: Scores  # of the videos that could be read
    multi_label: bool = False
    evidence: Sequence[Evidence] = ()  # for the report
    curves: Sequence[Mapping[str, Any]] = ()  # a row for each epoch of training


Step = Callable[[Lesson, "Workspace"], None]


class Model(Protocol):
    def predict(self, videos: Sequence[Video], workspace: "Workspace", explain: bool = False) -> Answer:
        """A video's scores depend on the model and that video alone. Evidence is needed only to `explain`."""

    def save(self, folder: Path) -> None:
        """With `write_manifest`, so that the folder names its method."""


@runtime_checkable
class ScoresSeconds(Protocol):
    """A model that can make a timeline from single frames. Any other makes one from windows."""

    def second_logits(self, clips: "Clips") -> "Tensor":
        """(clips, classes + 1) for clips of one frame. The last is the logit of "none of these"."""


@runtime_checkable
class SeesMotion(Protocol):
    @property
    def sees_motion(self) -> bool:
        """Whether it has learned something that single frames do not show."""


@runtime_checkable
class Summarised(Protocol):
    """A model that can say how well it has learned."""

    def summary(self) -> Sequence[Table]: ...


class Method(Protocol):
    """Usually a model's class."""

    @property
    def steps(self) -> Mapping[str, Step]:
        """What runs before `fit`, in order, by its stage's name. Each writes in `workspace.output`."""

    def fit(self, lesson: Lesson, workspace: "Workspace") -> Model: ...

    def load(self, folder: Path, params: Params) -> Model:
        """`params` are the manifest's, with any changes by the user."""


@runtime_checkable
class HasTagger(Protocol):
    """A method whose models give one label, and which names the method that gives tags in its place."""

    tagger: str  # "module:Class"


def method_of(params: Params, multi_label: bool) -> Method:
    """A method without a tagger gives tags if its lesson is `multi_label`, or never."""
    method = entry_of(params).method
    return pkgutil.resolve_name(method.tagger) if multi_label and isinstance(method, HasTagger) else method


def for_all_frames(params: Params) -> Params:
    """A tagger's parameters: any frame may show another tag, so no video is ever clear."""
    return override(params, {"features.stop_margin": None}, "settings")


def learn(method: Method, lesson: Lesson, workspace: "Workspace") -> Model:
    """The steps and the fit at one go. A project runs each as a stage."""
    for name, step in method.steps.items():
        if name not in entry_of(workspace.params).idle(workspace.params):
            step(lesson, workspace)
    return method.fit(lesson, workspace)
