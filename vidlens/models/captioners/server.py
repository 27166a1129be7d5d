"""Captions from an OpenAI-compatible server. Few take video, so it is sent as images."""

import base64
import io

import numpy as np
from PIL import Image

from vidlens.errors import UnreadableVideo
from vidlens.models.language.server import Server
from vidlens.models.language.text import Refusal
from vidlens.video.decode import Frames


class ServerCaptioner(Server):
    preface = "These are frames of one video, in order. "

    def caption(self, question: str, frames: Frames) -> str:
        try:
            return self.request(question, str, tuple(map(_data_url, frames.pixels)))
        except Refusal as error:
            raise UnreadableVideo(str(error)) from None  # or one clip would block every run


def _data_url(pixels: np.ndarray) -> str:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=90)
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()
