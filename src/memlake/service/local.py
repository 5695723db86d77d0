"""The service that works on a store directly."""

from __future__ import annotations

from typing import Any

from memlake.config import Config
from memlake.service import Service
from memlake.service.core import Core


class LocalService(Service):
    def __init__(self, config: Config) -> None:
        self.core = Core(config)

    def _serve(self, facet: type) -> Any:
        return facet(self.core)

    def close(self) -> None:
        self.core.store.close()
