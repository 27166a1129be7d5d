"""Models in folders: their tokenizers, and how many stay loaded."""

import io
import string

import numpy as np
import pytest
import torch
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from torch.nn.functional import cosine_similarity, normalize
from transformers import SiglipModel

from tests.pca.tiny import tiny_bert
from tests.tiny import tiny_clip, tiny_siglip
from vidlens.errors import VidlensError
from vidlens.features.source import FeatureSource
from vidlens.models.backbones.clip import embed_classes
from vidlens.models.text_encoder import EncodeText
from vidlens.params import Params
from vidlens.params.features import FeaturesParams

TEXT = "A video of a dog."
TINY_TOKENS = 78


def without_tokenizer(folder):
    for file in [*folder.glob("tokenizer*"), *folder.glob("vocab*"), *folder.glob("merges*")]:
        file.unlink()
    return folder


def four_files(folder, tokens=TINY_TOKENS, end="<eos>"):
    """Laid out as the default model is downloaded, with special tokens like those of its tokenizer."""
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list(string.ascii_lowercase), 4)) for _ in range(300)]
    special = {"pad_id": 0, "eos_id": 1, "bos_id": 2, "unk_id": 3, "eos_piece": end}
    SentencePieceTrainer.train(
        sentence_iterator=iter([*words, *[TEXT.lower()] * 9]),
        model_writer=(written := io.BytesIO()),
        model_type="bpe",
        vocab_size=tokens,
        add_dummy_prefix=False,
        minloglevel=2,
        **special,
    )
    (without_tokenizer(tiny_siglip(folder)) / "tokenizer.model").write_bytes(written.getvalue())
    assert len(list(folder.iterdir())) == 4
    return folder


def source_of(folder, encoder="siglip2"):
    return FeatureSource(
        FeaturesParams(encoder=encoder, model=str(folder), precision="fp32"), Params().compute
    )


@torch.inference_mode()
def test_four_files_are_tokenised_as_siglip_2_was_trained(tmp_path):
    folder = four_files(tmp_path)
    ids = [*SentencePieceProcessor(str(folder / "tokenizer.model")).encode(TEXT.lower()), 1]
    padded = torch.tensor([ids + [0] * (64 - len(ids))])
    expected = normalize(SiglipModel.from_pretrained(folder).get_text_features(padded).pooler_output)
    assert cosine_similarity(source_of(folder).class_texts({"dog": [TEXT]}), expected) > 0.99999
    np.testing.assert_allclose(embed_classes(str(folder), [[TEXT]]), expected, atol=1e-5)


@pytest.mark.parametrize("other", [{"tokens": 60}, {"end": "</s>"}])
def test_another_models_tokenizer_is_refused(tmp_path, other):
    with pytest.raises(VidlensError, match="is not this SigLIP 2's tokenizer"):
        source_of(four_files(tmp_path, **other)).class_texts({"dog": [TEXT]})


def test_a_folder_without_its_tokenizer_is_refused(tmp_path):
    clip, bert = without_tokenizer(tiny_clip(tmp_path / "a")), without_tokenizer(tiny_bert(tmp_path / "b"))
    with pytest.raises(VidlensError, match="tokenizer files"):
        source_of(clip, "clip").class_texts({"dog": [TEXT]})
    with pytest.raises(VidlensError, match="tokenizer files"):
        EncodeText(str(bert), 16, "", "cpu").compute([TEXT])


def test_three_encoders_stay_loaded(tmp_path):
    encoders = [source_of(tiny_siglip(tmp_path / name)).encoder for name in "abc"]
    loaded = [encoder.load() for encoder in encoders]
    assert all(encoder.load() is first for encoder, first in zip(encoders, loaded, strict=True))
