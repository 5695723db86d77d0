"""The main job on a scratch store: what one conversation settles is recalled in the next.

This script plays Claude Code's part. It writes a transcript and fires the hooks that `memlake init`
registers, each in a new process. It needs no API key, and leaves your own store and settings alone.
The first run downloads the embedding model.
"""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path
from uuid import uuid4

from memlake.config import load_config

MONDAY = [
    ("user", "We decided to use PostgreSQL for the orders service, because we need row locks."),
    ("assistant", "Understood. I have set up the connection pool."),
    ("user", "记住：所有 API 路由统一用 /api/v1 前缀。"),
    ("assistant", "好的，已更新路由。"),
    ("user", "I prefer small commits, one for each finished step."),
    ("assistant", "Done: the change is now three commits."),
]
PROMPTS = [
    "Which database did we pick for orders?",
    "What prefix do API routes have?",
    "Write a haiku about rain",
]
WORKER_SECONDS = 120


class Machine:
    """A home folder with one project in it."""

    def __init__(self, home: Path) -> None:
        self.project = home / "shop"
        self.project.mkdir()
        self.env = {
            name: value for name, value in os.environ.items() if not name.startswith(("MEMLAKE", "CLAUDE"))
        }
        folders = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA")
        self.env |= dict.fromkeys(("HOME", "USERPROFILE", *folders), str(home))
        self.env["MEMLAKE_CACHE"] = str(load_config(home).cache)  # the model is worth keeping

    def memlake(self, *arguments: str, stdin: str = "") -> str:
        command = [sys.executable, "-m", "memlake", *arguments]
        return subprocess.check_output(command, input=stdin, cwd=self.project, env=self.env, encoding="utf-8")

    def hook(self, event: str, **payload: str) -> str:
        """Fire a hook, and return what it puts in front of Claude."""
        output = json.loads(self.memlake("hook", event, stdin=json.dumps(payload)) or "{}")
        if message := output.get("systemMessage"):
            print(message, file=sys.stderr)
        return output.get("hookSpecificOutput", {}).get("additionalContext", "")

    def converse(self, name: str, turns: list[tuple[str, str]]) -> None:
        transcript = self.project.parent / f"{name}.jsonl"
        lines = [{"type": who, "uuid": str(uuid4()), "message": {"content": text}} for who, text in turns]
        transcript.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
        self.hook("Stop", session_id=name, transcript_path=str(transcript))

    def wait_for_facts(self) -> None:
        """The Stop hook returns at once, and a worker stores the conversation."""
        deadline = time.monotonic() + WORKER_SECONDS
        while not json.loads(self.memlake("list", "--kind", "fact", "--scope", "project", "--json")):
            if time.monotonic() > deadline:
                sys.exit(f"Nothing was stored.\n{self.memlake('doctor')}")
            time.sleep(0.2)


def show(heading: str, text: str) -> None:
    print(f"\n{heading}\n{textwrap.indent(text.strip() or '(nothing)', '    ')}", flush=True)


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")
    with tempfile.TemporaryDirectory(prefix="memlake-demo-", ignore_cleanup_errors=True) as home:
        machine = Machine(Path(home))
        machine.memlake("add", "--global", "用户偏好使用 uv 管理 Python 依赖")  # this fetches the model

        show("Monday's conversation:", "\n".join(f"{who}: {text}" for who, text in MONDAY))
        machine.converse("monday", MONDAY)
        machine.wait_for_facts()

        briefing = machine.hook("SessionStart", session_id="tuesday", source="startup")
        show("Tuesday's conversation starts with this briefing:", briefing)
        if not briefing:
            sys.exit("The briefing is empty.")

        print("\nWhen there is more than a briefing can hold, each prompt brings what bears on it.")
        for number, prompt in enumerate(PROMPTS):
            recalled = machine.hook("UserPromptSubmit", session_id=f"later-{number}", prompt=prompt)
            show(f"> {prompt}", "\n".join(recalled.splitlines()[2:-1]))  # without the fence

        question = "How do we manage Python dependencies?"
        show(f'$ memlake search "{question}"', machine.memlake("search", question))
    print("\nTo get this in Claude Code, run `memlake init` in your project.")


if __name__ == "__main__":
    main()
