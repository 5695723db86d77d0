"""An exchange that a program hands to a generator."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class MemoryRequest:
    """What a user said, and what the agent answered."""

    block_id: int | str  # names the exchange among this user's; a repeat is ignored
    user_id: int | str | None = None  # None is the user of the generator's Memory
    agent_type: str = ""
    user_input: str = ""
    outcome: str = ""  # the agent's answer
    metadata: dict[str, Any] = field(default_factory=dict)
