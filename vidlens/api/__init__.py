"""The Python interface. The command line is a thin layer over it."""

from vidlens.api.classifier import Classifier, classify
from vidlens.api.evaluation import evaluate
from vidlens.api.training import train
from vidlens.api.vectors import embed, search

__all__ = ["Classifier", "classify", "embed", "evaluate", "search", "train"]
