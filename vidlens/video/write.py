"""Frames to the bytes of a video file."""

import io
from fractions import Fraction

import av
import numpy as np
from av.video.reformatter import ColorRange


def encode_video(pixels: np.ndarray, fps: float, lossless: bool = False, preview: bool = False) -> bytes:
    """(time, height, width, 3) uint8 RGB -> a lossless .mkv, or an .mp4 for players.

    preview: a small .mp4 that every browser plays. Equal frames give equal bytes.
    """
    height, width = pixels.shape[1:3]
    if preview:  # browsers need 4:2:0, which needs even sides
        height, width = height + height % 2, width + width % 2
    rate = Fraction(fps).limit_denominator(1_000_000)
    file = io.BytesIO()
    with av.open(file, "w", "matroska" if lossless else "mp4", {"fflags": "+bitexact"}) as container:
        if lossless:
            stream = container.add_stream("ffv1", rate, {"g": "1"})  # every frame can be read alone
            stream.pix_fmt = "bgr0"
        else:
            # With mbtree, x264 now and then gives other bytes for the same frames.
            options = {"crf": "28" if preview else "16", "preset": "veryfast", "x264-params": "mbtree=0"}
            stream = container.add_stream("libx264", rate, options)
            stream.pix_fmt = "yuv444p" if height % 2 or width % 2 else "yuv420p"
            stream.codec_context.colorspace = 6  # BT.601, the matrix that converts the frames below
            stream.codec_context.color_range = ColorRange.MPEG
        stream.width, stream.height = width, height
        stream.codec_context.thread_count = 1  # the bytes would depend on the number of cores
        for picture in pixels:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")))
        container.mux(stream.encode())
    return file.getvalue()
