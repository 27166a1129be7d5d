"""A transformers chat model that runs here."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import torch

from vidlens.compute.device import DTYPES, pick_device, pick_precision
from vidlens.errors import VidlensError
from vidlens.models.language.cached import SAMPLING
from vidlens.models.language.text import final_answer, whole_sentences
from vidlens.models.weights import pretrained, pretrained_model, revision
from vidlens.params.compute import ComputeParams
from vidlens.params.language import ChatParams

Messages = list[dict[str, str]]


@dataclass(frozen=True)
class LocalModel:
    source: str
    revision: str
    precision: str
    device: str
    params: ChatParams

    concurrency: ClassVar[None] = None
    default_source: ClassVar[str] = "HuggingFaceTB/SmolLM2-135M-Instruct"
    default_tokens: ClassVar[int] = 96
    auto_classes: ClassVar[tuple[str, str]] = ("AutoTokenizer", "AutoModelForCausalLM")

    @classmethod
    def find(cls, params: ChatParams, compute: ComputeParams) -> Self:
        source = params.model or cls.default_source
        # These models were trained in bf16, and some overflow fp16.
        precision = "fp32" if pick_precision("auto", compute) == "fp32" else "bf16"
        return cls(source, revision(source), precision, compute.device, params)

    @property
    def identity(self) -> object:
        return [self.revision, self.precision, self.params.model_dump(include=SAMPLING)]

    def load(self) -> tuple[Any, Any]:
        """The tokenizer or processor, and the network."""
        return _load(self.auto_classes, self.source, self.revision, self.precision, self.device)

    def answer(self, question: str) -> str:
        return self.likeliest_reply(self._tokenise([{"role": "user", "content": question}], [""]))

    def likeliest_reply(self, inputs: Any) -> str:
        """For one tokenised chat. A last sentence that the token limit cut is dropped, unless alone."""
        limit = self.params.max_tokens or self.default_tokens
        (text,), length = self._generate(inputs, do_sample=False, max_new_tokens=limit)
        if length < limit:
            return text
        if not text:  # a model that reasons first
            raise VidlensError(f"{self.source} reached no answer in {limit} tokens. Raise max_tokens.")
        return whole_sentences(text) or text

    def sample(
        self, messages: Messages, openings: Sequence[str], seed: int, temperature: float, max_tokens: int
    ) -> list[str]:
        """What follows each of `openings`, taken as the start of the model's reply."""
        inputs = self._tokenise(messages, openings)
        randomness = {"temperature": temperature, "top_p": 0.9} if temperature else {}
        torch.manual_seed(seed)  # generate() takes no generator
        return self._generate(inputs, do_sample=bool(temperature), max_new_tokens=max_tokens, **randomness)[0]

    def _tokenise(self, messages: Messages, openings: Sequence[str]) -> Any:
        tokenizer, _ = self.load()
        chat = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, tokenize=False, enable_thinking=False
        )
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token  # Llama has none
        texts = [chat + opening for opening in openings]
        return tokenizer(
            texts, add_special_tokens=False, padding=True, padding_side="left", return_tensors="pt"
        )

    def _generate(self, inputs: Any, **options: Any) -> tuple[list[str], int]:
        """The text that the network adds to each row, and the most tokens that it added."""
        decoder, network = self.load()
        with torch.inference_mode():
            tokens = network.generate(**inputs.to(network.device), **options)
        new = tokens[:, inputs["input_ids"].shape[1] :]
        texts = decoder.batch_decode(new, skip_special_tokens=True)
        return list(map(final_answer, texts)), new.shape[1]


@functools.lru_cache(maxsize=1)
def _load(
    auto_classes: tuple[str, str], source: str, _revision: str, precision: str, device: str
) -> tuple[Any, Any]:
    import transformers

    processor_class, network_class = (getattr(transformers, name) for name in auto_classes)
    network = pretrained_model(network_class, source, dtype=DTYPES[precision]).to(pick_device(device))
    processor = pretrained(processor_class, source)
    if not getattr(processor, "chat_template", None):
        raise VidlensError(f'"{source}" has no chat template. Use an instruction-tuned model.')
    return processor, network
