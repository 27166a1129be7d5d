"""The parts of a model that is saved in diffusers' layout."""

from contextlib import suppress
from typing import Any

import diffusers
import torch
import transformers

from vidlens.errors import VidlensError
from vidlens.models.weights import loading, pretrained_model, read_config

INDEX = "model_index.json"
LIBRARIES = {"diffusers": diffusers, "transformers": transformers}


def load_network(source: str, name: str, dtype: torch.dtype) -> Any:
    """One of the parts that the index lists, or None if it has no weights, as a tokenizer or scheduler.

    A pipeline's own loader would only warn of a checkpoint that leaves a part half random.
    """
    diffusers.logging.set_verbosity_error()
    diffusers.logging.disable_progress_bar()
    with loading(source):
        library, class_name = read_config(source, INDEX)[name]
        if library not in LIBRARIES:
            raise VidlensError(f'"{source}": its {name} needs code from outside diffusers and transformers.')
        kind = getattr(LIBRARIES[library], class_name)
    if not issubclass(kind, torch.nn.Module):
        return None
    options = {"filename": INDEX, "subfolder": name, "dtype": dtype}
    with suppress(VidlensError):  # diffusers would ask the hub about sharded weights that are all here
        return pretrained_model(kind, source, local_files_only=True, **options)
    return pretrained_model(kind, source, **options)
