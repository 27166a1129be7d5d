"""Opening a video file, choosing its film among the streams, and reading that stream's packets."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Literal, cast

import av
from av.stream import Discard, Disposition

from vidlens.errors import UnreadableVideo
from vidlens.video.sizing import MAX_PIXELS, check_size

# What says when a frame is shown: its own timestamp, or that of the packet which brings it out of the
# decoder (AVI and ASF store no other).
Clock = Literal["pts", "dts"]
# Formats in which time only runs forward, so that FFmpeg can seek by it. The others are scanned.
INDEXED: dict[str, Clock] = {
    **dict.fromkeys(["mov", "matroska", "mxf", "nut", "ivf", "dv", "yuv4mpegpipe"], "pts"),
    **dict.fromkeys(["avi", "asf"], "dts"),
}
# Playlists (hls, dash, concat, sdp) are not listed, so no file can make FFmpeg open another, or the network.
FORMATS = [
    *INDEXED,
    *["mpeg", "mpegts", "flv", "live_flv", "ogg", "rm", "wtv", "swf", "gxf", "nsv", "nuv", "gif", "apng"],
    *["dhav", "hxvs", "ifv", "mxg", "mjpeg", "mpjpeg", "jpeg_pipe"],  # surveillance cameras
    *["h261", "h263", "h264", "hevc", "vvc", "vc1", "m4v", "mpegvideo", "av1", "obu", "dnxhd"],
    *["aac", "ac3", "aiff", "amr", "caf", "flac", "mp3", "wav"],  # only to say that they hold no video
]
LIMITS = {"max_pixels": str(MAX_PIXELS + (1 << 21))}  # with room for the decoder's padding
OPTIONS = LIMITS | {
    "format_whitelist": ",".join(FORMATS),
    "protocol_whitelist": "file",
    "merge_pmt_versions": "1",  # in joined MPEG-TS recordings, the film may go on under another number
}
ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own drop WebM's transparency
REORDER = 20  # packets; no codec shows a frame further than this from where it stores it
BLOCK_BYTES = 64 << 10  # FFmpeg gives up on padding after this much
FLV_HEADER = re.compile(rb"FLV\x01[\x01\x04\x05]\0\0\0\x09\0{4}")


class Container:
    """The film in a file. Close it after use."""

    def __init__(self, path: Path, decoding: bool = True) -> None:
        self.path, self.bytes, self.decoding = path, path.stat().st_size, decoding
        self._open()

    def close(self) -> None:
        self.file.close()

    def reopen(self) -> None:
        """Back to the first packet, with a decoder that has seen none."""
        self.close()
        self._open()

    def _open(self) -> None:
        self.file = _open_file(self.path, self.decoding)
        try:
            self._choose(_film_index(self.file, self.path))
        except BaseException:
            self.close()
            raise

    def _choose(self, stream_index: int) -> None:
        self.stream = next(stream for stream in self.file.streams.video if stream.index == stream_index)
        for stream in self.file.streams:
            if stream is not self.stream:
                stream.discard = Discard.all
        self.format = self.file.format.name.partition(",")[0]
        self.decoder = self.stream.codec_context
        width, height = self.decoder.width, self.decoder.height
        if not width or not height:
            raise UnreadableVideo(f"it is damaged, or its frames have over {MAX_PIXELS:,} pixels")
        self.size = max(1, round(width * (self.stream.sample_aspect_ratio or 1))), height
        check_size(width, height)
        check_size(*self.size)
        tags = {name.lower(): value for name, value in self.stream.metadata.items()}
        if tags.get("alpha_mode") == "1" and ALPHA_DECODERS.get(self.decoder.name) in av.codecs_available:
            self.decoder = new_decoder(ALPHA_DECODERS[self.decoder.name])
        if self.format == "flv":  # the stream's own would be flushed on the way into a joined recording
            self.decoder = new_decoder(self.decoder.name)
            self.decoder.extradata = self.stream.codec_context.extradata
        self.decoder.thread_count = 1  # callers read several videos at once
        self.decoder.options = dict(LIMITS)
        self.tick = _fraction(self.stream.time_base)  # seconds
        rate = _fraction(self.stream.guessed_rate or 25)
        self.step = max(1, round(1 / (self.tick * rate)))  # ticks a frame
        index = self.stream.index_entries
        if self.format == "mov" and len(index) and index[len(index) * 9 // 10].pos >= self.bytes:
            raise UnreadableVideo("it is cut short: over a tenth of its frames are missing")

    def packets(self) -> Iterator[av.Packet]:
        """From where the file stands, and on into any recording that was joined to it."""
        position = self.bytes
        while True:
            for packet in self._demux():
                position = packet.pos or position
                yield packet
            # FFmpeg takes a second FLV header for a tag of 5 MB, and stops if that passes the end.
            if self.format != "flv" or not (position := _after_flv_header(self.path, position)):
                return
            self.file.seek(position, stream=self.stream, unsupported_byte_offset=True)

    def _demux(self) -> Iterator[av.Packet]:
        """Past any padding or rubbish."""
        for _ in range(2 + self.bytes // BLOCK_BYTES):
            with suppress(av.BlockingIOError, av.InvalidDataError):
                for packet in self.file.demux(self.stream):
                    if packet.size:
                        yield packet
                    elif packet.pos is None and packet.dts is None:
                        break  # the end; after it, PyAV trips over streams that began midway
                return

    def seek(self, offset: int, *, in_bytes: bool = False) -> Iterator[av.Packet]:
        """Packets from a byte, or from near a time, usually from the keyframe before. None if that fails."""
        try:
            self.file.seek(offset, stream=self.stream, unsupported_byte_offset=in_bytes)
        except av.FFmpegError:
            return iter(())
        return self.packets()


def new_decoder(codec: str) -> av.VideoCodecContext:
    return cast(av.VideoCodecContext, av.CodecContext.create(codec, "r"))


def _open_file(path: Path, decoding: bool) -> av.container.InputContainer:
    """Without `decoding`, FFmpeg does not try a frame of each stream, so only the packets are of use."""
    try:
        padding, name = _padding(path)
        options = (
            OPTIONS | {"skip_initial_bytes": str(padding)} | ({} if decoding else {"codec_whitelist": "none"})
        )
        # With "file:", a colon in the name is not read as a protocol.
        return av.open(f"file:{path}", "r", name, options, metadata_errors="replace")
    except (av.InvalidDataError, av.ArgumentError, av.EOFError):
        raise UnreadableVideo("it is not a video file, or it is damaged or cut short") from None


def _padding(path: Path) -> tuple[int, str | None]:
    """The number of zeros before the recording, and the format if they would hide it from FFmpeg."""
    zeros = 0
    with path.open("rb") as file:
        if not file.peek(1):
            raise UnreadableVideo("the file is empty")
        while (block := file.read(4096)) and not block.lstrip(b"\0"):
            zeros += len(block)
        if not zeros:
            return 0, None
        zeros = file.seek(zeros + len(block) - len(block.lstrip(b"\0")) - 4)  # a start code begins with some
        with av.open(io.BytesIO(file.read(1 << 20)), "r", options=OPTIONS, metadata_errors="replace") as head:
            return zeros, head.format.name.partition(",")[0]


def _after_flv_header(path: Path, start: int) -> int:
    """0 if there is none."""
    with path.open("rb") as file:
        file.seek(start)
        header = FLV_HEADER.search(file.read(16 << 20))  # a tag's length has three bytes
    return start + header.end() if header else 0


def _film_index(file: av.container.InputContainer, path: Path) -> int:
    """The largest stream that is no cover, poster or track of thumbnails."""
    films = [stream for stream in file.streams.video if not stream.disposition & Disposition.attached_pic]
    if not films:
        raise UnreadableVideo("it has no video stream")
    films = [stream for stream in films if stream.codec_context]
    if not films:
        raise UnreadableVideo("FFmpeg has no decoder for its video codec")
    if len(films) > 1:
        counts: Counter[int] = Counter()
        with _open_file(path, decoding=False) as other, suppress(av.FFmpegError, IndexError):
            packets = other.demux([other.streams[film.index] for film in films])
            counts.update(packet.stream.index for packet in islice(packets, 300) if packet.size)
        most = max(counts.values(), default=0)
        films = [film for film in films if counts[film.index] > max(1, most / 10)] or films
    return max(films, key=lambda film: film.width * film.height).index


def _fraction(value: Fraction | int | None) -> Fraction:
    return Fraction(value.numerator, value.denominator) if value else Fraction(1)
