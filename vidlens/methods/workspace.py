"""What a method works with: features, enhanced clips, and folders for the outputs of its steps."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from vidlens.compute.skips import Skipped
from vidlens.features.blocks import BLOCKS
from vidlens.features.clips import Clips
from vidlens.features.enhance import enhance_videos
from vidlens.features.footage import Footage, scan
from vidlens.features.sampling import encode_clips
from vidlens.features.source import FeatureSource
from vidlens.learning.features import LOOKS
from vidlens.methods import entry_of
from vidlens.params import Params
from vidlens.prompts.descriptions import describe_classes
from vidlens.prompts.texts import ClassTexts
from vidlens.video.source import Video


class Workspace:
    """For one run. Videos that cannot be read are left out of what it returns, and noted in `skipped`."""

    def __init__(self, params: Params, scratch: Path) -> None:
        self.params, self.scratch = params, scratch
        self.skipped: Skipped = {}
        self._encoded: list[tuple[dict[Video, int], Clips]] = []  # with each video's row
        self._footage: dict[object, Footage] = {}  # by `picture_key`

    def output(self, step: str) -> Path:
        return self.scratch / step

    @cached_property
    def source(self) -> FeatureSource:
        return FeatureSource(self.params.features, self.params.compute)

    def texts(self, classes: Sequence[str]) -> ClassTexts:
        return ClassTexts.encode(
            self.source, describe_classes(classes, self.params.prompts, self.params.compute)
        )

    def enhanced(self, videos: Sequence[Video]) -> dict[str, Video]:
        """By name. Without steps, the videos themselves."""
        params = self.params
        clips = enhance_videos(videos, params.enhance, params.features.frames, params.compute, self.scratch)
        self.skipped |= clips.skipped
        return {clip.name: clip for clip in clips}

    def scan(self, videos: Sequence[Video]) -> list[Footage]:
        """A frame a second, and where it changes. From then on, `clips` reads their parts from it."""
        encode = entry_of(self.params).reads_texts and not self.params.enhance.steps
        encode = encode and self.source.backend.gives == "frames"
        footage = scan(videos, self.source if encode else None, self.params.compute)
        self.skipped |= footage.skipped
        self._footage |= {one.video.picture_key: one for one in footage}
        return footage

    def clips(self, videos: Sequence[Video], texts: ClassTexts) -> Clips:
        """Features of the enhanced videos, in order, from as many frames as their class takes to be clear."""
        texts.origin.check_same(self.source.origin, "The model")
        parts, missing = [], [video for video in videos if video.name not in self.skipped]
        scanned = defaultdict(list)
        for video in missing:
            if (key := video.picture_key) in self._footage and self._footage[key].holds(video):
                scanned[key].append(video)
        if scanned:
            parts = [self._footage[key].clips(spans, self.source) for key, spans in scanned.items()]
            names = {name for part in parts for name in part.names}
            missing = [video for video in missing if video.name not in names]
        for rows, clips in self._encoded:
            if known := [rows[video] for video in missing if video in rows]:
                parts.append(clips.take(known))
                missing = [video for video in missing if video not in rows]
        if missing or not parts:
            clips = encode_clips(
                self.source, list(self.enhanced(missing).values()), [texts.scoring, texts.plain]
            )
            if not clips:  # then nothing has told the features' size
                clips = replace(
                    clips, features=np.zeros((*clips.features.shape[:2], len(texts.background)), np.float16)
                )
            self.skipped |= clips.skipped
            self.remember(missing, clips)
            parts.append(clips)
        if len(parts) == 1:
            return parts[0]
        joined = Clips.join(parts)
        rows_by_name = {name: row for row, name in enumerate(joined.names)}
        return joined.take([rows_by_name[video.name] for video in videos if video.name in rows_by_name])

    def block(self, name: str, videos: Sequence[Video]) -> Clips:
        """A feature block, from all its frames. Only looks are those of the enhanced videos."""
        seen = [*self.enhanced(videos).values()] if name == LOOKS else videos
        clips = BLOCKS[name].encode(seen, self.params)
        self.skipped |= clips.skipped
        return clips

    def remember(self, videos: Sequence[Video], clips: Clips) -> None:
        """`clips` are the features of those of the videos that could be read."""
        rows = {name: row for row, name in enumerate(clips.names)}
        self._encoded.append(({video: rows[video.name] for video in videos if video.name in rows}, clips))
