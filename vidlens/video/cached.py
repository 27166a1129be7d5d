"""Cached results of a function of views that needs no model, such as a preview or a measurement."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from vidlens.compute.items import Task, map_items
from vidlens.compute.skips import KeptByName
from vidlens.params.compute import ComputeParams
from vidlens.store.cache import Arrays
from vidlens.store.code import code_digest

Call = tuple[Any, ...]  # a view, then any other arguments, which are JSON


@dataclass(frozen=True)
class _Calls(Task):
    kind: str
    function: Callable[..., Arrays]

    def key(self, item: Call) -> object:
        return [code_digest(self.function), item[0].key, *item[1:]]

    def read(self, items: Sequence[Call]) -> list[Arrays]:
        return [self.function(*item) for item in items]  # here, since reading has the threads


def map_views(
    kind: str, function: Callable[..., Arrays], calls: Mapping[str, Call], compute: ComputeParams
) -> KeptByName[Arrays]:
    mapped = map_items(_Calls(kind, function), {name: [call] for name, call in calls.items()}, compute)
    return KeptByName({name: item for name, [item] in mapped}, mapped.skipped)
