"""The methods, and their registry. Nothing outside this package asks which method it has.

Importing this does not import torch: a method's own module is imported when it has work to do.
"""

import pkgutil
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from vidlens.errors import UsageError
from vidlens.params import Params

if TYPE_CHECKING:
    from vidlens.methods.protocol import Method

TEXTS = ("prompts", "features")  # the stages that encode class texts and videos
SUPPORT = (*TEXTS, "generate", "support")


@dataclass(frozen=True)
class Entry:
    target: str  # "module:Class", which follows protocol.Method
    title: str
    baseline: str | None = "Plain zero-shot"  # what its scores are compared with
    stages: tuple[str, ...] = TEXTS  # those that it needs besides index, enhance, classify and report
    training_labels: Literal["ignored", "used", "required"] = "ignored"
    gives_tags: bool = True
    continues: bool = False  # it can add examples to a saved model
    idle: Callable[[Params], Collection[str]] = lambda params: ()  # its stages that some settings spare

    @property
    def method(self) -> "Method":
        return pkgutil.resolve_name(self.target)

    @property
    def reads_texts(self) -> bool:
        return "features" in self.stages

    @property
    def takes_support(self) -> bool:
        return "support" in self.stages


def _unused_knowledge(params: Params) -> Collection[str]:
    if params.pca.adapter.uses("text"):
        return ()
    return ("caption", "text") if params.pca.adapter.uses_any else ("percept", "caption", "text")


METHODS = {
    "auto": Entry(
        "vidlens.methods.auto.model:AutoModel", "auto", stages=SUPPORT, training_labels="used", continues=True
    ),
    "testv": Entry("vidlens.methods.testv.model:TestvModel", "TeST-V", stages=SUPPORT, gives_tags=False),
    "zero-shot": Entry("vidlens.methods.zero_shot:ZeroShot", "Plain zero-shot", baseline=None),
    "pca": Entry(
        "vidlens.methods.pca.model:PcaModel",
        "PCA",
        baseline="Backbone without knowledge",
        stages=("percept", "caption", "text"),
        training_labels="required",
        idle=_unused_knowledge,
    ),
}


def entry_of(params: Params) -> Entry:
    if params.method not in METHODS:
        raise UsageError(f'method is "{params.method}". Choose from: {", ".join(METHODS)}.')
    return METHODS[params.method]


def check_method(params: Params, source: str) -> None:
    """What the parameters cannot check by themselves; `source` says in errors where they came from."""
    try:
        entry = entry_of(params)
    except UsageError as error:
        raise UsageError(f"{source}: {error}") from None
    if entry.takes_support and params.support.source == "folder" and params.support.folder is None:
        raise UsageError(
            f'{source}: support.source is "folder", but support.folder names no folder of examples.'
        )
