from typing import Literal

from pydantic import Field

from vidlens.params.base import Precision, Section


class MotionParams(Section):
    """The encoder of motion for the method auto. It is downloaded and run only when there are examples."""

    encoder: Literal["vjepa2", "none"] = "vjepa2"
    """vjepa2, or none to learn from names and looks alone"""
    model: str | None = None
    """a Hugging Face name (name@revision pins it) or a folder; null is the encoder's usual model"""
    precision: Literal[Precision, "int8"] = "auto"
    """fp32, bf16, fp16, int8, or auto for the fastest sound one on this hardware"""
    frames: int = Field(default=16, ge=2, le=64, multiple_of=2)
    """frames that it sees together, evenly in time"""


class AutoParams(Section):
    """What auto reads, and a target for a class that must not be missed. Its examples set all else."""

    blocks: tuple[str, ...] | None = None
    """the feature blocks to learn from besides looks, such as [rhythm, motion]; null is all but rhythm"""
    recall_class: str | None = None
    """this class is chosen from the threshold that gives the recall below; null takes the best class"""
    recall: float = Field(default=0.9, gt=0, lt=1)
    """the share of that class's videos to find, as estimated on held-out examples"""
