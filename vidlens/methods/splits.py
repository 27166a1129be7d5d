"""What a method may learn from a split, in a project and in an evaluation alike."""

from vidlens.datasets.examples import Example
from vidlens.datasets.index import Index, Split
from vidlens.methods import entry_of
from vidlens.params import Params
from vidlens.video.source import Video


def gives_tags(params: Params, index: Index) -> bool:
    """As in `vidlens train`, training videos with several labels teach independent tags."""
    return index.multi_label and entry_of(params).training_labels != "ignored"


def examples_in(params: Params, index: Index, split: Split) -> list[Example]:
    """The training videos whose labels the method reads."""
    taught = {} if entry_of(params).training_labels == "ignored" else split.train_labels
    return [Example(index.videos[name], labels, index.groups[name]) for name, labels in taught.items()]


def unlabelled_in(params: Params, index: Index, split: Split) -> list[Video]:
    """The other videos that it may learn from."""
    if not entry_of(params).takes_support or params.support.source != "retrieved":
        return []
    pool = split.train if split.train and params.support.pool == "train" else split.train + split.test
    taught = {example.video.name for example in examples_in(params, index, split)}
    return [index.videos[name] for name in pool if name not in taught]
