"""The `memlake` command: one module per group of commands."""

import os
import sys


def main() -> None:
    # OpenBLAS's threads spin while idle, and none of our matrix products is large enough to gain from them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    match sys.argv[1:]:
        # Hooks go round click: it is slow to import, and its usage errors exit 2, which blocks a prompt.
        case ["hook", *arguments] if "--help" not in arguments:
            from memlake.claude_code.hooks import main as run_hook

            sys.exit(run_hook(arguments))
        case ["conformance", *arguments]:  # this one must run with the standard library alone
            from memlake.conformance.command import main as run_conformance

            sys.exit(run_conformance(arguments))
        case _:
            from memlake.cli.app import run

            run()
