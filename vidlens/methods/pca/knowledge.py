"""The HDF5 files of visual and text knowledge. They are written and read one clip at a time."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from vidlens.compute.items import map_items
from vidlens.methods.pca.description import Part
from vidlens.models.text_encoder import EncodeText
from vidlens.models.weights import pin, revision
from vidlens.params.compute import ComputeParams
from vidlens.params.pca import TextParams
from vidlens.store.cache import Arrays, fingerprint
from vidlens.store.hdf5 import creating, opened

KIND = "pca-knowledge"
FILE = "knowledge.h5"


def write_knowledge(
    folder: Path, keys: Mapping[str, object], rows: Iterable[Arrays], model: str, cues: Sequence[Part] = ()
) -> None:
    """One row of each array for each video in `keys`, which gives what decided that row."""
    with creating(folder / FILE, KIND, model=model, cues=json.dumps(cues)) as file:
        file["videos"] = np.array(list(keys), h5py.string_dtype())
        file["identities"] = np.array([*map(fingerprint, keys.values())], h5py.string_dtype())
        for number, row in enumerate(rows):
            for name, array in row.items():
                file.require_dataset(name, (len(keys), *array.shape), array.dtype)[number] = array


def write_text_knowledge(
    folder: Path, texts: Mapping[str, str], params: TextParams, compute: ComputeParams
) -> None:
    """`tokens`, (videos, max_tokens, channels), and `mask`, which is False at their padding."""
    task = EncodeText(pin(params.model), params.max_tokens, revision(params.model), compute.device)

    def padded(tokens: np.ndarray) -> Arrays:
        mask = np.arange(params.max_tokens) < len(tokens)
        return {"tokens": np.pad(tokens, [(0, params.max_tokens - len(tokens)), (0, 0)]), "mask": mask}

    encoded = map_items(task, {name: [text] for name, text in texts.items()}, compute)
    keys = {name: task.key(text) for name, text in texts.items()}
    write_knowledge(folder, keys, (padded(item["tokens"]) for _, [item] in encoded), params.model)


@dataclass(frozen=True)
class Knowledge:
    """One such file."""

    path: Path
    identities: list[str]  # what decided each row
    rows: dict[str, int]  # by video name
    widths: dict[str, int]  # the last dimension of each array
    cues: list[Part]  # of the array of that name, which goes straight to the head

    @classmethod
    def open(cls, folder: Path) -> "Knowledge":
        with opened(folder / FILE, KIND) as file:
            rows = {name: number for number, name in enumerate(file["videos"].asstr()[()])}
            widths = {name: array.shape[-1] for name, array in file.items()}
            cues = [Part(*part) for part in json.loads(file.attrs["cues"])]
            return cls(folder / FILE, file["identities"].asstr()[()].tolist(), rows, widths, cues)

    def read(self, array: str, videos: Sequence[str]) -> np.ndarray:
        with opened(self.path, KIND) as file:
            return np.stack([file[array][self.rows[name]] for name in videos])
