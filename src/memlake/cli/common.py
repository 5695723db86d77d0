"""Options that several commands share, and opening the memory that they name."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

import click

from memlake.config import Config, load_config
from memlake.errors import InputError
from memlake.memory import Memory, open_memory
from memlake.records import Kind, Scope, Status

F = TypeVar("F", bound=Callable[..., Any])

# For any other command, a --db that names no file is a typo, and must not look like an empty store.
_MAY_CREATE = frozenset({"init", "add", "import", "files", "chat", "serve", "token"})


def _keep(ctx: click.Context, option: click.Parameter, value: str | None) -> None:
    if value is not None:
        ctx.meta[f"memlake.{option.name}"] = value


STORE_OPTIONS = tuple(
    click.Option(names, metavar=metavar, help=text, callback=_keep, expose_value=False)
    for names, metavar, text in (
        (["--db", "database"], "PATH|URL", "The store: a SQLite file, PostgreSQL or a team server."),
        (["--project"], "NAME|DIR", "Another project than the current folder's."),
        (["--user"], "NAME", "Another user than the default one."),
    )
)


def command(name: str, **settings: Any) -> Callable[[Callable[..., Any]], click.Command]:
    """A command that takes --db, --project and --user, as `memlake` itself does."""

    def build(function: Callable[..., Any]) -> click.Command:
        built: click.Command = click.command(name, **settings)(function)
        built.params += STORE_OPTIONS
        return built

    return build


def current_config(*, trust: bool = False) -> Config:
    flags = click.get_current_context().meta
    database, project, user = (flags.get(f"memlake.{name}") for name in ("database", "project", "user"))
    return load_config(database=database, project=project, user=user, trust=trust)


def current_memory(config: Config | None = None) -> Memory:
    """The memory that the flags and settings name. It closes when the command ends."""
    ctx, config = click.get_current_context(), config or current_config()
    must_exist = "memlake.database" in ctx.meta and ctx.find_root().invoked_subcommand not in _MAY_CREATE
    if must_exist and lacks_store(config):
        raise InputError(f"There is no store at {config.database}. `add`, `import` and `init` make one.")
    return ctx.with_resource(open_memory(config, "cli"))


def lacks_store(config: Config) -> bool:
    return "://" not in config.database and not Path(config.database).exists()


def confirm(question: str, yes: bool) -> None:
    """Ask before something destructive, unless --yes was given."""
    if yes:
        return
    try:
        agreed = click.confirm(question, err=True)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        click.echo(err=True)  # ends the question's line
        raise InputError("Nothing was changed, for want of an answer. Add --yes to go ahead.") from None
    if not agreed:
        raise click.Abort


def choice(*values: StrEnum) -> click.Choice[str]:
    return click.Choice([str(value) for value in values], case_sensitive=False)


def options(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _parse_metadata(
    ctx: click.Context, option: click.Parameter, items: tuple[str, ...]
) -> dict[str, Any] | None:
    metadata: dict[str, Any] = {}
    for item in items:
        key, equals, value = item.partition("=")
        if item.lstrip().startswith("{") and isinstance(whole := _json_or_text(item), dict):
            metadata |= whole
        elif equals and key and not key.startswith("{"):
            metadata[key] = _json_or_text(value)
        else:
            raise click.BadParameter("it must be KEY=VALUE or a JSON object.")
    return metadata if items else None


def _json_or_text(text: str) -> Any:
    """A number only if it reads back the same, so that version 3.10 does not become 3.1."""
    try:
        value = json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text
    return text if isinstance(value, float) and repr(value) != text else value


def metadata_option(text: str) -> Callable[[F], F]:
    return click.option("--metadata", multiple=True, metavar="KEY=VALUE", callback=_parse_metadata, help=text)


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")

# Their values are the keyword arguments that `Memory.list`, `search` and `timeline` take as filters.
filter_options = options(
    click.option("--kind", multiple=True, type=choice(*Kind), help="Only this kind. Repeatable."),
    click.option(
        "--status", multiple=True, type=choice(*Status), help="This status, not active. Repeatable."
    ),
    click.option("--scope", multiple=True, type=choice(*Scope), help="Only this scope. Repeatable."),
    click.option("--category", multiple=True, help="Only this category. Repeatable."),
    metadata_option("Only with this metadata. Repeatable."),
    click.option("--since", metavar="WHEN", help="From this time: 2026-03-01, yesterday, 上周."),
    click.option("--until", metavar="WHEN", help="Up to this time."),
    click.option("--as-of", metavar="WHEN", help="What was true then."),
    click.option("--conversation", metavar="ID", help="Only from this conversation."),
    click.option("--pinned/--unpinned", default=None, help="Only pinned memories, or only the others."),
)
