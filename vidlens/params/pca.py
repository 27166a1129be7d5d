from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from vidlens.params.base import OptionalInput, Precision, Section
from vidlens.params.language import CaptionerParams, LanguageParams


class PerceptParams(Section):
    """PCA's Percept model, which sees the enhanced clips."""

    mode: Literal["encoder", "frozen", "finetuned"] = "encoder"
    """encoder is features.encoder, with the blocks below; frozen is the backbone with a new head;
    finetuned trains the backbone as pca.training says, once a fold and once more"""
    blocks: tuple[str, ...] | None = None
    """the feature blocks that the mode encoder hands the head; null is all but looks and motion"""
    folds: int = Field(default=5, ge=2, le=20)
    """a training clip is scored by a model that saw only the other folds"""


class CaptionParams(Section):
    """PCA's Chat step: a text for each video."""

    threshold: float = Field(default=0.4, ge=0, le=1)
    """labels that Percept scores this high become the text; a video with none is captioned"""
    template: str = Field(default="A video of {label}.", pattern=r"\{label\}")
    """turns a label into a sentence"""
    explanations: OptionalInput = None
    """a YAML or JSON file that maps classes to explanations, which replace the template"""
    captioner: CaptionerParams = CaptionerParams()
    """describes the videos below the threshold"""
    language: LanguageParams = LanguageParams()
    """merges the explanations of several labels"""


class TextParams(Section):
    """The encoder of PCA's text knowledge."""

    model: str = "google-bert/bert-base-uncased"
    """a BERT model: a Hugging Face name (name@revision pins it) or a folder"""
    max_tokens: int = Field(default=64, ge=4, le=512)
    """longer text is cut"""


class BackboneParams(Section):
    """The video network, and the part of it that trains."""

    name: Literal["auto", "clip-3d", "clip-vit", "r2plus1d", "timesformer", "uniformer", "vjepa2"] = "auto"
    """vjepa2, clip-3d or clip-vit (both on CLIP or SigLIP weights), r2plus1d, timesformer or uniformer;
    auto is what the model below holds, and vjepa2 if that is null"""
    model: str | None = None
    """a Hugging Face name or a folder (null is the usual one); for r2plus1d and uniformer, a weights file"""
    frames: int | None = Field(default=None, ge=1, le=256)
    """frames that it sees; null is 16 for vjepa2, and features.frames for the others"""
    side: int = Field(default=160, ge=32, le=512, multiple_of=16)
    """pixels a side for vjepa2, whose cost grows with the area; the others have a size of their own"""
    mode: Literal["cached", "full"] = "cached"
    """cached runs the lower blocks once and trains the rest; full fine-tunes them all"""
    trained_blocks: NonNegativeInt = 0
    """the last blocks, which train in the cached mode"""
    merge: PositiveInt = 2
    """cached clip-3d and clip-vit average squares of this many patches a side before the trained blocks"""
    head: Literal["temporal", "mean"] = "temporal"
    """temporal also reads change and motion; mean, as in the paper, only the average frame"""
    precision: Precision = "auto"
    """fp32, bf16, fp16, or auto for the fastest sound one; trained weights stay in fp32"""


class AdapterParams(Section):
    """The modules that fuse knowledge into the backbone."""

    knowledge: Literal["both", "visual", "text", "none"] = "visual"
    """visual, text, both or none; text runs the Chat step"""
    structure: Literal["adapt", "res-prompt", "res-cross", "addition"] = "adapt"
    """adapt, res-prompt, res-cross or addition: the paper's Figure 5 d, c, b and a"""
    blocks: NonNegativeInt = 1
    """the last blocks, which an adapter follows; text enters after the very last"""
    prompts: PositiveInt = 16
    """learned prompts that summarise the knowledge"""
    width: int = Field(default=128, ge=8, multiple_of=8)
    """channels inside an adapter, shared among its 8 attention heads"""
    weight: PositiveFloat = 1.0
    """scales what an adapter adds to the backbone; the paper's 0.05 needs thousands of steps"""

    def uses(self, kind: Literal["visual", "text"]) -> bool:
        return self.blocks > 0 and self.knowledge in ("both", kind)

    @property
    def uses_any(self) -> bool:
        return self.uses("visual") or self.uses("text")


class TrainingParams(Section):
    """AdamW with warm-up and cosine decay."""

    epochs: NonNegativeInt = 6
    """the one that does best on the validation clips is kept"""
    warmup_epochs: NonNegativeFloat = 1
    """the learning rates rise linearly for this long"""
    batch_size: PositiveInt = 8
    """clips in an optimiser step, over all processes"""
    clips_per_pass: PositiveInt = 8
    """clips that a process holds at once; lower it if memory runs out"""
    lr: PositiveFloat = 1e-5
    """learning rate of the backbone"""
    adapter_lr: PositiveFloat = 2e-4
    """learning rate of the adapters; much higher, and on a small set they learn the scenes"""
    head_lr: PositiveFloat = 1e-3
    """learning rate of the head, which starts as a linear probe of the frozen backbone"""
    weight_decay: NonNegativeFloat = 0.01
    """AdamW's, on weight matrices only"""
    dropout: float = Field(default=0.5, ge=0, lt=1)
    """in the head"""
    loss: Literal["auto", "cross-entropy", "asymmetric", "soft-margin"] = "auto"
    """cross-entropy, asymmetric or soft-margin; auto is soft-margin for multi-label data, else the first"""
    augment: tuple[Literal["crop", "flip", "jitter", "grayscale"], ...] = ("crop",)
    """any of crop, flip, jitter and grayscale; the same for every frame of a clip"""
    views: NonNegativeInt = 0
    """fixed augmentations of each training clip in the cached mode; the full mode draws new ones"""
    validation: float = Field(default=0.2, gt=0, le=0.5)
    """share of the training clips, in whole groups, that picks the epoch and the multi-label threshold"""
    seed: NonNegativeInt = 0
    """for the validation clips, the new weights and the order of the clips"""
    processes: PositiveInt = 1
    """one for each GPU to train on"""


class PcaParams(Section):
    """PCA's backbone, adapters and training."""

    input: Literal["original", "enhanced"] = "original"
    """the clips that the backbone sees; its visual knowledge always comes from the enhanced ones"""
    keep: Literal["better", "adapted"] = "better"
    """better keeps knowledge, and training beyond the probe, only where validation shows a gain;
    adapted always keeps the adapted network's best epoch, as in the paper"""
    backbone: BackboneParams = BackboneParams()
    adapter: AdapterParams = AdapterParams()
    training: TrainingParams = TrainingParams()

    @model_validator(mode="after")
    def _no_frozen_block_above_an_adapter(self) -> Self:
        if self.backbone.mode == "cached" and self.adapter.blocks > self.backbone.trained_blocks + 1:
            raise ValueError(
                f"adapter.blocks is {self.adapter.blocks}, so backbone.trained_blocks must be "
                f"{self.adapter.blocks - 1} or more"
            )
        return self
