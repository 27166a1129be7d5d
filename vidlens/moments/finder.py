"""A search from end to end: from videos and a query to hits."""

from collections.abc import Sequence
from dataclasses import replace

from torch import Tensor

from vidlens.compute.skips import Kept
from vidlens.datasets.names import words
from vidlens.errors import UsageError
from vidlens.features.footage import Footage, scan
from vidlens.features.source import FeatureSource
from vidlens.features.vocabulary import VOCABULARY
from vidlens.moments.search import by_example, by_text
from vidlens.prompts.templates import TEMPLATES
from vidlens.results import Hit, Hits
from vidlens.video.source import Video

_last_searched: dict[object, Footage] = {}  # kept for the next query: 5.5 MB for each busy hour


def find(source: FeatureSource, videos: Kept[Video], query: str | Video, top: int) -> Hits:
    """Of copies of one video, the first is searched."""
    if source.backend.gives != "frames":
        raise UsageError(f"A search needs an encoder of single frames, which {source.params.encoder} is not.")
    firsts = {video.content: video for video in reversed(videos)}
    searched = [video for video in videos if firsts[video.content] is video]
    if isinstance(query, str):
        [vector] = _phrase_vectors(source, [words(query)])
        footage = _footage(source, searched)
        moments = by_text(footage, vector, top) if footage else []
    else:
        example = scan([query], source, source.compute)
        if not example:
            raise UsageError(f"The example {query.name} cannot be used: {example.skipped[query.name]}.")
        footage = _footage(source, searched)
        others = [one for one in footage if one.video.content != query.content]
        if footage and not others:
            raise UsageError("There is nothing to search but the example itself.")
        moments = by_example(others, example[0], _phrase_vectors(source, VOCABULARY), top) if others else []
    hits = [
        Hit(one.video.name, round(one.time(start), 3), round(one.time(end), 3), round(score, 6))
        for one, start, end, score in moments
    ]
    return Hits(hits, videos.skipped | footage.skipped)


def _phrase_vectors(source: FeatureSource, phrases: Sequence[str]) -> Tensor:
    """(phrases, dim), unit length. Each goes in one template only: another would take as long again."""
    template = (source.backend.templates or TEMPLATES)[0]
    return source.class_texts({phrase: [template.format(phrase.rstrip(". "))] for phrase in phrases})


def _footage(source: FeatureSource, videos: list[Video]) -> Kept[Footage]:
    keys = {video: (source.encoder, source.params, video.picture_key) for video in videos}
    for stale in _last_searched.keys() - keys.values():
        del _last_searched[stale]
    scanned = scan([video for video in videos if keys[video] not in _last_searched], source, source.compute)
    _last_searched.update({keys[one.video]: one for one in scanned})
    held = [replace(_last_searched[key], video=video) for video, key in keys.items() if key in _last_searched]
    return Kept(held, scanned.skipped)
