"""The `memlake` command: one module per group of commands."""

import sys


def main() -> None:
    # Hooks go round click: it is slow to import, and its usage errors exit 2, which blocks a prompt.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from memlake.claude_code.hooks import main as run_hook

        sys.exit(run_hook(sys.argv[2:]))
    from memlake.cli.app import run

    run()
