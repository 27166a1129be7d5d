"""Segment Anything's masks (Kirillov et al., 2023), blended into the frames."""

import functools
from collections.abc import Sequence

import numpy as np
import torch
from segment_anything import SamAutomaticMaskGenerator
from segment_anything.modeling.image_encoder import Attention, get_rel_pos
from torch import Tensor
from torch.nn import functional as F

from vidlens.compute.device import pick_device
from vidlens.models.enhancers.mixed import mix_precision
from vidlens.models.enhancers.sam_weights import load_sam, sam_revision
from vidlens.params.enhance import EnhanceParams

SIDE = 1024  # SAM scales every frame's longer side to this
POINTS_AT_ONCE = 16  # each takes 12 MB for its three masks at that size


def attend(self: Attention, x: Tensor) -> Tensor:
    """`Attention.forward` through torch's fused kernel, a head at a time. The original holds all heads'
    4096 x 4096 scores several times over. x: (windows, height, width, channels)."""
    windows, height, width, _ = x.shape
    rows, columns = get_rel_pos(height, height, self.rel_pos_h), get_rel_pos(width, width, self.rel_pos_w)
    heads = []
    for head in self.qkv(x).view(windows, 1, height * width, 3, self.num_heads, -1).unbind(4):
        query, key, value = head.unbind(3)
        grid = query.view(windows, height, width, -1)
        by_row = torch.einsum("bhwc,hkc->bhwk", grid, rows).contiguous()
        by_column = torch.einsum("bhwc,wkc->bhwk", grid, columns).contiguous()
        bias = (by_row[..., None] + by_column[..., None, :]).view(windows, 1, height * width, -1)
        heads.append(F.scaled_dot_product_attention(query, key, value, bias))
    return self.proj(torch.cat(heads, dim=-1).view(x.shape))


def blend(frame: np.ndarray, masks: Sequence[np.ndarray], opacity: float) -> np.ndarray:
    """Tint each mask, small ones over large ones. The colour varies smoothly with a mask's centre and
    size, so an object that stays in place keeps its colour from frame to frame."""
    tinted = frame.astype(np.float32)
    for mask in sorted(filter(np.any, masks), key=np.sum, reverse=True):
        place = [*(np.argwhere(mask).mean(axis=0) + 0.5) / mask.shape, np.sqrt(mask.mean())]
        tinted[mask] = 127.5 * (1 + np.cos(3 * np.pi * np.array(place)))
    return ((1 - opacity) * frame + opacity * tinted).round().astype(np.uint8)


class SamMasks:
    mixed_precision = True

    def __init__(self, params: EnhanceParams, device: str, precision: str) -> None:
        sam = load_sam(params.sam_model).to(pick_device(device))
        mix_precision(sam.image_encoder, sam.device, precision)
        for block in sam.image_encoder.blocks:
            block.attn.forward = functools.partial(attend, block.attn)
        self.generator = SamAutomaticMaskGenerator(
            sam, params.sam_points, POINTS_AT_ONCE, params.sam_quality, params.sam_quality
        )
        self.opacity = params.sam_opacity

    @staticmethod
    def identity(params: EnhanceParams) -> object:
        return [sam_revision(params.sam_model), params.sam_points, params.sam_quality, params.sam_opacity]

    def masks(self, frame: np.ndarray) -> list[np.ndarray]:
        """Each (height, width) bool. There may be none."""
        if max(frame.shape[:2]) > SIDE * min(frame.shape[:2]):  # SAM would see it less than a pixel thin
            return []
        return [mask["segmentation"] for mask in self.generator.generate(frame)]

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        distinct = {frame.tobytes(): frame for frame in pixels}  # a short video repeats its frames
        blended = {key: blend(frame, self.masks(frame), self.opacity) for key, frame in distinct.items()}
        return np.stack([blended[frame.tobytes()] for frame in pixels])
