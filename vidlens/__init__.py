"""Recognise what happens in videos when the classes or the conditions are new."""

from typing import TYPE_CHECKING, Any

from vidlens.errors import VidlensError

if TYPE_CHECKING:
    from vidlens.api import Classifier, classify, embed, evaluate, search, train

__all__ = ["Classifier", "VidlensError", "classify", "embed", "evaluate", "search", "train"]
__version__ = "0.3.0"


def __getattr__(name: str) -> Any:
    """Imports the interface on first use, so that `vidlens --help` and unused stages start at once."""
    if name not in __all__:
        raise AttributeError(f"module 'vidlens' has no attribute {name!r}")
    from vidlens import api

    return getattr(api, name)
