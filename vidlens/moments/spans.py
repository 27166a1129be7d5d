"""From labelled spans of long videos to examples: windows, labelled by the second in their middle."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from vidlens.console import say
from vidlens.datasets.examples import Example
from vidlens.datasets.index import Index, LabelledSpan
from vidlens.errors import UsageError
from vidlens.features.footage import Footage
from vidlens.methods.background import background_in, is_background
from vidlens.methods.evidence import Taught
from vidlens.methods.protocol import TrainingSet
from vidlens.methods.workspace import Workspace
from vidlens.moments.notes import Notes, Windows
from vidlens.moments.windows import cut_windows

MOST_WINDOWS = 400  # for each class, since each may cost the motion encoder a second or two
FEW_VIDEOS, SCENE_SECONDS = 3, 20  # with fewer videos than that, stretches of them are held out

Tags = tuple[str, ...]


def teach_spans(
    training: TrainingSet, index: Index, earlier: Notes, workspace: Workspace
) -> tuple[TrainingSet, Notes]:
    """The training set with the index's spans as examples, and what its model must remember of them."""
    footage = workspace.scan([index.videos[name] for name in index.spans])
    spans = [with_gaps(one, index) for one in footage]
    labels = [second_labels(*pair, training.multi_label) for pair in zip(footage, spans, strict=True)]
    background, windows = background_in(training.classes), Windows(from_spans=True)
    examples = [
        *training.examples,
        *span_examples(footage, labels, index.groups, windows.seconds, background),
    ]
    if not examples:
        name = next(iter(index.spans))
        raise UsageError(f"There is no readable example. {name}: {workspace.skipped[name]}.")
    labelled = Counter(bool(tags) for seconds in labels for tags in seconds if tags is not None)
    say(f"{labelled[True]:,} labelled seconds, and {labelled[False]:,} of {background}.")
    classes = tuple(dict.fromkeys([*training.classes, *(tag for one in examples for tag in one.labels)]))
    if len(classes) < 2 and not training.multi_label:
        raise UsageError(
            f'All that is labelled is "{classes[0]}". Label another class too, or a span in which nothing '
            "happens: a row with times and an empty label."
        )
    relabelled = {one.video.content for one in footage}
    taught = [span for span in earlier.taught if span.content not in relabelled]
    taught += [row for pair in zip(footage, spans, strict=True) for row in as_taught(*pair)]
    # A whole long video is like none of the windows, so it cannot stand in their collection.
    return replace(training, classes=classes, examples=examples, unlabelled=()), Notes(windows, tuple(taught))


def with_gaps(footage: Footage, index: Index) -> list[LabelledSpan]:
    """The video's spans. The time between them is background, unless the video says otherwise.

    It does so with a span of background, or by being marked as partly labelled. Background has no labels.
    """
    name, spans = footage.video.name, []
    for span in index.spans[name]:
        if span.start_seconds >= footage.duration_seconds:
            raise UsageError(
                f"{name} lasts {footage.duration_seconds:.1f} s, but it has a span from "
                f"{span.start_seconds:g} to {span.end_seconds:g} s. Give times in seconds."
            )
        labels = tuple(label for label in span.labels if not is_background(label))
        spans.append(
            LabelledSpan(labels, span.start_seconds, min(span.end_seconds, footage.duration_seconds))
        )
    if name in index.partly_labelled or not all(span.labels for span in spans):
        return spans
    ends = np.maximum.accumulate([0, *(span.end_seconds for span in spans)]).tolist()
    starts = [*(span.start_seconds for span in spans), footage.duration_seconds]
    return spans + [
        LabelledSpan((), end, start) for end, start in zip(ends, starts, strict=True) if start - end >= 1
    ]


def second_labels(footage: Footage, spans: Sequence[LabelledSpan], multi_label: bool) -> list[Tags | None]:
    """For each second, the labels at its middle, or None. A span between two middles takes its own second.

    Where spans overlap, labels win over background, and a shorter span over a longer unless both can hold.
    """
    labels: list[Tags | None] = [None] * len(footage)
    scale = len(footage) / footage.duration_seconds
    for span in sorted(spans, key=lambda span: (bool(span.labels), span.start_seconds - span.end_seconds)):
        start, end = scale * span.start_seconds, scale * span.end_seconds
        for second in range(round(start), round(end)) or [min(int((start + end) / 2), len(footage) - 1)]:
            kept = labels[second] or () if multi_label else ()
            labels[second] = tuple(sorted({*kept, *span.labels}))
    return labels


def span_examples(
    footage: Sequence[Footage],
    labels: Sequence[Sequence[Tags | None]],
    groups: Mapping[str, str],
    length: int,
    background: str,
) -> list[Example]:
    """labels: for each video, as `second_labels` gives them. A still stretch is one example, however long."""
    is_few = len({groups[one.video.name] for one in footage}) < FEW_VIDEOS
    by_labels = defaultdict(list)
    for one, seconds in zip(footage, labels, strict=True):
        parts, starts = cut_windows(one, length)
        for part, (start, end) in zip(parts, pairwise(starts), strict=True):
            if votes := Counter(tags or (background,) for tags in seconds[start:end] if tags is not None):
                assert part.span
                [(tags, _)] = votes.most_common(1)
                group = f"{groups[one.video.name]} {part.span.start // SCENE_SECONDS if is_few else 'spans'}"
                by_labels[tags].append(Example(part, tags, group))
    examples = [
        listed[row]
        for listed in by_labels.values()
        for row in np.linspace(0, len(listed) - 1, min(len(listed), MOST_WINDOWS)).round().astype(int)
    ]
    return sorted(examples, key=lambda example: (str(example.video.path), example.video.span))


def as_taught(footage: Footage, spans: Sequence[LabelledSpan]) -> list[Taught]:
    return [
        Taught(footage.video.content, label, span.start_seconds, span.end_seconds)
        for span in spans
        for label in span.labels or ("",)
    ]
