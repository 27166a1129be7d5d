"""What a saved model of any method remembers for its timelines. Importing it does not import torch."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass

import numpy as np

from vidlens.errors import UnreadableVideo
from vidlens.methods.evidence import Taught
from vidlens.methods.saved import Facts
from vidlens.video.decode import duration_seconds
from vidlens.video.source import Video

EVENT_SECONDS = 3  # a second, with the one before and the one after it
MOTION_FRAMES = 6  # of such a window: few enough to keep up with a camera on two cores
LONGEST_SECONDS = 10
TIMED_CLIPS = 16  # whose lengths stand for all the examples'


@dataclass(frozen=True)
class Windows:
    seconds: int = EVENT_SECONDS
    from_spans: bool = False  # it was taught with such windows, each labelled by its middle second

    @classmethod
    def like_clips(cls, clips: Sequence[Video]) -> "Windows":
        """As long as the clips that taught a model."""
        durations = []
        for clip in clips[:: 1 + len(clips) // TIMED_CLIPS]:
            with suppress(UnreadableVideo):  # the method will name it
                durations.append(duration_seconds(clip))
        return cls(int(np.clip(round(float(np.median(durations or [EVENT_SECONDS]))), 2, LONGEST_SECONDS)))


@dataclass(frozen=True)
class Notes:
    windows: Windows | None = None
    taught: tuple[Taught, ...] = ()  # the spans as they were given, so that a review can add to them

    @classmethod
    def read(cls, facts: Facts) -> "Notes":
        windows = Windows(**facts["windows"]) if "windows" in facts else None
        return cls(windows, tuple(Taught(*row) for row in facts.get("spans", ())))

    @property
    def facts(self) -> Facts:
        return {"windows": asdict(self.windows), "spans": self.taught} if self.windows else {}
