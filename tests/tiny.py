"""Real encoder classes at a tiny size, with random weights, saved as a hub model would be."""

import json
import string

import torch

TOWER = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 4, "num_attention_heads": 4}
VISION = TOWER | {"image_size": 32, "patch_size": 8}


def letter_tokenizer(length=77):
    """A CLIP tokenizer whose tokens are single characters."""
    from transformers import CLIPTokenizer

    letters = string.ascii_lowercase + string.digits + ".,"
    tokens = [*letters, *(f"{letter}</w>" for letter in letters), "<|startoftext|>", "<|endoftext|>"]
    return CLIPTokenizer(
        vocab={token: index for index, token in enumerate(tokens)}, merges=[], model_max_length=length
    )


def _text(tokenizer):
    names = ("bos_token_id", "eos_token_id", "pad_token_id")
    sizes = {"vocab_size": len(tokenizer), "max_position_embeddings": tokenizer.model_max_length}
    return TOWER | sizes | {name: getattr(tokenizer, name) for name in names}


def _save(folder, model_class, config, tokenizer, processor):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = model_class(config)
        for name, parameter in model.named_parameters():
            if name.endswith("bias"):  # they start at zero, which would hide a lost one
                torch.nn.init.normal_(parameter, std=0.02)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))
    return folder


def tiny_siglip(folder):
    from transformers import SiglipConfig, SiglipModel

    tokenizer = letter_tokenizer(64)
    processor = {
        "image_processor_type": "SiglipImageProcessor",
        "size": {"height": 32, "width": 32},
        "image_mean": [0.5] * 3,
        "image_std": [0.5] * 3,
    }
    config = SiglipConfig(text_config=_text(tokenizer), vision_config=VISION)
    return _save(folder, SiglipModel, config, tokenizer, processor)


def tiny_vjepa2(folder):
    from transformers import VJEPA2Config, VJEPA2Model

    predictor = {"pred_hidden_size": 12, "pred_num_attention_heads": 1, "pred_num_hidden_layers": 1}
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "num_hidden_layers": 6, "mlp_ratio": 2}
    with torch.random.fork_rng():
        torch.manual_seed(0)
        config = VJEPA2Config(crop_size=64, patch_size=32, initializer_range=0.1, **sizes, **predictor)
        VJEPA2Model(config).save_pretrained(folder)
    return folder


def tiny_clip(folder):
    from transformers import CLIPConfig, CLIPModel

    tokenizer = letter_tokenizer()
    processor = {
        "image_processor_type": "CLIPImageProcessor",
        "size": {"shortest_edge": 32},
        "crop_size": {"height": 32, "width": 32},
        "image_mean": [0.48145466, 0.4578275, 0.40821073],
        "image_std": [0.26862954, 0.26130258, 0.27577711],
    }
    config = CLIPConfig(text_config=_text(tokenizer), vision_config=VISION, projection_dim=16)
    return _save(folder, CLIPModel, config, tokenizer, processor)
