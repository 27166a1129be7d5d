"""Features of the class texts, the videos and any generated clips."""

from stages.enhance import read_enhanced
from stages.paths import FEATURES, GENERATE, INDEX
from stages.prompts import read_prompts
from stages.workspace import for_index
from vidlens.datasets.tables import read_index
from vidlens.features.sampling import encode_clips
from vidlens.features.source import FeatureSource
from vidlens.methods.splits import examples_in, unlabelled_in
from vidlens.params import Params
from vidlens.prompts.texts import ClassTexts
from vidlens.store.skipped import write_skipped
from vidlens.video.tables import read_videos


def run(params: Params) -> None:
    index = read_index(INDEX)
    source = FeatureSource(for_index(params, index).features, params.compute)
    texts = ClassTexts.encode(source, read_prompts())
    texts.save(FEATURES)

    wanted = {name for split in index.splits for name in split.test}
    for split in index.splits:
        wanted |= {video.name for video in unlabelled_in(params, index, split)}
        wanted |= {example.video.name for example in examples_in(params, index, split)}
    videos = [video for name, video in read_enhanced(params, index).items() if name in wanted]
    class_lists = [texts.only(split.classes) for split in index.splits]
    clips = encode_clips(
        source, videos, [matrix for some in class_lists for matrix in (some.scoring, some.plain)]
    )
    clips.save(FEATURES / "videos")
    skipped = clips.skipped

    if (GENERATE / "clips.parquet").exists():
        generated, columns = read_videos(GENERATE / "clips.parquet")
        labels = dict(zip(generated, columns["label"], strict=True))
        clips = encode_clips(source, generated)
        clips.save(FEATURES / "generated", label=[labels[video] for video in clips.videos])
    write_skipped(FEATURES, skipped | clips.skipped)
