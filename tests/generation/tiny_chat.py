"""Real chat and video-chat models at a tiny size, with random weights."""

import tokenizers
import torch
import transformers

WORDS = ["a", "dog", "Sits.", "Runs.", "Jumps.", "Fast.", "Outside.", "There.", "Again."]
SIZE = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
# VIDEO stands for the model's own placeholder.
TEMPLATE = (
    "{% for message in messages %}{% if message.content is string %}{{ message.content }}{% else %}"
    "{% for part in message.content %}{{ part.text if part.type == 'text' else 'VIDEO' }} {% endfor %}"
    "{% endif %} {% endfor %}"
)


def _tokenizer(special=(), **options):
    vocabulary = {word: index for index, word in enumerate(["<unk>", "<end>", *WORDS, *special])}
    core = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unk>"))
    core.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    core.add_special_tokens(list(special))
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, unk_token="<unk>", eos_token="<end>", **options
    )


def _text(tokenizer):
    # No end token, so that every reply runs to the limit; wide weights, so that replies follow the input.
    ids = {"bos_token_id": None, "eos_token_id": None, "pad_token_id": 0}
    return SIZE | ids | {"vocab_size": len(tokenizer), "num_key_value_heads": 2, "initializer_range": 0.5}


def _save(folder, model_class, config, processor):
    torch.manual_seed(0)
    model_class(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)


def tiny_llama(folder, chat_template=TEMPLATE):
    tokenizer = _tokenizer(chat_template=chat_template)
    return _save(
        folder, transformers.LlamaForCausalLM, transformers.LlamaConfig(**_text(tokenizer)), tokenizer
    )


def tiny_smolvlm(folder):
    tokenizer = _tokenizer(
        ["<image>", "<fake_token_around_image>", "<global-img>", "<video>"], pad_token="<unk>"
    )
    sizes = {"size": {"longest_edge": 32}, "max_image_size": {"longest_edge": 32}}
    processor = transformers.SmolVLMProcessor(
        image_processor=transformers.SmolVLMImageProcessor(**sizes),
        tokenizer=tokenizer,
        video_processor=transformers.SmolVLMVideoProcessor(**sizes),
        image_seq_len=4,
        chat_template=TEMPLATE.replace("VIDEO", "<video>"),
    )
    config = transformers.SmolVLMConfig(
        text_config=_text(tokenizer) | {"model_type": "llama"},
        vision_config=SIZE | {"image_size": 32, "patch_size": 8},
        image_token_id=tokenizer.convert_tokens_to_ids("<image>"),
        pad_token_id=0,
    )
    return _save(folder, transformers.SmolVLMForConditionalGeneration, config, processor)


def tiny_videochat(folder):
    """VideoChat-R1's captioning model is a Qwen2-VL."""
    marks = {
        "image": "<|image_pad|>",
        "video": "<|video_pad|>",
        "vision_start": "<|vision_start|>",
        "vision_end": "<|vision_end|>",
    }
    tokenizer = _tokenizer(marks.values(), pad_token="<unk>")
    processor = transformers.Qwen2VLProcessor(
        image_processor=transformers.Qwen2VLImageProcessor(),
        tokenizer=tokenizer,
        video_processor=transformers.Qwen2VLVideoProcessor(
            size={"shortest_edge": 28 * 28, "longest_edge": 56 * 56}
        ),
        chat_template=TEMPLATE.replace("VIDEO", "<|vision_start|><|video_pad|><|vision_end|>"),
    )
    rope = {"rope_type": "default", "rope_theta": 10000.0, "mrope_section": [2, 1, 1]}
    config = transformers.Qwen2VLConfig(
        text_config=_text(tokenizer) | {"rope_parameters": rope},
        vision_config={"depth": 1, "embed_dim": 16, "hidden_size": 16, "num_heads": 2},
        **{f"{name}_token_id": tokenizer.convert_tokens_to_ids(mark) for name, mark in marks.items()},
    )
    return _save(folder, transformers.Qwen2VLForConditionalGeneration, config, processor)
