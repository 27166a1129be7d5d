"""Finding weights, naming their revision, and loading them strictly."""

import functools
import json
import os
import pickle
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vidlens.errors import VidlensError
from vidlens.models.commits import COMMITS, CONTENTS
from vidlens.store.digest import digest

if TYPE_CHECKING:
    from torch import Tensor, nn


@contextmanager
def loading(source: str) -> Iterator[None]:
    """Libraries fail in many ways on a wrong name or file; say which model it was, in one line."""
    try:
        yield
    except VidlensError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise VidlensError(f'cannot load "{source}": {cause}') from error


@functools.cache
def model_file(source: str, filename: str) -> Path:
    """A file of a model folder, or of a hub model (`name` or `name@revision`), downloaded if need be.

    A cached copy wins, so results do not change under the user, and no run waits for the network.
    """
    if Path(source).is_dir():
        if not (Path(source) / filename).is_file():
            raise VidlensError(f'cannot load "{source}": it has no {filename}.')
        return Path(source) / filename
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    name, wanted = _hub_name(source)
    with loading(source):
        cached = try_to_load_from_cache(name, filename, revision=wanted)
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, filename, revision=wanted))


def read_config(source: str, filename: str = "config.json") -> dict[str, Any]:
    with loading(source):
        return json.loads(model_file(source, filename).read_bytes())


def model_type(source: str) -> str:
    """What a checkpoint of transformers says that it holds."""
    return read_config(source).get("model_type", "no model_type")


def is_model(source: str, name: str) -> bool:
    """Whether `source` is the hub model `name`, or a folder with a copy of its files."""
    files = {Path(source, file): start for file, start in CONTENTS.get(name, {}).items()}
    copied = [file.is_file() and digest(file).startswith(start) for file, start in files.items()]
    return source.partition("@")[0] == name or (bool(copied) and all(copied))


def _hub_name(source: str) -> tuple[str, str]:
    """The name, and the commit, branch or tag that is meant."""
    name, _, pinned = source.partition("@")
    return name, pinned or COMMITS.get(name, "main")


def known_revision(source: str) -> str | None:
    """`revision`, without the network. None for a branch or tag of which nothing is downloaded yet."""
    if Path(source).exists():
        return digest(Path(source))
    name, wanted = _hub_name(source)
    if re.fullmatch("[0-9a-f]{40}", wanted):
        return wanted
    from huggingface_hub.constants import HF_HUB_CACHE

    reference = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "refs", wanted)
    return reference.read_text() if reference.is_file() else None


def revision(source: str, filename: str = "config.json") -> str:
    """What identifies the weights in cache keys: a local path's digest, or the hub commit of `filename`."""
    if Path(source).exists():
        return digest(Path(source))
    snapshot = model_file(source, filename).parents[len(Path(filename).parts) - 1]
    return snapshot.name


def pin(source: str) -> str:
    """An absolute path, or `name@commit`."""
    if Path(source).exists():
        return str(Path(source).resolve())
    return f"{source.partition('@')[0]}@{revision(source)}"


def pretrained(loader: Any, source: str, filename: str = "config.json", **options: Any) -> Any:
    """`loader.from_pretrained` at exactly `revision(source, filename)`."""
    if not Path(source).exists():
        options["revision"] = revision(source, filename)
        source = source.partition("@")[0]
    with loading(source):
        return loader.from_pretrained(source, **options)


def pretrained_model(loader: Any, source: str, **options: Any) -> Any:
    """A transformers model in eval mode. One that the checkpoint would leave partly random is refused."""
    from transformers.utils import logging

    # Or transformers would fetch a safetensors copy of .bin weights in a thread that outlives the run.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    model, report = pretrained(
        loader, source, output_loading_info=True, ignore_mismatched_sizes=True, **options
    )
    _refuse(source, missing=report["missing_keys"], misshapen=[key for key, *_ in report["mismatched_keys"]])
    return model.eval()


def pretrained_tokenizer(source: str, vocabulary_size: int) -> Any:
    """Where files are missing, transformers makes up a tokenizer that knows no word. That is refused."""
    from transformers import AutoTokenizer

    tokenizer = pretrained(AutoTokenizer, source)
    if abs(len(tokenizer) - vocabulary_size) > vocabulary_size / 10:  # a model may have spare rows
        raise VidlensError(
            f'cannot load "{source}": its tokenizer has {len(tokenizer):,} tokens, but the model has '
            f"{vocabulary_size:,}. Copy all of the model's own tokenizer files."
        )
    return tokenizer


def read_checkpoint(path: Path) -> dict[str, Any]:
    """A safetensors or torch.save file. No pickled code is run."""
    import safetensors.torch
    import torch

    with loading(str(path)):
        if path.suffix == ".safetensors":
            return safetensors.torch.load_file(path)
        try:
            return torch.load(path, map_location="cpu", weights_only=True)
        except pickle.UnpicklingError as error:
            named = re.search(r"GLOBAL (\S+)", str(error))
            fault = (
                f"it holds a pickled {named[1]}, and no pickled code is run"
                if named
                else "it is no checkpoint"
            )
            raise VidlensError(
                f'cannot load "{path}": {fault}. Save the weights alone, as a state dict.'
            ) from None


def count_blocks(keys: Iterable[str], stage: str) -> int:
    """How many blocks a checkpoint holds under `stage`. At least 1, so a misfit shows as missing keys."""
    numbers = {int(match[1]) for key in keys if (match := re.match(rf"{stage}\.(\d+)\.", key))}
    return next(depth for depth in count(1) if depth not in numbers)


def load_strictly(
    module: "nn.Module", state: Mapping[str, "Tensor"], source: str, assign: bool = False
) -> None:
    """Load `state`, or refuse it and name the keys that do not fit. With `assign`, no tensor is copied."""
    wanted = module.state_dict()
    _refuse(
        source,
        missing=wanted.keys() - state.keys(),
        unexpected=state.keys() - wanted.keys(),
        misshapen=[key for key in wanted.keys() & state.keys() if wanted[key].shape != state[key].shape],
    )
    module.load_state_dict(state, assign=assign)


def _refuse(source: str, **faults: Collection[str]) -> None:
    named = [
        f"{len(keys)} {fault} ({', '.join(sorted(keys)[:3])}{', ...' if len(keys) > 3 else ''})"
        for fault, keys in faults.items()
        if keys
    ]
    if named:
        raise VidlensError(f'"{source}" does not fit the model. Keys: {"; ".join(named)}.')
