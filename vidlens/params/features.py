from typing import Literal

from pydantic import Field, PositiveFloat

from vidlens.params.base import Precision, Section


class FeaturesParams(Section):
    """The vision-language encoder and the frames that it sees."""

    encoder: Literal["bike", "blip", "clip", "siglip", "siglip2", "vifi-clip", "vjepa2"] = "siglip2"
    """bike, blip, clip, siglip, siglip2 or vifi-clip; vjepa2 reads no text, and serves only vidlens.embed"""
    model: str | None = None
    """a Hugging Face name (name@revision pins it) or a folder; null is the encoder's usual model"""
    checkpoint: str | None = None
    """the weights file of bike or vifi-clip"""
    precision: Literal[Precision, "int8"] = "auto"
    """fp32, bf16, fp16, int8, or auto for the fastest sound one on this hardware"""
    frames: int = Field(default=8, ge=1, le=256)
    """frames sampled from a video, evenly in time"""
    exact_frames: bool = False
    """true takes the very middle of each span; false takes a frame of it that is cheaper to decode"""
    stop_margin: PositiveFloat | None = 2.0
    """encode no more frames once the best class leads by this many logits; less will do after more frames,
    and over a class with a similar text; null encodes them all"""
    class_text: Literal["prompts", "names"] = "prompts"
    """what stands for a class in scoring: its prompts, or its name in the templates, as in the paper"""
