"""From a folder of videos and any annotations to the index and, apart from it, the test labels."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from vidlens.compute.skips import KeptByName
from vidlens.console import say
from vidlens.datasets.classes import NUMBER, ClassList, check_class_names, class_key, read_class_list
from vidlens.datasets.divide import find_groups, given_sides, hold_out
from vidlens.datasets.folders import read_folders
from vidlens.datasets.index import Index, Labels, Split
from vidlens.datasets.listing import Listing, Row, tested_part
from vidlens.datasets.locate import locate
from vidlens.datasets.readers import read_annotations
from vidlens.datasets.spans import cut_clips, gather_spans
from vidlens.errors import UsageError
from vidlens.params.dataset import DatasetParams
from vidlens.video.find import find_videos
from vidlens.video.source import Video


def build_index(params: DatasetParams, training_labels: str) -> tuple[Index, dict[str, Labels]]:
    """The index, and each split's test labels.

    training_labels: "ignored", "used" or "required". Then videos that are not divided get divided.
    """
    if not params.videos.is_dir():
        raise UsageError(f"dataset.videos: {params.videos} is not a folder.")
    return _divide(params, *_gather(params, None), training_labels)


def read_test_set(
    params: DatasetParams, classes: ClassList | None, known: Sequence[str], training_labels: str
) -> tuple[Index, dict[str, Labels]]:
    """As `build_index`, with classes that start with those `known`, in their spelling.

    If the test videos have spans, the index has only those videos, and all their labels are in its `spans`.
    """
    videos, listings = _gather(params, classes)
    listings = [_with_known(listing, known) for listing in listings]
    train, test = given_sides(listings[0].rows)
    rows = [row for row in listings[0].rows if row.video in (test or train)]
    if not any(row.span for row in rows):
        return _divide(params, videos, listings, training_labels)
    rows = [row._replace(span=(0, math.inf)) if row.label and not row.span else row for row in rows]
    return _undivided(videos, replace(listings[0], rows=rows)), {}


def _divide(
    params: DatasetParams, videos: KeptByName[Video], listings: list[Listing], training_labels: str
) -> tuple[Index, dict[str, Labels]]:
    must_train, skipped = training_labels == "required", videos.skipped
    clip_rows = _training_clips(
        [row for listing in listings for row in listing.rows], videos, training_labels
    )
    listings = [replace(listing, rows=[row for row in listing.rows if not row.span]) for listing in listings]
    groups = find_groups(videos, clip_rows + [row for listing in listings for row in listing.rows])
    splits, truth, left_out = [], {}, {}
    for listing in listings:
        name = f"split{listing.number}"
        train, test = _sides(listing.rows, groups, params, must_train)
        train |= {row.video for row in clip_rows}
        listing = replace(listing, rows=listing.rows + clip_rows)
        left_out[name] = _unfit_for_training(train, test, listing.rows, videos, must_train)
        train -= left_out[name].keys()
        if must_train and not train:
            raise UsageError(f"{name} has nothing to train on: every training video is also a test video.")
        classes, rows = _name_classes(listing, train, training_labels)
        labels = _whole_labels(rows)
        train_labels = {video: labels[video] for video in sorted(train) if video in labels}
        splits.append(Split(name, classes, tuple(sorted(train)), tuple(sorted(test)), train_labels))
        truth[name] = {video: labels[video] for video in sorted(test) if video in labels}

    used = sorted({video for split in splits for video in split.train + split.test})
    kept = {video: videos[video] for video in used}
    for name, reasons in left_out.items():
        # Later stages pass over whatever `skipped` names, so a video that is still in use gets another key.
        skipped |= {
            f"{video} ({name}, training)" if video in kept else video: why for video, why in reasons.items()
        }
    multi_label = any(listing.multi_label for listing in listings) or any(
        len(names) > 1 for split in splits for names in split.train_labels.values()
    )
    return Index(kept, {video: groups[video] for video in used}, tuple(splits), multi_label, skipped), truth


def read_training_set(
    params: DatasetParams, classes: ClassList | None, known: Sequence[str] = (), multi_label: bool = False
) -> Index:
    """One split, to train on all the labelled videos that no annotation keeps for testing.

    Its `test` has the videos without a label. Its classes start with those `known`, in their spelling.
    A video that has only spans labelled is in `spans`, and on neither side of the split.
    """
    if not params.videos.is_dir():
        raise UsageError(f"{params.videos} is not a folder of videos.")
    videos, (listing, *_) = _gather(params, classes)
    train, test = given_sides(listing.rows)
    if train and (held := [row for row in listing.rows if row.part and row.video in test]):
        say(f"{len({row.video for row in held}):,} test videos are not trained on.")
        listing = replace(listing, rows=[row for row in listing.rows if not (row.part and row.video in test)])
    if not any(row.label for row in listing.rows):
        raise UsageError(f"No video in {params.videos} has a label. Give class folders, or annotations.")
    listing = _with_known(listing, known)
    return _undivided(videos, replace(listing, multi_label=listing.multi_label or multi_label))


def _with_known(listing: Listing, known: Sequence[str]) -> Listing:
    """Its classes are those `known`, then any others that it has."""
    if not known:
        return listing
    seen = {row.label: row.where for row in listing.rows if row.label}
    new = listing.classes.names if listing.classes else sorted(seen)
    meant = listing.classes.resolve(seen) if listing.classes else {}
    rows = [row._replace(label=meant.get(row.label, row.label)) for row in listing.rows]
    return replace(listing, rows=rows, classes=ClassList(check_class_names([*known, *new])))


def _undivided(videos: KeptByName[Video], listing: Listing) -> Index:
    names, rows = _name_classes(listing, {row.video for row in listing.rows if row.label}, "required")
    labels, spans = _whole_labels(rows), gather_spans(rows)
    unlabelled = {row.video for row in rows} - labels.keys() - spans.keys()
    split = Split("all", names, tuple(sorted(labels)), tuple(sorted(unlabelled)), labels)
    tag_sets = [*labels.values(), *(span.labels for listed in spans.values() for span in listed)]
    multi_label = listing.multi_label or any(len(tags) > 1 for tags in tag_sets)
    partly = frozenset(row.video for row in rows if row.video in spans and not row.span and not row.label)
    return Index(videos, find_groups(videos, rows), (split,), multi_label, videos.skipped, spans, partly)


def _gather(params: DatasetParams, classes: ClassList | None) -> tuple[KeptByName[Video], list[Listing]]:
    """The videos, and the chosen splits with each row naming one. A labels file overrules `classes`."""
    classes = read_class_list(params.labels_file) if params.labels_file else classes
    listings = read_annotations(params.annotations, params.format, classes) if params.annotations else None
    on_disk = find_videos([params.videos])
    videos = KeptByName({video.name: video for video in on_disk}, on_disk.skipped)
    if not videos:
        raise UsageError(f"dataset.videos: {params.videos} holds no video.")
    if listings is None:
        listings = [read_folders(videos, classes)]
    numbers = [listing.number for listing in listings]
    if absent := set(params.splits) - set(numbers):
        raise UsageError(f"dataset.splits asks for split {min(absent)}, but there is only {numbers}.")
    listings = [listing for listing in listings if listing.number in (params.splits or numbers)]

    listed = {row.video: row.where for listing in listings[::-1] for row in reversed(listing.rows)}
    files = locate(listed, videos.keys() | videos.skipped.keys())
    if not listings or not any(file in videos for file in files.values()):
        example = f" The first listed is {next(reversed(listed))}." if listed else ""
        raise UsageError(f"{params.videos} holds none of the videos of {params.annotations}.{example}")
    videos.skipped |= {name: "listed, but not in the video folder" for name in listed if name not in files}
    if unlisted := videos.keys() - files.values():
        say(f"{len(unlisted):,} videos are not in the annotations and are left out, such as {min(unlisted)}.")
    present = {name: file for name, file in files.items() if file in videos}

    def on_files(rows: list[Row]) -> list[Row]:
        return [row._replace(video=present[row.video]) for row in rows if row.video in present]

    return videos, [replace(listing, rows=on_files(listing.rows)) for listing in listings]


def _training_clips(rows: list[Row], videos: KeptByName[Video], training_labels: str) -> list[Row]:
    """A project classifies whole videos, so a span can only be an example to learn from."""
    if not (spanned := [row for row in rows if row.span]):
        return []
    advice = "For timelines, use vidlens train and vidlens classify --timeline."
    if training_labels != "used":
        raise UsageError(
            f"{spanned[0].where} labels a span. In a project, only the default method reads spans. {advice}"
        )
    tested = tested_part(rows)
    if row := next((row for row in spanned if row.part == tested), None):
        raise UsageError(
            f"{row.where} labels a span for testing, but a project scores whole videos. {advice}"
        )
    if all(row.span or row.part not in (None, tested) for row in rows):
        raise UsageError(
            f"{spanned[0].where} labels a span, and no whole video is left for the project to classify. "
            f"List those in rows without times. {advice}"
        )
    return cut_clips(spanned, videos)


def _sides(
    rows: list[Row], groups: Mapping[str, str], params: DatasetParams, must_train: bool
) -> tuple[set[str], set[str]]:
    train, test = given_sides(rows)
    if not train and not test:
        raise UsageError(f"{params.videos} holds no video of one of the splits. Choose with dataset.splits.")
    divided = bool(test) and any(row.part for row in rows)
    if not must_train:
        return (train, test) if divided else (set(), train | test)
    labelled = {row.video for row in rows if row.label}
    if not labelled & (train if divided else train | test):
        raise UsageError("This method trains on labelled videos, and there are none outside the test set.")
    if divided:
        return train, test
    kept = labelled - hold_out(labelled, groups, params.test_share, params.seed)
    return kept, (train | test) - kept


def _unfit_for_training(
    train: set[str], test: set[str], rows: list[Row], videos: Mapping[str, Video], must_train: bool
) -> dict[str, str]:
    """Name -> reason. A copy is dropped from the training side, so that the test set stays as listed."""
    labelled = {row.video for row in rows if row.label}
    tested = {videos[name].content: name for name in sorted(test, reverse=True)}
    scored = {videos[name].content for name in test & labelled}
    unfit = dict.fromkeys(sorted(train - labelled) if must_train else (), "has no label to train on")
    for name in sorted(train):
        video = videos[name]
        if video.content in (scored if video.span else tested):
            relation = "part of" if video.span else "identical to"
            unfit[name] = f"left out of training: {relation} the test video {tested[video.content]}"
    return unfit


def _name_classes(
    listing: Listing, train: set[str], training_labels: str
) -> tuple[tuple[str, ...], list[Row]]:
    """The candidate classes, and the rows with each label spelled as its class."""
    seen: dict[str, str] = {}
    for row in listing.rows:
        if row.label:
            seen.setdefault(row.label, row.where)
    if listing.classes:
        classes = check_class_names(listing.classes.names)
        meant = listing.classes.resolve(seen)
    else:
        # Sorted, and spelled as in training, so that which test video has which label leaves no trace.
        taught = sorted({row.label for row in listing.rows if row.label and row.video in train})
        has_background = listing.multi_label or any(row.span for row in listing.rows)
        _check_found_labels(seen, training_labels == "ignored" or not taught, 1 if has_background else 2)
        candidates = taught if training_labels == "required" else list(dict.fromkeys(taught + sorted(seen)))
        classes = sorted(check_class_names(candidates, "The set of labels"), key=class_key)
        meant = ClassList(taught + sorted(seen)).resolve(seen)
    return tuple(classes), [row._replace(label=meant.get(row.label, "")) for row in listing.rows]


def _whole_labels(rows: list[Row]) -> Labels:
    labels = defaultdict(set)
    for row in rows:
        if row.label and not row.span:
            labels[row.video].add(row.label)
    return {video: tuple(sorted(names)) for video, names in labels.items()}


def _check_found_labels(labels: Mapping[str, str], needs_names: bool, fewest: int) -> None:
    """Whether the labels alone can serve as the class list. `labels` says where each was first seen."""
    keys = {class_key(label) for label in labels}
    if len(keys) < fewest:
        raise UsageError(
            f"The videos have {'one class only' if keys else 'no labels'}. Name the classes in "
            "dataset.labels_file, or give one folder per class, or a CSV as dataset.annotations."
        )
    if needs_names and all(NUMBER.fullmatch(label) for label in labels):
        raise UsageError(
            "The labels are numbers, and this method needs names: list them in dataset.labels_file."
        )
    for label, where in labels.items():
        pieces = re.split("[,;|]", label)
        if re.fullmatch(r"\d+([ ,;|]+\d+)+", label) or (
            len(pieces) > 1 and keys & set(map(class_key, pieces))
        ):
            raise UsageError(
                f'{where}: is "{label[:80]}" one class or several? Give each label its own row, '
                "or list the classes in dataset.labels_file."
            )
