"""What vidlens is compared with. Each peer maps videos to (videos, 8, dim) frame features.

`python -m benchmarks.peers MODEL VIDEO...` runs OpenVINO as a process of its own.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import av
import numpy as np

from benchmarks.plain_script import FRAMES, sample_frames
from vidlens.compute.pool import cores
from vidlens.store.digest import digest
from vidlens.video.decode import Square, read_frames
from vidlens.video.source import Video

SIDE = 224
CALIBRATION_FRAMES = 32
Peer = Callable[[Sequence[Path]], np.ndarray]


def plain(model: str) -> Peer:
    """transformers as its docs show it: PyAV, the stock processor and fp32."""
    import torch
    from transformers import AutoImageProcessor, AutoModel

    network, processor = AutoModel.from_pretrained(model), AutoImageProcessor.from_pretrained(model)

    @torch.no_grad()
    def encode(path: Path) -> np.ndarray:
        inputs = processor(sample_frames(path), return_tensors="pt")
        return network.get_image_features(**inputs).pooler_output.numpy()

    return lambda paths: np.stack([encode(path) for path in paths])


class Clips:
    """A data set for torch's DataLoader. It stops at the last frame wanted, and converts only those."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = paths

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> np.ndarray:
        with av.open(str(self.paths[index]), metadata_errors="replace") as container:
            stream = container.streams.video[0]
            stream.thread_count = 1  # the other cores have processes of their own
            total = stream.frames or sum(1 for packet in container.demux(stream) if packet.size)
            if not stream.frames:
                container.seek(0)
            wanted, pixels = [int((part + 0.5) * total / FRAMES) for part in range(FRAMES)], []
            for number, frame in enumerate(container.decode(stream)):
                if number in wanted:
                    picture = frame.to_ndarray(width=SIDE, height=SIDE, format="rgb24")
                    pixels += [picture] * wanted.count(number)
                if number == wanted[-1]:
                    break
        return np.stack(pixels + pixels[-1:] * (FRAMES - len(pixels)))


def loader(paths: Sequence[Path], batch_clips: int, pinned: bool = False) -> Iterable[Any]:
    """What a competent script feeds its model with: (clips, FRAMES, SIDE, SIDE, 3) uint8 tensors."""
    from torch.utils.data import DataLoader

    clips: Any = Clips(paths)
    return DataLoader(clips, batch_clips, num_workers=cores(), pin_memory=pinned)


def competent(model: str, device: str, batch_clips: int = 32) -> Peer:
    """That loader, and the stock model in fp16."""
    import torch
    from transformers import AutoModel

    network = AutoModel.from_pretrained(model, dtype=torch.float16).to(device)

    @torch.inference_mode()
    def encode(paths: Sequence[Path]) -> np.ndarray:
        features = []
        for clips in loader(paths, batch_clips, pinned=device != "cpu"):
            pixels = clips.to(device, non_blocking=True).flatten(0, 1).permute(0, 3, 1, 2).half() / 127.5 - 1
            features.append(network.get_image_features(pixels).pooler_output)
        return torch.cat(features).cpu().numpy().reshape(len(paths), FRAMES, -1)

    return encode


def import_openvino() -> Any:
    """Raises ImportError without the `benchmarks` extra."""
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # it then uses a stub that sends nothing
    import openvino

    return openvino


def convert_for_openvino(model: str, folder: Path, paths: Sequence[Path]) -> dict[str, str]:
    """The files of the model in floats and in int8, which NNCF calibrates on some of the videos.

    This is done ahead, and each is compiled once into OpenVINO's cache, so that neither counts against it.
    """
    import torch
    from transformers import SiglipVisionModel

    class Pooled(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.tower = SiglipVisionModel.from_pretrained(model)

        def forward(self, pixels: torch.Tensor) -> torch.Tensor:
            return self.tower(pixels.permute(0, 3, 1, 2) / 127.5 - 1).pooler_output

    runtime, example = import_openvino(), torch.zeros(1, SIDE, SIDE, 3)
    import nncf  # after the telemetry is stubbed

    floats = runtime.convert_model(Pooled().eval(), example_input=example, input=example.shape)
    frames = [_decode(path)[:1].astype(np.float32) for path in paths[:: 1 + len(paths) // CALIBRATION_FRAMES]]
    with redirect_stdout(sys.stderr):
        integers = nncf.quantize(
            floats, nncf.Dataset(frames), model_type=nncf.ModelType.TRANSFORMER, subset_size=len(frames)
        )
    files = {}
    for name, converted in {"openvino": floats, "openvino int8": integers}.items():
        files[name] = str(folder / f"{name}.xml")
        runtime.save_model(converted, files[name])
        openvino(files[name])
    return files


def _decode(path: Path) -> np.ndarray:
    return read_frames(Video(path.name, path, digest(path)), FRAMES, sizing=Square(SIDE)).pixels


def openvino(model: str) -> Peer:
    """OpenVINO at its best: throughput mode, bf16 where native, and our decoder in a thread beside it."""
    runtime = import_openvino()
    settings = {"PERFORMANCE_HINT": "THROUGHPUT", "CACHE_DIR": str(Path(model).parent)}
    queue = runtime.AsyncInferQueue(runtime.Core().compile_model(model, "CPU", settings))

    def encode(paths: Sequence[Path]) -> np.ndarray:
        features: dict[int, np.ndarray] = {}
        queue.set_callback(
            lambda request, row: features.update({row: request.get_output_tensor().data[0].copy()})
        )
        with ThreadPoolExecutor(1) as decoder:
            for row, frame in enumerate(frame for clip in decoder.map(_decode, paths) for frame in clip):
                queue.start_async(frame[None].astype(np.float32), row)
        queue.wait_all()
        return np.stack([features[row] for row in sorted(features)]).reshape(len(paths), FRAMES, -1)

    return encode


if __name__ == "__main__":
    openvino(sys.argv[1])([Path(path) for path in sys.argv[2:]])
