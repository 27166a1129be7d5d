"""Whether a file in a folder holds video."""

from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path

import av

from vidlens.errors import UnreadableVideo
from vidlens.video.container import Container
from vidlens.video.images import is_animated, is_picture

# These are meant as videos, so one that cannot be read is named with its reason.
VIDEO_SUFFIXES = {
    *(".264", ".265", ".360", ".3g2", ".3gp", ".apng", ".asf", ".avi", ".dav", ".divx", ".dv", ".f4v"),
    *(".flv", ".gif", ".h264", ".h265", ".hevc", ".insv", ".ivf", ".m2t", ".m2ts", ".m2v", ".m4v", ".mjpeg"),
    *(".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".nut", ".ogg", ".ogv", ".qt"),
    *(".rm", ".rmvb", ".tod", ".ts", ".vob", ".webm", ".wmv", ".wtv", ".y4m"),
}
PHOTO_PICTURES = 4  # a JPEG photo may carry previews, a depth map or a second eye
PROBED_PACKETS = 1000  # a recording may start this far before its first keyframe


def holds_video(path: Path) -> bool:
    """By its extension, or else by whether several frames come out of it."""
    if path.suffix.lower() in VIDEO_SUFFIXES:
        return True
    if not path.is_file():  # opening a pipe would wait for ever
        return False
    if is_picture(path):
        return is_animated(path)
    frames = 0
    with suppress(UnreadableVideo, av.FFmpegError, OSError), closing(Container(path)) as container:
        fewest = 1 + (PHOTO_PICTURES if container.format in ("mjpeg", "jpeg_pipe") else 1)
        for packet in chain(islice(container.packets(), PROBED_PACKETS), [None]):
            with suppress(av.FFmpegError):
                frames += len(container.decoder.decode(packet))
            if frames >= fewest:
                return True
    return False
