"""The class side of zero-shot scoring."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import Tensor

from vidlens.errors import UsageError
from vidlens.params.features import FeaturesParams
from vidlens.prompts.templates import fill_templates
from vidlens.store.hdf5 import read_arrays, write_arrays
from vidlens.store.origin import Origin

# Things that nearly any video shows a little. A video that likes every text likes these too.
BACKGROUND = (
    *("something", "a person", "people", "an animal", "an object"),
    *("a room", "a street", "nature", "an activity", "a scene"),
)
VECTORS = ("scoring", "plain", "background")


class TextSource(Protocol):
    params: FeaturesParams
    origin: Origin
    backend: Any

    def class_texts(self, sentences: Mapping[str, Sequence[str]]) -> Tensor: ...


def _background(templates: tuple[str, ...]) -> dict[str, list[str]]:
    """Only their mean is used, so an encoder's own templates take turns."""
    turns = cycle([(template,) for template in templates] or [()])
    return {phrase: fill_templates(phrase, next(turns)) for phrase in BACKGROUND}


@dataclass(frozen=True)
class ClassTexts:
    classes: list[str]
    scoring: Tensor  # (classes, dim), unit length: W
    plain: Tensor  # the same from the names alone, for the baseline
    background: Tensor  # (dim,) what a video's match is measured from
    origin: Origin

    @classmethod
    def encode(cls, source: TextSource, prompts: Mapping[str, Sequence[str]]) -> "ClassTexts":
        templates = source.backend.templates
        sentences = {name: fill_templates(name, templates) for name in prompts}
        plain, background = source.class_texts(sentences), source.class_texts(_background(templates))
        described = {
            name: sentences[name] if lines == fill_templates(name) else lines
            for name, lines in prompts.items()
        }
        scoring = source.class_texts(described) if source.params.class_text == "prompts" else plain
        return cls(
            list(prompts), scoring, plain, source.backend.background * background.mean(0), source.origin
        )

    def __add__(self, other: "ClassTexts") -> "ClassTexts":
        scoring, plain = torch.cat([self.scoring, other.scoring]), torch.cat([self.plain, other.plain])
        return ClassTexts(self.classes + other.classes, scoring, plain, self.background, self.origin)

    def only(self, classes: Sequence[str]) -> "ClassTexts":
        numbers = {name: number for number, name in enumerate(self.classes)}
        rows = [numbers[name] for name in classes]
        return ClassTexts(list(classes), self.scoring[rows], self.plain[rows], self.background, self.origin)

    def check_distinct(self, taught: Collection[str] = ()) -> None:
        """Refuse two classes with one vector, unless examples tell them apart."""
        first: dict[bytes, str] = {}
        for name, text in zip(self.classes, self.scoring.numpy(), strict=True):
            if name not in taught and (twin := first.setdefault(text.tobytes(), name)) != name:
                raise UsageError(
                    f'The encoder reads "{twin[:60]}" and "{name[:60]}" as the same text: it takes '
                    "only the first 50 or so words. Reword them, or give descriptions or examples."
                )

    def save(self, folder: Path) -> None:
        arrays = {"classes": self.classes} | {name: getattr(self, name).numpy() for name in VECTORS}
        write_arrays(folder / "texts.h5", "texts", arrays, **self.origin._asdict())

    @classmethod
    def load(cls, folder: Path) -> "ClassTexts":
        arrays, attributes = read_arrays(folder / "texts.h5", "texts")
        scoring, plain, background = (torch.from_numpy(arrays[name]) for name in VECTORS)
        return cls(arrays["classes"], scoring, plain, background, Origin.of(attributes))
