"""The vectors that a search compares footage with."""

from collections.abc import Sequence

from torch import Tensor

from vidlens.features.source import FeatureSource
from vidlens.prompts.templates import TEMPLATES


def phrase_vectors(source: FeatureSource, phrases: Sequence[str]) -> Tensor:
    """(phrases, dim), unit length. Each goes in one template only: another would take as long again."""
    template = (source.backend.templates or TEMPLATES)[0]
    return source.class_texts({phrase: [template.format(phrase.rstrip(". "))] for phrase in phrases})
