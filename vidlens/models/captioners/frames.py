"""The frames that a captioner is shown."""

from dataclasses import replace

import numpy as np
from PIL import Image

from vidlens.params.language import CaptionerParams
from vidlens.video import decode
from vidlens.video.source import Sample, Video

LONGEST_SIDE = 512  # all that SmolVLM2 sees; it bounds Qwen's tokens and a server's bill


def sample_frames(params: CaptionerParams, video: Video) -> decode.Frames:
    frames = decode.read_frames(*Sample.even(video, params.frames, finer=params.frames))
    images = [Image.fromarray(pixels) for pixels in frames.pixels]
    for image in images:
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return replace(frames, pixels=np.array(images))


def describe_sample(question: str, params: CaptionerParams, video: Video) -> dict[str, object]:
    """What the model is shown and asked."""
    view = {"video": video.digest, "span": video.span, "box": video.box}
    return view | {"frames": params.frames, "question": question}
