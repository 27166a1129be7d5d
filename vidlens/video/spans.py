"""Where in a video, or in a span of it, frames are taken."""

from vidlens.video.source import Span, Video


def even_positions(video: Video, frames: int, finer: int = 1) -> tuple[int, tuple[int, ...]]:
    """How many parts the video is cut into, and `frames` of them, evenly over the video or its span.

    A span's own parts are each cut into `finer`.
    """
    parts, start, end = (finer * value for value in video.span) if video.span else Span(frames, 0, frames)
    return parts, tuple(start + (2 * slot + 1) * (end - start) // (2 * frames) for slot in range(frames))
