"""What needs no classes: the vectors of videos, and searching by them."""

from numbers import Integral
from pathlib import Path

from vidlens.api.options import PathLike, Settings, Videos, configure, keeping, opened, optional_path
from vidlens.errors import UsageError
from vidlens.params import Params
from vidlens.results import Embeddings, Hits
from vidlens.video.inputs import gather_videos
from vidlens.video.source import Video


def embed(videos: Videos, *, settings: Settings | None = None) -> Embeddings:
    """One vector for each video, from all of its `features.frames` frames."""
    with opened(videos, configure(Params(), {}, settings)) as (given, workspace):
        from vidlens.features.sampling import encode_clips

        clips = encode_clips(workspace.source, list(workspace.enhanced(given).values()))
    return Embeddings(clips.names, clips.pooled().numpy(), clips.origin, workspace.skipped | clips.skipped)


def search(
    videos: Videos,
    text: str | None = None,
    like: Videos | None = None,
    *,
    top: int = 10,
    report: PathLike | None = None,
    settings: Settings | None = None,
) -> Hits:
    """The `top` moments that best fit a `text`, or that are most `like` one example clip, the best first.

    The first search of a video encodes it. Later ones read the cache, and the next in this process reads
    nothing. The example and its copies are not among the hits. `report` also writes an HTML page.
    """
    if (text is None) == (like is None):
        raise UsageError("Give either a text or an example clip to search for.")
    if like is None and not (isinstance(text, str) and text.strip()):
        raise UsageError(f"The text must say what to search for, and {text!r} does not.")
    if not isinstance(top, Integral) or top < 1:
        raise UsageError(f"top must be a whole number from 1 up, not {top!r}.")
    page, params = optional_path(report, "report"), configure(Params(), {}, settings)
    if params.enhance.steps:
        raise UsageError("A search sees videos as they are. Leave enhance.steps empty.")
    examples = like if isinstance(like, list | tuple) else [like]
    with opened(videos, params, examples, report=page) as (given, workspace):
        example = None if like is None else _one_video(like, workspace.scratch / "example")

        from vidlens.moments.finder import find

        hits = find(workspace.source, given, example or str(text), int(top))
        if page and hits:
            with keeping(hits, page):
                from vidlens.report.moments import write_search_report

                query, named = example.path.stem if example else str(text), {one.name: one for one in given}
                write_search_report(page, hits.columns(), query, named, hits.skipped, params.report)
    return hits


def _one_video(given: Videos, scratch: Path) -> Video:
    scratch.mkdir()
    videos = gather_videos(given, scratch)
    if not videos:
        name, reason = next(iter(videos.skipped.items()))
        raise UsageError(f"The example {name} cannot be used: {reason}.")
    if len(videos) > 1:
        raise UsageError(f"The example must be one clip, not {len(videos):,}.")
    return videos[0]
