"""Models that say in words what a video shows."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from vidlens.compute.skips import KeptByName
from vidlens.models.captioners.frames import describe_sample, sample_frames
from vidlens.models.language.cached import cached_replies
from vidlens.params.compute import ComputeParams
from vidlens.params.language import CaptionerParams
from vidlens.video.source import Video


def caption_videos(
    videos: Sequence[Video], params: CaptionerParams, compute: ComputeParams
) -> KeptByName[str]:
    """A caption by video name. A video that is unreadable, or that a server refuses, is skipped."""
    if not videos:
        return KeptByName({})
    model: Any
    if params.backend == "openai":
        from vidlens.models.captioners.server import ServerCaptioner

        model = ServerCaptioner(params)
    else:
        from vidlens.models.captioners.local import LocalCaptioner

        model = LocalCaptioner.find(params, compute)
    question = model.preface + params.question
    return cached_replies(
        "captions",
        model,
        partial(model.caption, question),
        {video.name: video for video in videos},
        compute,
        describe=partial(describe_sample, question, params),
        load=partial(sample_frames, params),
    )
