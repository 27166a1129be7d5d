"""CLIP and BIKE's head in their authors' layouts, as plain functions of a random state dict."""

import torch
from torch.nn.functional import conv2d, layer_norm, linear

WIDTH, HEADS, DIM = 32, 4, 16  # of tests.tiny.tiny_clip


def _norm_shapes(name, width):
    return {f"{name}.weight": (width,), f"{name}.bias": (width,)}


def _block_shapes(prefix, layers, width, inner):
    block = _norm_shapes("ln_1", width) | _norm_shapes("ln_2", width)
    for name, shape in {
        "attn.in_proj_": (3 * width, width),
        "attn.out_proj.": (width, width),
        "mlp.c_fc.": (inner, width),
        "mlp.c_proj.": (width, inner),
    }.items():
        block |= {f"{name}weight": shape, f"{name}bias": shape[:1]}
    return {
        f"{prefix}.resblocks.{index}.{key}": shape for index in range(layers) for key, shape in block.items()
    }


def head_shapes(width):
    positions = {"frame_position_embeddings.weight": (77, width)}
    return positions | _block_shapes("transformer", 6, width, 4 * width)


def clip_shapes(vocabulary):
    return {
        "visual.conv1.weight": (WIDTH, 3, 8, 8),
        "visual.class_embedding": (WIDTH,),
        "visual.positional_embedding": (17, WIDTH),
        "visual.proj": (WIDTH, DIM),
        "token_embedding.weight": (vocabulary, WIDTH),
        "positional_embedding": (77, WIDTH),
        "text_projection": (WIDTH, DIM),
        "logit_scale": (),
        **_norm_shapes("visual.ln_pre", WIDTH),
        **_norm_shapes("visual.ln_post", WIDTH),
        **_norm_shapes("ln_final", WIDTH),
        **_block_shapes("visual.transformer", 4, WIDTH, 64),
        **_block_shapes("transformer", 4, WIDTH, 64),
    }


def random_state(shapes):
    generator = torch.Generator().manual_seed(1)
    return {
        key: 0.2 * torch.randn(shape, generator=generator) + ("ln_" in key and key.endswith("weight"))
        for key, shape in shapes.items()
    }


def _norm(state, name, x, eps=1e-5):
    return layer_norm(x, x.shape[-1:], state[f"{name}.weight"], state[f"{name}.bias"], eps)


def _blocks(state, prefix, layers, x, mask=0, eps=1e-5):
    def dense(name, x):
        return linear(x, state[f"{name}weight"], state[f"{name}bias"])

    for block in (f"{prefix}.resblocks.{index}" for index in range(layers)):
        qkv = dense(f"{block}.attn.in_proj_", _norm(state, f"{block}.ln_1", x, eps))
        q, k, v = (part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in qkv.chunk(3, -1))
        mixed = (q @ k.mT / q.shape[-1] ** 0.5 + mask).softmax(-1) @ v
        x = x + dense(f"{block}.attn.out_proj.", mixed.transpose(1, 2).flatten(2))
        inner = dense(f"{block}.mlp.c_fc.", _norm(state, f"{block}.ln_2", x, eps))
        x = x + dense(f"{block}.mlp.c_proj.", inner * (1.702 * inner).sigmoid())
    return x


def encode_images(state, pixels, mean, std):
    images = ((pixels / 255 - torch.tensor(mean)) / torch.tensor(std)).permute(0, 3, 1, 2)
    patches = conv2d(images, state["visual.conv1.weight"], stride=8).flatten(2).mT
    x = torch.cat([state["visual.class_embedding"].expand(len(patches), 1, -1), patches], 1)
    x = _norm(state, "visual.ln_pre", x + state["visual.positional_embedding"])
    return (
        _norm(state, "visual.ln_post", _blocks(state, "visual.transformer", 4, x)[:, 0])
        @ state["visual.proj"]
    )


def encode_text(state, ids):
    """One text, padded with zeros to 77 tokens and read at its end token, which has the highest id."""
    ids = torch.tensor(ids + [0] * (77 - len(ids)))
    x = (state["token_embedding.weight"][ids] + state["positional_embedding"])[None]
    x = _blocks(state, "transformer", 4, x, torch.full((77, 77), -torch.inf).triu(1))
    return _norm(state, "ln_final", x[0, ids.argmax()]) @ state["text_projection"]


def relate(state, frames):
    placed = frames + state["frame_position_embeddings.weight"][: frames.shape[1]]
    return frames + _blocks(state, "transformer", 6, placed, eps=1e-12)
