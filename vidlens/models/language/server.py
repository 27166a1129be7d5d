"""OpenAI, and any server that speaks its chat completions protocol."""

import functools
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import openai

from vidlens.errors import UsageError, VidlensError
from vidlens.models.language.cached import SAMPLING
from vidlens.models.language.text import Refusal, UnusableReply, final_answer
from vidlens.params.language import ChatParams

OPENAI_URL = "https://api.openai.com/v1"
OPENAI_MODEL = "gpt-5.5"  # the papers' own models have been shut down
FILTERED = ("content_filter", "content_policy_violation")  # how a reason or an error's code starts
SHORTEST_SECRET = 8  # a shorter key is a placeholder, and blanking "x" would wreck every reply

Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class Server:
    params: ChatParams

    def __post_init__(self) -> None:
        if not self.params.model and self.url != OPENAI_URL:
            raise UsageError("a server needs a model's name: set `model`, beside `base_url`, in params.yaml.")

    @property
    def url(self) -> str:
        return (self.params.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL).rstrip("/")

    @property
    def model(self) -> str:
        return self.params.model or OPENAI_MODEL

    @property
    def identity(self) -> object:
        return [self.url, {"model": self.model} | self.params.model_dump(include=SAMPLING)]

    @property
    def concurrency(self) -> int:
        return self.params.concurrency

    def answer(self, question: str) -> str:
        return self.request(question, str)

    def request(
        self,
        question: str,
        parse: Callable[[str], Parsed],
        images: tuple[str, ...] = (),
        **options: Any,
    ) -> Parsed:
        """Ask, with `images` as data URLs, until `parse` takes a reply without raising UnusableReply."""
        pictures = [{"type": "image_url", "image_url": {"url": url}} for url in images]
        hint = ""
        for _ in range(self.params.retries + 1):
            content = [*pictures, {"type": "text", "text": question + hint}] if images else question + hint
            try:
                return parse(self._text_of(self._post(content, options)))
            except UnusableReply as error:
                fault = error
                # With a fixed seed or no temperature, the same question would get the same reply.
                hint = "\n\nAn earlier reply was unusable. Keep exactly to these instructions."
        raise type(fault)(f"{self.model} gave no usable reply (the last: {fault}).")

    def _post(self, content: Any, options: dict[str, Any]) -> str:
        """The body of a successful response. The client itself retries time-outs, 429 and 5xx."""
        params = self.params
        chosen = {
            "temperature": params.temperature,
            "seed": params.seed,
            params.max_tokens_field: params.max_tokens,
        }
        filtered = False
        try:
            return self._client.chat.completions.with_raw_response.create(
                model=self.model,
                messages=[{"role": "user", "content": content}],
                **{name: value for name, value in chosen.items() if value is not None} | options,
            ).text
        except openai.APITimeoutError:
            fault = f"no reply within timeout_seconds ({params.timeout_seconds:g})"
        except openai.APIConnectionError as error:
            fault = f"cannot connect ({self._excerpt(error.__cause__ or error)})"
        except openai.APIStatusError as error:
            filtered = error.status_code == 400 and str(error.code).startswith(FILTERED)
            advice = {
                401: f" Check ${params.key_variable}.",
                404: " Check model and base_url.",
                429: " Lower concurrency, or try later.",
            }.get(error.status_code, "")
            if "insufficient_quota" in (error.code, error.type):
                advice = " The account has no credit left: check its billing."
            fault = f"status {error.status_code} ({self._excerpt(error.body)}).{advice}".rstrip(".")
        # Raised out here, so that it carries no exception that holds the request and its key.
        if filtered:
            raise Refusal("stopped by the content filter")
        raise VidlensError(f"{self._excerpt(self.url)}: {fault}. Finished replies are kept.")

    def _text_of(self, body: str) -> str:
        try:
            choice = json.loads(body)["choices"][0]
            finish, message = choice.get("finish_reason"), choice.get("message") or {}
            refusal, text = message.get("refusal"), final_answer(message.get("content") or "")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise UnusableReply(f"not a chat completion: {self._excerpt(body)}") from None
        if refusal:
            raise Refusal(f"refused: {self._excerpt(refusal)}")
        if str(finish).startswith(FILTERED):
            raise Refusal("stopped by the content filter")
        if finish == "length":
            raise UnusableReply("cut off at the token limit; raise max_tokens")
        if not text:
            raise UnusableReply("empty")
        return self._without_key(text)

    @property
    def _key(self) -> str:
        return os.environ.get(self.params.key_variable, "").strip()

    @property
    def _client(self) -> Any:
        name = self.params.key_variable
        if not self._key and self.url == OPENAI_URL:
            raise UsageError(f"${name} is not set. Export your key there, or set base_url to another server.")
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError(f"${name} holds a character that no key has. Copy the key again.")
        # The client insists on a key, which local servers do not have.
        return _connect(self.url, self._key or "none", self.params.timeout_seconds, self.params.retries)

    def _without_key(self, text: str) -> str:
        """Some servers quote the request's headers back."""
        return text.replace(self._key, "[key]") if len(self._key) >= SHORTEST_SECRET else text

    def _excerpt(self, value: object) -> str:
        if isinstance(value, dict) and "message" in value:
            value = value["message"]
        # JSON may write the slash of a base64 key as "\/".
        return " ".join(self._without_key(str(value).replace("\\/", "/")).split())[:200]


@functools.cache
def _connect(url: str, key: str, timeout_seconds: float, retries: int) -> openai.OpenAI:
    return openai.OpenAI(base_url=url, api_key=key, timeout=timeout_seconds, max_retries=retries)
