"""Diversified motion descriptions (TeST-V Eq. 4): M for each class, from a language model."""

import json
from collections.abc import Iterable, Sequence
from itertools import cycle, islice
from typing import TYPE_CHECKING, Any

from vidlens.datasets.names import words
from vidlens.errors import VidlensError
from vidlens.models.language import language_model
from vidlens.models.language.cached import cached_replies
from vidlens.models.language.text import UnusableReply, whole_sentences
from vidlens.params.compute import ComputeParams
from vidlens.params.prompts import PromptsParams
from vidlens.store.cache import seed_from

if TYPE_CHECKING:
    from vidlens.models.language.local import LocalModel
    from vidlens.models.language.server import Server

QUESTION = (
    'Write {count} different descriptions of a short video of "{name}", as prompts for a text-to-video '
    "model. Each is one sentence of at most 30 words that says who or what is in view and how it moves. "
    "Vary the context, the setting and the camera's viewpoint, and keep the subject unmistakable. "
    'Reply with JSON alone, in the form {{"descriptions": ["...", "..."]}}.'
)
SCHEMA = {
    "name": "descriptions",
    "strict": True,
    "schema": {
        "type": "object",
        "properties": {"descriptions": {"type": "array", "items": {"type": "string"}}},
        "required": ["descriptions"],
        "additionalProperties": False,
    },
}
RESPONSE_FORMAT = {"type": "json_schema", "json_schema": SCHEMA}

# A small model can neither write a JSON list nor vary it. So it sees examples, and finishes one sentence
# at a time from an opening that fixes the class and the kind of shot.
SENTENCE_QUESTION = (
    'Describe a short video of "{}" in one sentence: who or what is in it, the motion, and the place.'
)
EXAMPLES = (
    ("sweeping floor", "A close-up video", "a janitor pushes a broom across the tiles of a school corridor."),
    ("leaking tap", "An overhead video", "water drips from a rusty tap into a kitchen sink."),
    ("ice skating", "A wide shot", "two children glide on skates over a frozen pond at dusk."),
)
SHOTS = (
    "A video",
    "A close-up video",
    "A wide shot",
    "A side view",
    "A home video",
    "A front view",
    "An outdoor video",
    "A handheld video",
    "A television clip",
    "An overhead video",
    "An indoor video",
    "A low-angle shot",
)
SENTENCE_TOKENS = 48
SENTENCE_TEMPERATURE = 0.6
SPARE_SENTENCES = 3  # sampled beyond those needed, since some are repeats or do not end


def write_descriptions(
    classes: Sequence[str], params: PromptsParams, compute: ComputeParams
) -> dict[str, list[str]]:
    model: Any = language_model(params.source, params.language, compute)
    writer = _ask_for_list if params.source == "openai" else _finish_sentences
    wording = QUESTION if params.source == "openai" else [SENTENCE_QUESTION, EXAMPLES, SHOTS]
    asked = {"count": params.per_class, "wording": wording}

    def write(name: str) -> list[str]:
        try:
            return writer(model, name, params)[: params.per_class]
        except UnusableReply as error:
            advice = "Finished classes are kept, and prompts.file can describe this one."
            raise VidlensError(f'cannot describe "{name}": {error} {advice}') from None

    subjects = {name: words(name) for name in classes}
    return cached_replies("prompts", model, write, subjects, compute, lambda name: asked | {"class": name})


def _ask_for_list(server: "Server", name: str, params: PromptsParams) -> list[str]:
    distinct: dict[str, str] = {}  # grows over the tries

    def parse(reply: str) -> list[str]:
        _add_distinct(distinct, ((text, text) for text in _listed(reply)))
        if len(distinct) < params.per_class:
            raise UnusableReply(f"only {len(distinct)} of {params.per_class} distinct descriptions")
        return list(distinct.values())

    options: dict[str, Any] = {"response_format": RESPONSE_FORMAT} if params.json_schema else {}
    return server.request(QUESTION.format(count=params.per_class, name=name), parse, **options)


def _listed(reply: str) -> list[str]:
    """The first JSON list of texts in a reply, whatever object, code fence or prose is around it."""
    for start in (place for place, letter in enumerate(reply) if letter == "["):
        try:
            values, _ = json.JSONDecoder().raw_decode(reply, start)
        except (ValueError, RecursionError):
            continue
        if values and all(isinstance(value, str) for value in values):
            return values
    raise UnusableReply("no JSON list of descriptions; prompts.json_schema may help")


def _finish_sentences(model: "LocalModel", name: str, params: PromptsParams) -> list[str]:
    language = params.language
    messages = []
    for example, shot, sentence in EXAMPLES:
        messages.append({"role": "user", "content": SENTENCE_QUESTION.format(example)})
        messages.append({"role": "assistant", "content": f"{shot} of {example}: {sentence}"})
    messages.append({"role": "user", "content": SENTENCE_QUESTION.format(name)})
    shots = cycle(SHOTS)
    distinct: dict[str, str] = {}
    for attempt in range(language.retries + 1):
        count = params.per_class - len(distinct) + SPARE_SENTENCES
        openings = [f"{shot} of {name}:" for shot in islice(shots, count)]
        endings = model.sample(
            messages,
            openings,
            seed=seed_from([name, language.seed, attempt]),
            temperature=SENTENCE_TEMPERATURE if language.temperature is None else language.temperature,
            max_tokens=language.max_tokens or SENTENCE_TOKENS,
        )
        sentences = (whole_sentences(ending.partition("\n")[0]) for ending in endings)
        _add_distinct(
            distinct, ((text, f"{opening} {text}") for opening, text in zip(openings, sentences, strict=True))
        )
        if len(distinct) >= params.per_class:
            return list(distinct.values())
    raise UnusableReply(
        f"{model.source} wrote only {len(distinct)} of {params.per_class} distinct descriptions."
    )


def _add_distinct(distinct: dict[str, str], candidates: Iterable[tuple[str, str]]) -> None:
    """Add each (gist, description) whose gist is new, but for case, spacing and punctuation."""
    for gist, description in candidates:
        if letters := "".join(filter(str.isalnum, gist.casefold())):
            distinct.setdefault(letters, " ".join(description.split()))
