"""Write Claude Code transcripts for tests."""

import json
from pathlib import Path
from typing import Any
from uuid import uuid4


def line(speaker: str, content: Any, **fields: Any) -> dict[str, Any]:
    """A `user` or `assistant` line. Without a `sessionId`, the file's name is the conversation's."""
    return {"type": speaker, "uuid": str(uuid4()), "message": {"role": speaker, "content": content}} | fields


def append(path: Path, *lines: dict[str, Any]) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(each) + "\n" for each in lines)
