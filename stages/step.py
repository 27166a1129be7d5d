"""The stages support, percept, caption and text: the method's step of that name, for each split."""

from stages.workspace import training_sets
from vidlens.params import Params


def run(params: Params, name: str) -> None:
    for _, method, training, workspace in training_sets(params, name):
        if step := method.steps.get(name):
            step(training, workspace)
