"""What the calls share: checking their options, and turning them into parameters."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vidlens.api.outputs import check_outputs
from vidlens.compute.skips import Kept
from vidlens.errors import UsageError
from vidlens.methods import check_method, entry_of
from vidlens.methods.protocol import for_all_frames
from vidlens.methods.saved import Saved
from vidlens.params import Params
from vidlens.params.override import override
from vidlens.results import NotWritten
from vidlens.store.cache import scratch_folder
from vidlens.video.inputs import gather_videos
from vidlens.video.source import Video

if TYPE_CHECKING:
    from vidlens.methods.workspace import Workspace

PathLike = str | os.PathLike[str]
Videos = Any  # a path, (time, height, width, 3) uint8 RGB frames, or a list of either
Settings = Mapping[str, Any]


def open_workspace(params: Params, scratch: Path, skipped: Mapping[str, str]) -> "Workspace":
    from vidlens.methods.workspace import Workspace  # imports torch

    workspace = Workspace(params, scratch)
    workspace.skipped |= skipped
    return workspace


@contextmanager
def opened(
    videos: Videos, params: Params, also_read: Iterable[Any] = (), **outputs: Any
) -> Iterator[tuple[Kept[Video], "Workspace"]]:
    """The videos and a workspace for them, once the `outputs` have passed `check_outputs`."""
    with scratch_folder() as scratch:
        given = gather_videos(videos, scratch)
        named = videos if isinstance(videos, list | tuple) else [videos]
        check_outputs(params, [*also_read, *named, *(video.path for video in given)], **outputs)
        yield given, open_workspace(params, scratch, given.skipped)


def as_path(value: Any, name: str) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise UsageError(f"{name} must be a path, not {type(value).__name__}.")
    return Path(value)


def optional_path(value: Any, name: str) -> Path | None:
    return None if value is None else as_path(value, name)


def open_model(folder: Any) -> Saved | None:
    return None if folder is None else Saved.open(as_path(folder, "model"))


def configure(start: Params, options: Settings, settings: Settings | None) -> Params:
    if settings is not None and not (
        isinstance(settings, Mapping) and all(isinstance(key, str) for key in settings)
    ):
        raise UsageError('settings must map dotted names to values, as in {"compute.device": "cpu"}.')
    given = {key: value for key, value in options.items() if value is not None}
    params = override(start, given | dict(settings or {}), "settings")
    check_method(params, "settings")
    return params


def recall_options(target: Any) -> dict[str, Any]:
    if target is None:
        return {}
    if not (isinstance(target, tuple | list) and len(target) == 2):
        raise UsageError('recall must be a class and a share, as in ("fall", 0.9).')
    return {"auto.recall_class": target[0], "auto.recall": target[1]}


def check_use(params: Params, saved: Params | None, has_examples: bool) -> None:
    """Models that hold class texts can serve one another's methods. Any other is fixed by its training."""
    entry, trained = entry_of(params), saved and entry_of(saved)
    is_changed = saved and saved != params.model_copy(
        update={"compute": saved.compute, "dataset": saved.dataset}
    )
    if trained and not trained.reads_texts and is_changed:
        raise UsageError(f"A {trained.title} model takes only compute settings, and no more examples.")
    if entry.training_labels == "required" and entry != trained:
        raise UsageError(f"{entry.title} comes only with a model that it has trained (see vidlens train).")
    if has_examples and not entry.takes_support:
        raise UsageError(f"{entry.title} has no use for examples. Use the default method.")
    if has_examples and saved and not entry.continues:
        raise UsageError(
            f"{entry.title} cannot add examples to a saved model. Use the method {Params().method}."
        )
    if params.auto.recall_class and entry.training_labels != "used":
        raise UsageError(f"{entry.title} takes no target recall. Use the default method, with examples.")
    if params.support.source == "generated" and not saved:
        raise UsageError("A support set is generated in a project (see vidlens init); use its results/model.")


def tag_options(params: Params, was_trained_for_tags: bool) -> Params:
    """The parameters for giving tags."""
    entry = entry_of(params)
    if entry.training_labels == "required":
        if not was_trained_for_tags:
            raise UsageError(f"This {entry.title} model gives one label. Train it with --multi-label.")
        return params
    if not entry.gives_tags:
        raise UsageError(f"{entry.title} gives one label. For tags, use the default method.")
    return for_all_frames(params)


@contextmanager
def keeping(results: Any, path: PathLike) -> Iterator[None]:
    """Whatever goes wrong in writing `path`, the results that took so long are not lost with it."""
    try:
        yield
    except Exception as error:
        raise NotWritten(
            f"{path} could not be written: {str(error) or type(error).__name__}", results
        ) from error
