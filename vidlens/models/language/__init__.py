"""Language models, on this machine or behind an OpenAI-compatible server."""

from collections.abc import Sequence

from vidlens.models.language.cached import ChatModel, cached_replies
from vidlens.params.compute import ComputeParams
from vidlens.params.language import ChatParams, LanguageParams


def language_model(backend: str, params: ChatParams, compute: ComputeParams) -> ChatModel:
    """A handle on the model. It loads nothing until it is asked."""
    if backend == "openai":
        from vidlens.models.language.server import Server

        return Server(params)
    from vidlens.models.language.local import LocalModel

    return LocalModel.find(params, compute)


def ask(questions: Sequence[str], params: LanguageParams, compute: ComputeParams) -> list[str]:
    """One free-text reply to each question. A question is put to a model only once."""
    if not questions:
        return []
    model = language_model(params.backend, params, compute)
    texts = {text: text for text in questions}
    replies = cached_replies("replies", model, model.answer, texts, compute, lambda text: {"question": text})
    return [replies[question] for question in questions]
