"""Feature blocks, and their registry. A block is one vector for each view, which is computed once and cached.

To add one, write a function from a view to its vector, as rhythm.py does, and name it in BLOCKS. `auto` and
PCA's head then learn from it. Saved models keep their examples' vectors, so a block whose meaning changes
must take a new name.
"""

import pkgutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vidlens.errors import UsageError
from vidlens.features.clips import Clips
from vidlens.features.sampling import encode_clips
from vidlens.features.source import FeatureSource, stacked
from vidlens.params import Params
from vidlens.params.features import FeaturesParams
from vidlens.store.cache import Arrays
from vidlens.store.code import code_digest
from vidlens.store.origin import Origin
from vidlens.video.cached import map_views
from vidlens.video.source import Video


@dataclass(frozen=True)
class Measured:
    """A block from a function."""

    target: str  # "module:function", from a view to (dim,) numbers
    by_channel: bool = False  # see `learning.features.Block`
    is_dear: bool = False
    section = None

    def encode(self, videos: Sequence[Video], params: Params) -> Clips:
        calls = {video.name: (video, self.target, code_digest(self.target)) for video in videos}
        items = map_views("blocks", _measure, calls, params.compute)
        readable, origin = [one for one in videos if one.name in items], Origin(self.target, "", "", "fp32")
        clips = Clips.blank(readable, np.ones(len(readable), int), 1, 0, origin)
        features = stacked([*items.values()])[:, None] if items else clips.features
        return replace(clips, features=features, skipped=items.skipped)


def _measure(video: Video, target: str, _code: str) -> Arrays:
    return {"feature": np.asarray(pkgutil.resolve_name(target)(video), np.float32).ravel()}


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
