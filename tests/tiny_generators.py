"""Real text-to-video pipelines at a tiny size, with random weights, saved as their authors save them."""

import string

import diffusers
import torch
import transformers

from vidlens.models.text_to_video.lavie_unet import build_unet

WIDTH = 16
# Temporal attention needs heads of 32 channels or more.
LAVIE_UNET = {
    "block_out_channels": (32, 80),
    "attention_head_dim": (1, 2),
    "down_block_types": ("DownBlock2D", "CrossAttnDownBlock2D"),
    "up_block_types": ("CrossAttnUpBlock2D", "UpBlock2D"),
    "layers_per_block": 1,
    "cross_attention_dim": WIDTH,
    "norm_num_groups": 4,
}


def tiny_generator(name, folder):
    """Save the generator in `folder`, and return the `generate` section that uses it."""
    torch.manual_seed(0)
    pipeline, frames = BUILDERS[name]()
    pipeline.save_pretrained(folder)
    section = {
        "generator": name,
        "model": str(folder),
        "frames": frames,
        "height": 32,
        "width": 64,
        "steps": 2,
    }
    if name == "lavie":
        torch.save({"ema": build_unet(LAVIE_UNET, frames).state_dict()}, folder / "lavie_base.pt")
        section["checkpoint"] = str(folder / "lavie_base.pt")
    return section


def _stable_diffusion_parts():
    pieces = [letter + end for end in ("", "</w>") for letter in string.ascii_lowercase + string.digits]
    vocabulary = {piece: index for index, piece in enumerate(["<|startoftext|>", "<|endoftext|>", *pieces])}
    text = transformers.CLIPTextConfig(
        vocab_size=len(vocabulary),
        hidden_size=WIDTH,
        intermediate_size=WIDTH,
        num_hidden_layers=1,
        num_attention_heads=2,
        bos_token_id=0,
        eos_token_id=1,
    )
    return {
        "tokenizer": transformers.CLIPTokenizer(vocab=vocabulary, merges=[], model_max_length=77),
        "text_encoder": transformers.CLIPTextModel(text),
        "vae": diffusers.AutoencoderKL(
            down_block_types=["DownEncoderBlock2D"] * 4,
            up_block_types=["UpDecoderBlock2D"] * 4,
            block_out_channels=[8] * 4,
            norm_num_groups=4,
        ),
        "scheduler": diffusers.DDIMScheduler(steps_offset=1, clip_sample=False),
    }


def _t5_parts():
    pieces = ["<pad>", "</s>", "<unk>", "▁", *string.ascii_letters, *string.digits]
    config = transformers.T5Config(
        vocab_size=len(pieces), d_model=WIDTH, d_kv=8, d_ff=WIDTH, num_layers=1, num_heads=2
    )
    return {
        "tokenizer": transformers.T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0),
        "text_encoder": transformers.T5EncoderModel(config),
    }


def _lavie():
    return diffusers.StableDiffusionPipeline(
        unet=diffusers.UNet2DConditionModel(**LAVIE_UNET),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
        **_stable_diffusion_parts(),
    ), 4


def _modelscope():
    unet = diffusers.UNet3DConditionModel(
        block_out_channels=(8, 16),
        down_block_types=("DownBlock3D", "CrossAttnDownBlock3D"),
        up_block_types=("CrossAttnUpBlock3D", "UpBlock3D"),
        layers_per_block=1,
        cross_attention_dim=WIDTH,
        attention_head_dim=4,
        norm_num_groups=4,
    )
    return diffusers.TextToVideoSDPipeline(unet=unet, **_stable_diffusion_parts()), 4


def _wan():
    return diffusers.WanPipeline(
        transformer=diffusers.WanTransformer3DModel(
            num_attention_heads=2,
            attention_head_dim=12,
            text_dim=WIDTH,
            ffn_dim=16,
            num_layers=1,
            rope_max_seq_len=32,
        ),
        vae=diffusers.AutoencoderKLWan(base_dim=4, dim_mult=[1, 1, 1, 1], num_res_blocks=1),
        scheduler=diffusers.UniPCMultistepScheduler(
            prediction_type="flow_prediction", use_flow_sigmas=True, flow_shift=3.0
        ),
        **_t5_parts(),
    ), 5


def _ltx_video():
    return diffusers.LTXPipeline(
        transformer=diffusers.LTXVideoTransformer3DModel(
            in_channels=8,
            out_channels=8,
            num_attention_heads=2,
            attention_head_dim=8,
            cross_attention_dim=16,
            num_layers=1,
            caption_channels=WIDTH,
        ),
        vae=diffusers.AutoencoderKLLTXVideo(
            latent_channels=8,
            block_out_channels=(8,) * 4,
            decoder_block_out_channels=(8,) * 4,
            layers_per_block=(1,) * 5,
            decoder_layers_per_block=(1,) * 5,
        ),
        scheduler=diffusers.FlowMatchEulerDiscreteScheduler(),
        **_t5_parts(),
    ), 9


def _cogvideox():
    return diffusers.CogVideoXPipeline(
        transformer=diffusers.CogVideoXTransformer3DModel(
            num_attention_heads=2,
            attention_head_dim=8,
            in_channels=4,
            out_channels=4,
            time_embed_dim=4,
            text_embed_dim=WIDTH,
            num_layers=1,
            sample_width=8,
            sample_height=4,
            sample_frames=9,
        ),
        vae=diffusers.AutoencoderKLCogVideoX(
            block_out_channels=(8,) * 4, latent_channels=4, layers_per_block=1, norm_num_groups=2
        ),
        scheduler=diffusers.CogVideoXDDIMScheduler(),
        **_t5_parts(),
    ), 9


BUILDERS = {
    "cogvideox": _cogvideox,
    "lavie": _lavie,
    "ltx-video": _ltx_video,
    "modelscope": _modelscope,
    "wan": _wan,
}
