"""Rewrites cli.md from the commands' own help."""

from collections.abc import Iterator
from pathlib import Path

import click

from memlake.cli.app import SECTIONS, memlake
from memlake.cli.common import STORE_OPTIONS

PAGE = Path(__file__).with_name("cli.md")
INTRODUCTION = """\
# Commands

Data goes to stdout and everything else to stderr. The exit code is 0 for success, a search without hits
included, 1 for a failure and 2 for wrong usage. Destructive commands ask first, and `--yes` skips that.

With `--json`, `add` and `show` print one record, `list` an array of records, and `search` an array of
records that each have a `score`. The [Python API](python-api.md#values) lists the fields.

Text that starts with a dash goes last, after `--`: `memlake add -- "--force is never used"`.

These go before or after the name of any command but `uninstall`, `conformance` and `hook`:

| Flag | Meaning |
|---|---|
| `--db` | The store: a SQLite file, a `postgresql://` URL or a team server's URL |
| `--project` | Another [project](configuration.md#projects) than the current folder's |
| `--user` | Another user than the default one |

`memlake --version` prints the version. For shell completion, add one of these to your shell's start-up file:

```sh
eval "$(_MEMLAKE_COMPLETE=bash_source memlake)"
eval "$(_MEMLAKE_COMPLETE=zsh_source memlake)"
_MEMLAKE_COMPLETE=fish_source memlake | source
```
"""


def described(command: click.Command, parent: click.Context) -> Iterator[str]:
    context = click.Context(command, parent, command.name, terminal_width=108)
    every = command.params
    command.params = [parameter for parameter in every if parameter not in STORE_OPTIONS]
    try:
        lines = command.get_help(context).splitlines()
    finally:
        command.params = every
    text = "\n".join(line for line in lines if not line.lstrip().startswith(("--help", "-h, --help")))
    text = text.replace("Options:\n\n", "")
    yield f"### {context.command_path}\n\n```text\n{text.removesuffix('Options:').rstrip()}\n```\n"
    if isinstance(command, click.Group):
        for inner in command.commands.values():
            yield from described(inner, context)


def page() -> str:
    root, parts = click.Context(memlake, info_name="memlake"), [INTRODUCTION]
    for heading, names in SECTIONS.items():
        parts.append(f"## {heading}\n")
        for name in names:
            parts += described(memlake.get_command(root, name), root)
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
