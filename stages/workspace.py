"""What a method learns from and works with in a project: the outputs of the stages before."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from stages.enhance import read_enhanced
from stages.paths import DATA, ENHANCE, FEATURES, INDEX
from vidlens.datasets.examples import Example, read_examples
from vidlens.datasets.index import Index, Split
from vidlens.datasets.tables import read_index
from vidlens.errors import UsageError
from vidlens.features.clips import Clips
from vidlens.methods import entry_of
from vidlens.methods.protocol import Method, TrainingSet, for_all_frames
from vidlens.methods.splits import examples_in, gives_tags, unlabelled_in
from vidlens.methods.workspace import Workspace
from vidlens.params import Params
from vidlens.prompts.texts import ClassTexts
from vidlens.store.cache import scratch_folder
from vidlens.store.skipped import read_skipped, write_skipped
from vidlens.video.source import Video
from vidlens.video.tables import read_videos


class ProjectWorkspace(Workspace):
    def __init__(self, params: Params, scratch: Path, index: Index, split: Split) -> None:
        super().__init__(params, scratch)
        self.index, self.split = index, split

    def output(self, step: str) -> Path:
        return DATA / step / self.split.name

    def texts(self, classes: Sequence[str]) -> ClassTexts:
        return self._stored_texts.only(classes)

    @cached_property
    def _stored_texts(self) -> ClassTexts:
        """Reading them also makes the stored features of the videos known."""
        texts = ClassTexts.load(FEATURES)
        texts.origin.check_same(self.source.origin, str(FEATURES), "Run `dvc repro`, without -s.")
        self.skipped |= read_skipped(FEATURES)
        self.remember(list(self.index.videos.values()), Clips.load(FEATURES / "videos")[0])
        if (FEATURES / "generated.h5").exists():
            generated = Clips.load(FEATURES / "generated")[0]
            self.remember(generated.videos, generated)
        return texts

    def enhanced(self, videos: Sequence[Video]) -> dict[str, Video]:
        stored = read_enhanced(self.params, self.index)
        others = super().enhanced([video for video in videos if self.index.videos.get(video.name) != video])
        self.skipped |= read_skipped(ENHANCE)
        by_name = stored | others
        return {video.name: by_name[video.name] for video in videos if video.name in by_name}


def for_index(params: Params, index: Index) -> Params:
    return for_all_frames(params) if gives_tags(params, index) else params


def training_sets(params: Params, stage: str) -> Iterator[tuple[Split, Method, TrainingSet, Workspace]]:
    """For each split. At the end, the videos that they skipped are listed in the stage's folder."""
    index, skipped, given = read_index(INDEX), {}, []
    params, method = for_index(params, index), entry_of(params).method
    if entry_of(params).takes_support:
        given = _generated(params)
        if params.support.folder:
            classes = [name for split in index.splits for name in split.classes]
            examples = read_examples(params.support.folder, list(dict.fromkeys(classes)))
            given, skipped = [*examples, *given], examples.skipped
    for split in index.splits:
        training = TrainingSet(
            split.classes,
            [example for example in given if set(example.labels) <= set(split.classes)]
            + examples_in(params, index, split),
            unlabelled_in(params, index, split),
            gives_tags(params, index),
            tested=[index.videos[name] for name in split.test],
        )
        with scratch_folder() as scratch:
            yield split, method, training, (workspace := ProjectWorkspace(params, scratch, index, split))
        skipped |= workspace.skipped
    write_skipped(DATA / stage, skipped)


def _generated(params: Params) -> list[Example]:
    if params.support.source != "generated":
        return []
    if not (FEATURES / "generated.h5").exists():
        raise UsageError("The generated clips have no features yet. Run `dvc repro support`, without -s.")
    videos, columns = read_videos(FEATURES / "generated.parquet")
    return [
        Example(video, (label,), video.content) for video, label in zip(videos, columns["label"], strict=True)
    ]
