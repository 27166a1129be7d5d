import numpy as np
import pytest

from tests.chat_server import chat_server, completion
from tests.pca.tiny import CLASSES
from vidlens.methods.pca.chat import Chat
from vidlens.methods.pca.knowledge import Knowledge, write_text_knowledge
from vidlens.params.compute import ComputeParams
from vidlens.params.pca import CaptionParams, TextParams

SCORES = np.array([[0.1, 0.5, 0.1], [0.5, 0.1, 0.9], [0.3, 0.49, 0.2]])


@pytest.fixture
def server():
    with chat_server(
        lambda request: completion("Merged." if "Summarise" in request.question else "Dark.")
    ) as up:
        yield up


def texts(videos, server, multi_label, **changes):
    remote = {"backend": "openai", "model": "any", "base_url": server.url}
    params = CaptionParams(
        threshold=0.5, template="We {label} {x}.", captioner=remote, language=remote, **changes
    )
    result = Chat.read(params, CLASSES, multi_label).describe(
        list(videos.values())[:3], SCORES, ComputeParams()
    )
    return list(result.values())


def test_only_videos_below_the_threshold_are_captioned(videos, server):
    assert texts(videos, server, False) == ["We sit down {x}.", "We wave {x}.", "Dark."]
    assert len(server.requests) == 1


def test_several_labels_are_joined(videos, server):
    assert texts(videos, server, True)[1] == "We jump {x}. We wave {x}."


def test_several_explanations_are_merged_by_the_language_model(videos, server, tmp_path):
    (tmp_path / "why.yaml").write_text("jump: Feet leave the ground.\nSitDown: Knees bend.\n")
    result = texts(videos, server, True, explanations=tmp_path / "why.yaml")
    assert result == ["Knees bend.", "Merged.", "Dark."]
    assert server.requests[0].question.endswith("Feet leave the ground.\nWe wave {x}.")


def test_text_knowledge_is_berts_tokens_with_a_mask(weights, tmp_path):
    from transformers import AutoModel, AutoTokenizer

    said = {"short": "jump", "long": "wave " * 50}
    write_text_knowledge(tmp_path, said, TextParams(model=weights["bert"], max_tokens=8), ComputeParams())
    knowledge = Knowledge.open(tmp_path)
    assert knowledge.read("mask", ["short", "long"]).sum(1).tolist() == [3, 8]
    tokens = AutoTokenizer.from_pretrained(weights["bert"])("jump", return_tensors="pt")
    expected = AutoModel.from_pretrained(weights["bert"])(**tokens).last_hidden_state.detach()
    np.testing.assert_allclose(knowledge.read("tokens", ["short"])[:, :3], expected, atol=5e-3)
