import pytest
import torch
from torch.nn.functional import cosine_similarity
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

from tests.tiny import tiny_clip, tiny_siglip
from vidlens.compute.device import has_onednn, native_bf16
from vidlens.errors import VidlensError
from vidlens.models.encoders import ENCODERS, load_encoder
from vidlens.models.families.fused import fuse
from vidlens.models.families.siglip import ImageTower, TextTower

BUILDERS = {"clip": tiny_clip, "siglip": tiny_siglip}
TEXTS = ["a dog.", "walking with a dog in the park.", "x " * 500]


def load(name, folder, precision):
    return load_encoder(
        ENCODERS[name].target,
        str(folder),
        None,
        "cpu" if precision.startswith("int") else "auto",
        precision,
        "",
    )


def stock_features(folder, pixels):
    model = AutoModel.from_pretrained(folder).eval()
    images = AutoImageProcessor.from_pretrained(folder)(list(pixels.numpy()), return_tensors="pt")
    tokens = AutoTokenizer.from_pretrained(folder)(
        TEXTS, padding="max_length", truncation=True, return_tensors="pt"
    )
    with torch.inference_mode():
        return model.get_image_features(**images).pooler_output, model.get_text_features(
            tokens.input_ids
        ).pooler_output


@pytest.mark.parametrize("name", BUILDERS)
@pytest.mark.parametrize(
    ("precision", "least"), [("fp32", 0.99999), ("bf16", 0.999), ("int8", 0.995), ("int7", 0.995)]
)
def test_matches_stock_transformers(tmp_path, name, precision, least):
    if precision == "int8" and not native_bf16():
        pytest.skip("int8 needs AVX-512 bf16")
    if precision == "int7" and not has_onednn():
        pytest.skip("int7 needs AVX2")
    folder = BUILDERS[name](tmp_path)
    pixels = torch.randint(256, (5, 32, 32, 3), dtype=torch.uint8, generator=torch.Generator().manual_seed(0))
    frames, texts = stock_features(folder, pixels)
    threads = torch.get_num_threads()
    encoder = load(name, folder, precision)
    assert cosine_similarity(encoder.embed_frames(pixels), frames).min() > least
    assert cosine_similarity(encoder.embed_texts(TEXTS), texts).min() > least
    assert cosine_similarity(encoder.embed_frames(pixels[3:4]), encoder.embed_frames(pixels)[3:4]) > 0.9999
    assert torch.get_num_threads() == threads


def test_siglips_own_towers_match_stock_transformers(tmp_path):
    torch.manual_seed(0)
    folder, cpu = tiny_siglip(tmp_path), torch.device("cpu")
    stock, pixels, ids = (
        AutoModel.from_pretrained(folder),
        torch.randn(2, 3, 32, 32),
        torch.randint(70, (2, 64)),
    )
    with torch.inference_mode():
        images = fuse(ImageTower(str(folder)), cpu, "fp32")(pixels)
        torch.testing.assert_close(images, stock.get_image_features(pixels).pooler_output)
        texts = fuse(TextTower(str(folder)), cpu, "fp32")(ids)
        torch.testing.assert_close(texts, stock.get_text_features(ids).pooler_output)


def test_another_architectures_weights_are_refused(tmp_path):
    with pytest.raises(VidlensError, match="does not fit the model"):
        load("siglip", tiny_clip(tmp_path), "fp32")


def test_every_encoder_in_the_parameters_has_a_back_end():
    from vidlens.params.features import FeaturesParams

    assert set(ENCODERS) == set(FeaturesParams.model_json_schema()["properties"]["encoder"]["enum"])
