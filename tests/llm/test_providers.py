"""Each provider through its real client, against a scripted server on loopback."""

import os
import threading
from dataclasses import replace
from unittest import mock

import pytest

from memlake.config import load_config
from memlake.errors import ConfigError, LLMError
from memlake.llm import open_llm
from tests.support.chat_endpoint import ChatEndpoint, Raw, completion
from tests.support.client import CLAUDE, needs_claude, needs_git
from tests.support.drive_claude import ApiError, MockAPI, Reply, Sandbox, tool_use

SCHEMA = {
    "type": "object",
    "properties": {"drink": {"type": "string"}},
    "required": ["drink"],
    "additionalProperties": False,
}


def ask(extractor, prompt="张三喝什么", timeout=60, **fields):
    config = replace(
        load_config(), extractor=extractor, **{f"extractor_{name}": v for name, v in fields.items()}
    )
    return open_llm(config).ask("Name the drink.", prompt, SCHEMA, timeout=timeout)


@pytest.fixture
def stall():
    """A reply that does not come before the test ends."""
    ended = threading.Event()
    yield lambda request: ended.wait() and "late"
    ended.set()


def test_the_rules_need_no_model():
    assert open_llm(load_config()) is None


class TestAnthropic:
    @pytest.fixture(autouse=True)
    def key(self, monkeypatch):
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")

    def test_it_asks_for_structured_output(self):
        with MockAPI(['{"drink": "咖啡"}']) as api:
            assert ask("anthropic", endpoint=api.url) == ({"drink": "咖啡"}, 100, 10)
        [request] = api.requests
        assert request.body["output_config"] == {"format": {"type": "json_schema", "schema": SCHEMA}}
        assert request.text() == "Name the drink.\n张三喝什么"

    @pytest.mark.parametrize(
        ("reply", "cause"),
        [
            (ApiError(401), "401"),
            (ApiError(429), "429"),
            (ApiError(529), "529"),
            ("Coffee, I think.", "did not answer with JSON"),
            (Reply('{"drink": "co', "max_tokens"), "max_tokens"),
            (Reply("{}", "refusal"), "refusal"),
        ],
    )
    def test_a_failure_is_named_and_costs_one_request(self, reply, cause):
        with MockAPI([reply]) as api, pytest.raises(LLMError, match=cause):
            ask("anthropic", endpoint=api.url)
        assert len(api.requests) == 1

    @pytest.mark.parametrize(
        "body", ["<html>Sign in</html>", "[]", '{"content": 3, "stop_reason": "end_turn"}']
    )
    def test_a_gateway_that_sends_no_message(self, body):
        with ChatEndpoint([Raw(200, body)]) as gateway, pytest.raises(LLMError, match="did not answer with"):
            ask("anthropic", endpoint=gateway.url)

    def test_timeout(self, stall):
        with MockAPI([stall]) as api, pytest.raises(LLMError, match=r"within 0\.1 s"):
            ask("anthropic", endpoint=api.url, timeout=0.1)

    def test_a_missing_key_is_named(self):
        with MockAPI() as api, pytest.raises(LLMError, match="TEAM_KEY is not set"):
            ask("anthropic", endpoint=api.url, key_env="TEAM_KEY")
        assert not api.requests


class TestOpenAICompatible:
    @pytest.mark.parametrize(
        "content",
        ['{"drink": "咖啡"}', '```json\n{"drink": "咖啡"}\n```', '<think>tea?</think>\n{"drink": "咖啡"}'],
    )
    def test_it_reads_what_local_models_send(self, content, monkeypatch):
        monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another-server")
        with ChatEndpoint([completion(content)]) as server:
            assert ask("openai", endpoint=f"{server.url}/v1/", model="qwen") == ({"drink": "咖啡"}, 70, 7)
        [request] = server.requests
        assert (request.path, request.body["model"]) == ("/v1/chat/completions", "qwen")
        assert request.body["response_format"]["json_schema"]["schema"] == SCHEMA
        assert "authorization" not in request.headers

    def test_the_named_key_is_sent(self, monkeypatch):
        monkeypatch.setenv("TEAM_KEY", "dummy\n")
        with ChatEndpoint([{}]) as server:
            ask("openai", endpoint=server.url, model="qwen", key_env="TEAM_KEY")
        assert server.requests[0].headers["authorization"] == "Bearer dummy"

    @pytest.mark.parametrize(
        ("reply", "cause"),
        [
            (Raw(404, '{"error": "model not found"}'), "404.*model not found"),
            (Raw(200, "<html>"), "did not answer with JSON"),
            (Raw(200, '{"choices": []}'), "chat completion"),
            (completion(None), "stopped before"),
            (completion('{"drink"', "length"), "length"),
            (completion("[" * 100_000), "did not answer with JSON"),
        ],
    )
    def test_failures(self, reply, cause):
        with ChatEndpoint([reply]) as server, pytest.raises(LLMError, match=cause):
            ask("openai", endpoint=server.url, model="qwen")

    def test_timeout(self, stall):
        with ChatEndpoint([stall]) as server, pytest.raises(LLMError, match=r"within 0\.1 s"):
            ask("openai", endpoint=server.url, model="qwen", timeout=0.1)

    def test_a_server_that_hangs_up(self):
        with ChatEndpoint() as server:
            server.verify_request = lambda *connection: False
            with pytest.raises(LLMError, match="cannot be reached"):
                ask("openai", endpoint=server.url, model="qwen")

    def test_it_needs_an_endpoint_and_a_model(self):
        with pytest.raises(ConfigError, match=r"factExtraction\.endpoint"):
            ask("openai", model="qwen")


def test_a_missing_claude_command_is_named(tmp_path):
    with pytest.raises(LLMError, match="was not found"):
        ask("claude", command=str(tmp_path / "claude"))


@needs_claude
@needs_git
@pytest.mark.skipif(os.name != "posix", reason="the driver needs POSIX")
class TestClaudeCommand:
    @pytest.fixture
    def api(self):
        with MockAPI() as api:
            yield api

    @pytest.fixture
    def box(self, api, tmp_path):
        """This process, and so the command, has only the sandbox's environment."""
        box = Sandbox(CLAUDE, tmp_path)
        with mock.patch.dict(os.environ, box.env(api.url), clear=True):
            yield box

    def test_it_fires_no_hook_reads_no_file_and_leaves_no_transcript(self, api, box):
        note, fired = box.write("note.txt", "file-marker"), box.root / "fired"
        box.write(box.config_dir / "CLAUDE.md", "instructions-marker")
        hooks = [{"hooks": [{"type": "command", "command": "touch", "args": [str(fired)]}]}]
        box.write_json(
            box.config_dir / "settings.json", {"hooks": {"UserPromptSubmit": hooks, "Stop": hooks}}
        )
        api.replies.append(tool_use("StructuredOutput", drink="咖啡"))

        answer = ask("claude", f"/help 张三喝什么 @{note}", command=box.claude)

        assert answer.value == {"drink": "咖啡"}
        assert answer.input_tokens >= 100
        sent = api.requests[0]
        assert "Name the drink." in sent.text() and "/help 张三喝什么" in sent.text()
        assert "marker" not in sent.text()
        assert sent.tool_names() == ["StructuredOutput"]
        assert not fired.exists() and not box.transcripts()

    def test_memlake_is_disabled_in_its_environment(self, api, box):
        wrapper = box.write("claude", f'#!/bin/sh\n[ "$MEMLAKE_DISABLE" = 1 ] && exec "{box.claude}" "$@"\n')
        wrapper.chmod(0o700)
        api.replies.append(tool_use("StructuredOutput", drink="tea"))
        assert ask("claude", command=str(wrapper)).value == {"drink": "tea"}

    @pytest.mark.parametrize(
        ("reply", "cause"), [(ApiError(500), "failed: .*500"), ("Coffee.", "no structured answer")]
    )
    def test_failures(self, api, box, reply, cause):
        api.default = reply
        with pytest.raises(LLMError, match=cause):
            ask("claude", command=box.claude)

    def test_a_timeout_ends_the_command(self, api, box, stall):
        wrapper = box.write("claude", f'#!/bin/sh\necho $$ > "{box.root}/pid"\nexec "{box.claude}" "$@"\n')
        wrapper.chmod(0o700)
        api.default = stall
        with pytest.raises(LLMError, match="within 2 s"):
            ask("claude", command=str(wrapper), timeout=2)
        with pytest.raises(ProcessLookupError):
            os.kill(int((box.root / "pid").read_text(encoding="utf-8")), 0)
