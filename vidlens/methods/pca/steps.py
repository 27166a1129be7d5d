"""What PCA does before it trains: Percept, Chat, and encoding the texts."""

from typing import Any

import numpy as np

from vidlens.console import say
from vidlens.methods.pca.chat import Chat
from vidlens.methods.pca.knowledge import write_text_knowledge
from vidlens.methods.pca.objective import Objective
from vidlens.methods.pca.percept import learn_percept, perceive
from vidlens.methods.protocol import TrainingSet
from vidlens.methods.workspace import Workspace
from vidlens.store.hdf5 import read_arrays, write_arrays
from vidlens.store.tables import read_table, write_table
from vidlens.video.source import Video


def videos_of(training: TrainingSet) -> dict[str, Video]:
    return {
        video.name: video for video in (*(example.video for example in training.examples), *training.tested)
    }


def percept(training: TrainingSet, workspace: Workspace) -> None:
    """Visual knowledge and class scores, from the enhanced clips."""
    folder = workspace.output("percept")
    objective = Objective.choose(workspace.params.pca.training.loss, training.multi_label)
    out_of_fold = learn_percept(training, workspace, folder)
    readable = [video for name, video in videos_of(training).items() if name not in workspace.skipped]
    scores = perceive(workspace, objective, readable, folder) | out_of_fold
    arrays: dict[str, Any] = {
        "videos": list(scores),
        "classes": training.classes,
        "scores": np.stack(list(scores.values())),
    }
    write_arrays(folder / "scores.h5", "percept-scores", arrays)


def caption(training: TrainingSet, workspace: Workspace) -> None:
    """A text for each video: its predicted labels in words, or a caption."""
    chat, videos = (
        Chat.read(workspace.params.caption, training.classes, training.multi_label),
        videos_of(training),
    )
    perceived = read_arrays(workspace.output("percept") / "scores.h5", "percept-scores")[0]
    scores = dict(zip(perceived["videos"], perceived["scores"], strict=True))
    texts = chat.describe([videos[name] for name in scores], perceived["scores"], workspace.params.compute)
    workspace.skipped |= texts.skipped
    sources = ["labels" if chat.labels(scores[name]) else "captioner" for name in texts]
    columns = {"video": list(texts), "text": list(texts.values()), "source": sources}
    write_table(workspace.output("caption") / "texts.parquet", "texts", columns)
    say(f"caption: {sources.count('labels')} from labels, {sources.count('captioner')} from the captioner")


def text(training: TrainingSet, workspace: Workspace) -> None:
    """BERT's token features for each video's text."""
    table = read_table(workspace.output("caption") / "texts.parquet", "texts")
    texts = dict(zip(table["video"], table["text"], strict=True))
    write_text_knowledge(workspace.output("text"), texts, workspace.params.text, workspace.params.compute)
