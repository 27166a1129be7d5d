import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from vidlens.video.augment import augment
from vidlens.video.sizing import Square
from vidlens.video.source import Augmentation


@given(st.sampled_from([("augmix",), ("crop", "flip", "grayscale", "jitter")]), st.integers(1, 2**32 - 1))
def test_a_frame_of_a_view_is_the_same_alone_down_to_its_layout(kinds, number):
    pixels = np.random.default_rng(0).integers(256, size=(3, 64, 64, 3), dtype=np.uint8)
    before = torch.get_rng_state()
    together, [alone] = (
        augment(some, Augmentation(kinds, number), "a", Square(32)) for some in (pixels, pixels[1:2])
    )
    assert np.array_equal(alone, together[1]) and alone.strides == together[1].strides
    assert torch.equal(torch.get_rng_state(), before)
