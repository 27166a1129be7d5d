"""Zero-shot for one video, as transformers' docs show it: `plain_script.py MODEL VIDEO LABEL...`."""

import sys
from pathlib import Path

import av
import numpy as np

FRAMES = 8


def sample_frames(path: Path) -> list[np.ndarray]:
    with av.open(str(path)) as container:
        frames = list(container.decode(video=0))
    picked = [frames[int((part + 0.5) * len(frames) / FRAMES)] for part in range(FRAMES)]
    return [frame.to_ndarray(format="rgb24") for frame in picked]


if __name__ == "__main__":
    import torch
    from transformers import AutoModel, AutoProcessor

    model, video, *labels = sys.argv[1:]
    inputs = AutoProcessor.from_pretrained(model)(
        text=[f"a video of {label.lower()}." for label in labels],
        images=sample_frames(Path(video)),
        padding="max_length",
        max_length=64,
        return_tensors="pt",
    )
    with torch.no_grad():
        logits = AutoModel.from_pretrained(model)(**inputs).logits_per_image
    print(labels[logits.mean(0).argmax()])
