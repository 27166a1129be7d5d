"""Learning again from 1,000 examples whose features are in memory, as after one more label.

The features are made up, with the widths of SigLIP 2's looks and V-JEPA 2's motion. They leave enough doubt
that both blocks are fitted. Every file that Python opens meanwhile is counted.
"""

import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

import torch
from torch.nn.functional import normalize

from vidlens.learning.features import Block, Features
from vidlens.learning.learner import Learner

EXAMPLES, SCENES, LOOKS, MOTION = 1000, 200, 768, 7168
REPEATS = 7


def made_up(classes: int) -> tuple[Features, torch.Tensor]:
    torch.manual_seed(0)
    labels, scenes = torch.arange(EXAMPLES) % classes, torch.randint(SCENES, (EXAMPLES,))

    def block(dim: int) -> torch.Tensor:
        of_class, of_scene = torch.randn(classes, dim)[labels], torch.randn(SCENES, dim)[scenes]
        return 0.02 * of_class + of_scene + 0.2 * torch.randn(EXAMPLES, dim)

    text, motion = torch.eye(classes)[labels] + torch.randn(EXAMPLES, classes), block(MOTION).half()
    others = {"motion": Block(motion.__getitem__, by_channel=True, is_dear=True)}
    return Features([*map(str, range(EXAMPLES))], text, normalize(block(LOOKS), dim=1), others), labels


def run(videos: Path | None) -> dict[str, Any]:
    opened: list[Any] = []
    sys.addaudithook(lambda event, arguments: opened.append(arguments[0]) if event == "open" else None)
    runs = {}
    for classes in (2, 10, 50):
        examples, labels = made_up(classes)
        nothing, seconds = examples.take(labels[:0]), []
        for repeat in range(1 + REPEATS):
            if repeat == 1:  # the first imports modules
                opened.clear()
            start = time.perf_counter()
            learner = Learner.fit(examples, labels, [None] * EXAMPLES, nothing)
            seconds.append(time.perf_counter() - start)
        runs[f"{classes} classes"] = {
            "seconds": median(seconds[1:]),
            "blocks": learner.blocks,
            "files_opened": len(opened),
        }
    return runs
