import base64

from tests.clips import random_clip
from vidlens.report.previews import Stretch, previews


def test_a_preview_is_encoded_without_what_makes_its_bytes_vary(tmp_path):
    """The bytes vary only on some CPUs, but x264 writes its options into the stream on all."""
    [preview] = previews({0: Stretch(random_clip(tmp_path / "a.mkv", 0))}).values()
    stream = base64.b64decode(preview["mp4"].partition(",")[2])
    assert b" mbtree=0 " in stream and b" threads=1 " in stream
