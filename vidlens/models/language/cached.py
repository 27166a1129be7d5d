"""Asking a model about many subjects, with each reply cached as soon as it is complete."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from vidlens.compute.items import Task, map_items
from vidlens.compute.skips import KeptByName
from vidlens.params.compute import ComputeParams
from vidlens.store.cache import Arrays, as_array
from vidlens.store.migration import stored_key

SAMPLING = {"temperature", "seed", "max_tokens"}  # the parameters that decide a reply, besides the model


class ChatModel(Protocol):
    """Small and picklable."""

    @property
    def identity(self) -> object:
        """JSON that holds all that decides a reply, but for the question."""

    @property
    def concurrency(self) -> int | None:
        """Requests that a server is sent at once; None for a model that we run ourselves."""

    def answer(self, question: str) -> str: ...


@dataclass(frozen=True)
class _Replies(Task):
    kind: str
    model: ChatModel
    reply: Callable[[Any], Any]
    describe: Callable[[Any], Mapping[str, Any]]
    load: Callable[[Any], Any]

    def key(self, subject: Any) -> object:
        return stored_key(self.kind, {"model": self.model.identity, **self.describe(subject)})

    def read(self, subjects: Sequence[Any]) -> list[Any]:
        # Reads overlap and computes do not, so a server is asked here and a local model there.
        inputs = [self.load(subject) for subject in subjects]
        return [self.reply(value) for value in inputs] if self.model.concurrency else inputs

    def compute(self, inputs: Sequence[Any]) -> list[Arrays]:
        replies = inputs if self.model.concurrency else map(self.reply, inputs)
        return [{"json": as_array(json.dumps(reply).encode())} for reply in replies]


def cached_replies(
    kind: str,
    model: ChatModel,
    reply: Callable[[Any], Any],
    subjects: Mapping[str, Any],
    compute: ComputeParams,
    describe: Callable[[Any], Mapping[str, Any]],
    load: Callable[[Any], Any] = lambda subject: subject,
) -> KeptByName[Any]:
    """`reply(load(subject))`, any JSON value, by name.

    `describe(subject)` is what the model is asked. Replies cost money or hours, so only that and the model
    are in the key: no edit to the code, and no new version of a library, asks again.
    """
    if model.concurrency:
        # Never on a cluster: the key is in this process's environment, and stays there.
        compute = compute.model_copy(update={"workers": model.concurrency, "scheduler": None})
    task = _Replies(kind, model, reply, describe, load)
    results = map_items(task, {name: [subject] for name, subject in subjects.items()}, compute)
    replies = {name: json.loads(item["json"].tobytes()) for name, (item,) in results}
    return KeptByName(replies, results.skipped)
