"""The stages support, percept, caption and text: the method's step of that name, for each split."""

from stages.workspace import lessons
from vidlens.params import Params


def run(params: Params, name: str) -> None:
    for _, method, lesson, workspace in lessons(params, name):
        if step := method.steps.get(name):
            step(lesson, workspace)
