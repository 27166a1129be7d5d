"""Text-to-video models. Importing this does not import diffusers."""

from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from vidlens.errors import UsageError
from vidlens.params.generate import GenerateParams


@dataclass(frozen=True)
class Sampling:
    frames: int
    height: int
    width: int
    guidance: float
    steps: int = 50

    @property
    def work(self) -> int:
        """Pixels that go through the denoiser; guidance runs it twice."""
        return self.frames * self.height * self.width * self.steps * (2 if self.guidance > 1 else 1)


@dataclass(frozen=True)
class Generator:
    """A kind of model, and its authors' settings."""

    model: str
    sampling: Sampling
    fps: int
    gpu_precision: str
    teraflops: int  # the denoiser's, for one clip at `sampling`
    module: str = "vidlens.models.text_to_video.pipeline"  # it has `weights` and `load`
    size_multiple: int = 8
    frame_multiple: int = 1  # it makes one frame more than a multiple of this
    pipeline: str = ""  # its class in diffusers
    large: bool = False  # keep only the working part on the GPU, and decode in tiles
    fp32_parts: tuple[str, ...] = ()

    @property
    def backend(self) -> Any:
        return import_module(self.module)


GENERATORS = {
    "cogvideox": Generator(
        "THUDM/CogVideoX-2b",
        Sampling(49, 480, 720, 6.0),
        fps=8,
        gpu_precision="fp16",
        teraflops=12_000,
        size_multiple=16,
        frame_multiple=8,
        pipeline="CogVideoXPipeline",
        large=True,
    ),
    "lavie": Generator(
        "CompVis/stable-diffusion-v1-4",
        Sampling(16, 320, 512, 7.5),
        fps=8,
        gpu_precision="fp16",
        teraflops=810,
        module="vidlens.models.text_to_video.lavie",
    ),
    "ltx-video": Generator(
        "Lightricks/LTX-Video",
        Sampling(161, 512, 704, 3.0),
        fps=25,
        gpu_precision="bf16",
        teraflops=3_700,
        size_multiple=32,
        frame_multiple=8,
        pipeline="LTXPipeline",
        large=True,
    ),
    "modelscope": Generator(
        "ali-vilab/text-to-video-ms-1.7b",
        Sampling(16, 256, 256, 9.0),
        fps=8,
        gpu_precision="fp16",
        teraflops=490,
        pipeline="TextToVideoSDPipeline",
    ),
    "wan": Generator(
        "Wan-AI/Wan2.1-T2V-1.3B-Diffusers",
        Sampling(81, 480, 832, 5.0),
        fps=16,
        gpu_precision="bf16",
        teraflops=28_300,
        size_multiple=16,
        frame_multiple=4,
        pipeline="WanPipeline",
        large=True,
        fp32_parts=("vae",),
    ),
}


def choose_sampling(params: GenerateParams) -> Sampling:
    """The generator's own settings under the user's. Sizes that it would silently change are refused."""
    generator = GENERATORS[params.generator]
    chosen = params.model_dump(include={"frames", "height", "width", "guidance", "steps"}, exclude_none=True)
    sampling = replace(generator.sampling, **chosen)
    for name, multiple, extra in (
        ("frames", generator.frame_multiple, 1),
        ("height", generator.size_multiple, 0),
        ("width", generator.size_multiple, 0),
    ):
        value = getattr(sampling, name)
        if short := (extra - value) % multiple:
            rule = f"{'1 more than ' if extra else ''}a multiple of {multiple}"
            raise UsageError(
                f"generate.{name} is {value}, but {params.generator} needs {rule}, such as {value + short}."
            )
    return sampling
