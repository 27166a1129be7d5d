"""The OpenAI client, against a server on loopback."""

import inspect
import json
import logging
import threading
import traceback

import pytest
from openai.types.shared import chat_model

from tests.chat_server import chat_server, completion, describe
from vidlens.errors import UsageError, VidlensError
from vidlens.models.language import ask
from vidlens.models.language.server import Server
from vidlens.models.language.text import Refusal
from vidlens.params.compute import ComputeParams
from vidlens.params.language import ChatParams, LanguageParams
from vidlens.params.prompts import PromptsParams
from vidlens.prompts.descriptions import describe_classes

KEY = "sk-made-up/for-this-test"
TWO = json.dumps({"descriptions": ["one", "two"]})
FAULTS = {
    "refused: I cannot": completion(None, refusal="I cannot"),
    "token limit": completion(TWO[:-5], "length"),
    "content filter": completion(TWO, "content_filter"),
    "empty": completion(""),
    r"last: empty\)": completion(None),
    "no JSON list": completion('{"descriptions": [1, 2]}'),
    "json_schema may help": completion("Sure! Archery is a sport."),
    "only 1 of 2 distinct": completion('["In place 0.", "in  place 0", " "]'),
    r'not a chat completion: {"choices": \[\]': (200, {"choices": []}),
    "not a chat completion: .*overloaded": (200, {"error": {"message": "overloaded"}}),
    "not a chat completion: <html>": (200, "<html>Log in</html>"),
    r"status 429 \(slow down\). Lower concurrency": (429, {"error": {"message": "slow down"}}),
    "status 500": (500, "oops"),
}


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")


def described(server, classes=("Archery",), per_class=2, file=None, json_schema=False, **language):
    language = {"model": "stub", "base_url": server.url, "retries": 2} | language
    params = PromptsParams(
        source="openai", per_class=per_class, file=file, json_schema=json_schema, language=language
    )
    return describe_classes(classes, params, ComputeParams(workers=1))


def test_classes_are_asked_at_once_and_only_once():
    together = threading.Barrier(3, timeout=20)

    def reply(request):
        if len(server.requests) <= 3:
            together.wait()
        return describe(request)

    with chat_server(reply) as server:
        first = described(server, ["BabyCrawling", "b", "c"])
        assert first["BabyCrawling"] == ["baby crawling in place 0", "baby crawling in place 1"]
        more = described(server, ["d", "BabyCrawling", "b", "c"], concurrency=1, timeout_seconds=9)
        assert more == first | {"d": ["d in place 0", "d in place 1"]}
        assert len(server.requests) == 4
        assert described(server, ["b"], per_class=1) == {"b": ["b in place 0"]}
        described(server, ["b"], model="another")
        assert len(server.requests) == 6


def test_only_chosen_options_are_sent():
    with chat_server() as server:
        described(server)
        described(
            server,
            json_schema=True,
            seed=0,
            temperature=0,
            max_tokens=99,
            max_tokens_field="max_completion_tokens",
        )
    plain, full = (request.body for request in server.requests)
    assert set(plain) == {"model", "messages"}
    assert (full["seed"], full["temperature"], full["max_completion_tokens"]) == (0, 0, 99)
    assert full["response_format"]["json_schema"]["schema"]["required"] == ["descriptions"]
    assert server.requests[0].authorization == f"Bearer {KEY}"


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{TWO}\n```",
        f"Here are [2] of them:\n{TWO}\nEnjoy!",
        f'<think>maybe ["x", "y"]</think><answer>{TWO}</answer>',
        '["one", "One.", "two", "three"]',
        '{"prompts": ["one", "two"]}',
    ],
)
def test_untidy_replies_are_read(text):
    with chat_server(lambda _: completion(text)) as server:
        assert described(server) == {"Archery": ["one", "two"]}
    assert len(server.requests) == 1


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried(fault):
    with chat_server(lambda _: FAULTS[fault] if len(server.requests) < 3 else completion(TWO)) as server:
        result = described(server)["Archery"]
    assert result == (["In place 0.", "one"] if "distinct" in fault else ["one", "two"])


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_is_named_and_finished_classes_are_kept(fault):
    with chat_server(
        lambda request: FAULTS[fault] if '"bad"' in request.question else describe(request)
    ) as server:
        with pytest.raises(VidlensError, match=fault):
            described(server, ["good", "bad"])
        assert len(server.requests) == 1 + 3
        server.reply = describe
        assert list(described(server, ["good", "bad"])) == ["good", "bad"]
        assert len(server.requests) == 1 + 3 + 1


def test_time_out():
    done = threading.Event()
    with chat_server(lambda request: done.wait(20) and describe(request)) as server:
        with pytest.raises(VidlensError, match=r"no reply within timeout_seconds \(0.2\)"):
            described(server, timeout_seconds=0.2, retries=1)
        done.set()
        assert len(server.requests) == 2


def test_server_that_has_stopped():
    with chat_server() as server:
        pass
    with pytest.raises(VidlensError, match="cannot connect"):
        described(server, retries=0)


def test_a_wrong_key_is_not_retried():
    with (
        chat_server(lambda _: (401, {"error": {"message": "bad key"}})) as server,
        pytest.raises(VidlensError, match=r"Check \$OPENAI_API_KEY"),
    ):
        described(server)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "echo",
    [
        lambda key: (401, {"error": {"message": f"wrong key {key}"}}),
        lambda key: (500, "x" * 180 + key),
        lambda key: (200, json.dumps({"headers": key}).replace("/", "\\/")),
        lambda key: completion(None, refusal=key),
        lambda key: completion(json.dumps([key, "two"])),
    ],
)
def test_an_echoed_key_goes_nowhere(echo, cache, capfd, caplog):
    caplog.set_level(logging.DEBUG)
    with chat_server(lambda request: echo(request.authorization)) as server:
        try:
            outcome = str(described(server))
        except VidlensError as error:
            outcome = "".join(traceback.format_exception(error))
    assert "[key]" in outcome
    files = "".join(str(file.read_bytes()) for file in cache.rglob("*") if file.is_file())
    assert KEY[:8] not in outcome + files + caplog.text + "".join(capfd.readouterr())


def test_keys(monkeypatch):
    with chat_server() as server:
        monkeypatch.setenv("OTHER_API_KEY", "other")
        described(server, ["a"], key_variable="OTHER_API_KEY")
        monkeypatch.setenv("OPENAI_API_KEY", "")
        described(server, ["b"])
        assert [request.authorization for request in server.requests] == ["Bearer other", "Bearer none"]
        monkeypatch.setattr("vidlens.models.language.server.OPENAI_URL", server.url)
        with pytest.raises(UsageError, match="OPENAI_API_KEY is not set"):
            described(server)
        monkeypatch.setenv("OPENAI_API_KEY", "“pasted”")
        with pytest.raises(UsageError, match="Copy the key again"):
            described(server)


def test_the_users_file_spares_a_class_the_question(tmp_path):
    (tmp_path / "p.yaml").write_text("a: mine")
    with chat_server() as server:
        assert described(server, ["a", "b"], 1, tmp_path / "p.yaml") == {"a": ["mine"], "b": ["b in place 0"]}
    assert len(server.requests) == 1


def test_ask_keeps_order_and_repeats_no_question():
    with chat_server(lambda request: completion(request.question.upper())) as server:
        params = LanguageParams(backend="openai", model="stub", base_url=server.url)
        assert ask(["a", "b", "a"], params, ComputeParams()) == ["A", "B", "A"]
        assert ask(["b"], params, ComputeParams()) == ["B"]
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "reply",
    [
        completion("A man", finish="content_filter: PROHIBITED_CONTENT"),
        (400, {"error": {"message": "no", "code": "content_policy_violation"}}),
        (400, {"error": {"message": "no", "code": "content_filter"}}),
    ],
)
def test_each_servers_way_to_filter_is_a_refusal(reply):
    with chat_server(lambda _: reply) as server, pytest.raises(Refusal, match="content filter"):
        Server(ChatParams(model="any", base_url=server.url, retries=0)).answer("What happens?")


def test_an_empty_account_is_not_called_a_rate_limit():
    reply = 429, {"error": {"message": "You exceeded your quota", "code": "insufficient_quota"}}
    with chat_server(lambda _: reply) as server, pytest.raises(VidlensError, match="billing") as error:
        Server(ChatParams(model="any", base_url=server.url, retries=0)).answer("What happens?")
    assert "concurrency" not in str(error.value)


def test_the_usual_model_is_one_that_openai_lists_without_an_end(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    listed, _, ending = inspect.getsource(chat_model).partition("Deprecated values")
    assert f'"{Server(ChatParams()).model}"' in listed
    assert f'"{Server(ChatParams()).model}"' not in ending
