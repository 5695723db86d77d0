"""`python -m memlake.server`: memory-tool-conformance's way to start its MCP server, with its defaults."""

import argparse
import os
import sys

from memlake.errors import MemlakeError
from memlake.files.raw import FilesystemMemory
from memlake.mcp.files import DEFAULT_HOST, DEFAULT_PORT, TRANSPORTS, serve


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m memlake.server",
        description="Serve the memory tool's six operations over MCP, from MEMORY_ROOT or ~/.memory-api.",
    )
    parser.add_argument("--transport", choices=TRANSPORTS, default="stdio")
    parser.add_argument("--host", default=DEFAULT_HOST)
    parser.add_argument("--port", type=int, default=DEFAULT_PORT)
    options = parser.parse_args()
    try:
        serve(FilesystemMemory(os.environ.get("MEMORY_ROOT") or "~/.memory-api"), **vars(options))
    except MemlakeError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
