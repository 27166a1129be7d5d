"""Feature blocks, and their registry. A block is one vector for each view, which is computed once and cached.

To add one, write a function from a view to its vector, as rhythm.py does, and name it in BLOCKS. `auto` and
PCA's head then learn from it. Saved models keep their examples' vectors, so a block whose meaning changes
must take a new name.
"""

import pkgutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vidlens.compute.items import map_items
from vidlens.errors import UsageError
from vidlens.features.clips import Clips
from vidlens.features.sampling import encode_clips
from vidlens.features.source import FeatureSource
from vidlens.params import Params
from vidlens.params.features import FeaturesParams
from vidlens.store.cache import Arrays
from vidlens.store.code import code_digest
from vidlens.store.origin import Origin
from vidlens.video.source import Video


@dataclass(frozen=True)
class Measured:
    """A block from a function. It is also the task that caches the function's results."""

    target: str  # "module:function", from a view to (dim,) numbers
    by_channel: bool = False  # see `learning.features.Block`
    is_dear: bool = False
    section = None
    kind, batch_size = "blocks", 8

    def encode(self, videos: Sequence[Video], params: Params) -> Clips:
        mapped = map_items(self, {video.name: [video] for video in videos}, params.compute)
        vectors = {name: item["feature"] for name, [item] in mapped}
        readable, origin = (
            [video for video in videos if video.name in vectors],
            Origin(self.target, "", "", "fp32"),
        )
        clips = Clips.blank(readable, np.ones(len(readable), int), 1, 0, origin)
        features = np.stack([*vectors.values()])[:, None] if vectors else clips.features
        return replace(clips, features=features, skipped=mapped.skipped)

    def key(self, item: Video) -> object:
        return [code_digest(self.target), self.target, item.key]

    def read(self, items: Sequence[Video]) -> list[np.ndarray]:
        return [*map(pkgutil.resolve_name(self.target), items)]

    def compute(self, inputs: Sequence[np.ndarray]) -> list[Arrays]:
        return [{"feature": np.asarray(vector, np.float32).ravel()} for vector in inputs]


@dataclass(frozen=True)
class Encoded:
    """A block from the network that a section of the parameters names."""

    section: str
    by_channel: bool = False
    is_dear: bool = False

    def source(self, params: Params) -> FeatureSource:
        settings = FeaturesParams.model_validate(getattr(params, self.section).model_dump())
        return FeatureSource(settings, params.compute)

    def encode(self, videos: Sequence[Video], params: Params) -> Clips:
        return encode_clips(self.source(params), videos)


BLOCKS: dict[str, Measured | Encoded] = {
    "looks": Encoded("features"),
    "rhythm": Measured("vidlens.features.rhythm:measure"),
    "motion": Encoded("motion", by_channel=True, is_dear=True),
}


def chosen_blocks(names: Sequence[str] | None, params: Params, unless: Collection[str] = ()) -> list[str]:
    """Those in `names`, or without a list all but `unless`. The encoder "none" turns its block off."""
    names = [name for name in BLOCKS if name not in unless] if names is None else names
    if unknown := [name for name in names if name not in BLOCKS]:
        raise UsageError(f'There is no feature block "{unknown[0]}". Choose from: {", ".join(BLOCKS)}.')
    sections = {name: BLOCKS[name].section for name in names}
    return [name for name, one in sections.items() if not one or getattr(params, one).encoder != "none"]


def pin_blocks(params: Params, names: Sequence[str]) -> Params:
    """The parameters, naming the same weights for these blocks from any folder and on any day."""
    for block in (BLOCKS[name] for name in chosen_blocks(names, params)):
        if isinstance(block, Encoded):
            section = getattr(params, block.section)
            pinned = block.source(params).pinned().model_dump(include=set(section.model_dump()))
            params = params.model_copy(update={block.section: section.model_copy(update=pinned)})
    return params
