"""Encoders of video, with or without a text tower. One is imported only when something must be encoded."""

import functools
import pkgutil
import threading
from dataclasses import dataclass
from typing import Any, Literal

from vidlens.compute.device import pick_device


@dataclass(frozen=True)
class Backend:
    target: str  # "module:Class"; see protocol.py
    model: str  # the default weights
    quick_target: str | None = None  # one for the default weights and copies of them, which starts sooner
    gives: Literal["frames", "clips", "patches"] = "frames"
    reads_text: bool = True
    temporal_head: bool = False
    checkpoint: str | None = None  # where to get features.checkpoint, if it takes one
    sound: tuple[str, ...] = ()  # the integer precisions in which its default weights keep their accuracy
    background: float = 1.0  # the share of a video's likeness to generic texts that its score is reduced by
    templates: tuple[str, ...] = ()  # for class names, in place of the usual five


CLIP = "openai/clip-vit-base-patch16"
ENCODERS = {
    "bike": Backend(
        "vidlens.models.encoders.bike:Bike",
        CLIP,
        temporal_head=True,
        checkpoint="https://github.com/whwu95/BIKE/releases/tag/v1.0",
        templates=("This is a video about {}",),
    ),
    "blip": Backend("vidlens.models.encoders.blip:Blip", "Salesforce/blip-itm-base-coco"),
    "clip": Backend("vidlens.models.encoders.clip:ClipEncoder", CLIP),
    "siglip": Backend(
        "vidlens.models.encoders.clip:SiglipEncoder",
        "google/siglip-base-patch16-224",
        sound=("int8",),
        background=0.5,
    ),
    "siglip2": Backend(
        "vidlens.models.encoders.clip:SiglipEncoder",
        "google/siglip2-base-patch16-224",
        quick_target="vidlens.models.encoders.siglip2:Siglip2Encoder",
        sound=("int8", "int7"),
        background=0.74,
        # The pair whose mean is nearest to that of the usual five, at a cosine of 0.995.
        templates=("a video of {}.", "a photo of a person {}."),
    ),
    "vifi-clip": Backend(
        "vidlens.models.encoders.vifi_clip:VifiClip",
        CLIP,
        checkpoint="https://github.com/muzairkhattak/ViFi-CLIP",
    ),
    "vjepa2": Backend(
        "vidlens.models.encoders.vjepa2:Vjepa2Encoder",
        "facebook/vjepa2-vitl-fpc64-256",
        gives="patches",
        reads_text=False,
        sound=("int7",),
    ),
}

LOADING = threading.Lock()  # held around a loader, so that it runs once however many threads ask


@functools.lru_cache(maxsize=4)  # a run may take turns with two of looks and one of motion
def load_encoder(
    target: str, model: str, checkpoint: str | None, device: str, precision: str, _revision: str
) -> Any:
    return pkgutil.resolve_name(target)(model, checkpoint, pick_device(device), precision)
