"""Labelled example clips, one folder per class."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from vidlens.compute.skips import Kept
from vidlens.datasets.classes import class_key
from vidlens.datasets.divide import find_groups
from vidlens.datasets.listing import Row
from vidlens.errors import UsageError
from vidlens.video.find import find_videos
from vidlens.video.source import Video


class Example(NamedTuple):
    video: Video
    labels: tuple[str, ...]
    group: str  # examples that share one show one scene; a clip's own content if none is known


def given_groups(examples: Sequence[Example]) -> dict[str, str]:
    """By video name. A clip without a group has its content for one; a group may be named after a clip."""
    named = {example.group for example in examples if example.group != example.video.content}
    return {example.video.name: example.group for example in examples if example.group in named}


def read_examples(folder: Path, classes: Sequence[str]) -> Kept[Example]:
    """Clips are named by their paths, and classes as in `classes`. Not every class needs a folder."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder of examples.")
    by_key = {class_key(name): name for name in classes}
    videos = find_videos([folder])
    examples = Kept[Example](skipped={f"{folder}/{name}": reason for name, reason in videos.skipped.items()})
    groups = find_groups(
        {video.name: video for video in videos}, [Row(str(folder), video.name) for video in videos]
    )
    for video in videos:
        top, inside, _ = video.name.partition("/")
        if not inside:
            raise UsageError(f"{folder / top} is in no class folder. Examples go in {folder}/CLASS/.")
        if class_key(top) not in by_key:
            raise UsageError(
                f"{folder / top} is named after none of the classes ({', '.join(classes)[:200]})."
            )
        named = replace(video, name=f"{folder}/{video.name}")
        examples.append(Example(named, (by_key[class_key(top)],), groups[video.name]))
    if not examples:
        raise UsageError(f"{folder} holds no readable example. Examples go in {folder}/CLASS/.")
    return examples
