"""The conformance command. Its flags are defined once, in the suite, which must also run without click."""

from __future__ import annotations

import click


class _Delegating(click.Command):
    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from memlake.conformance.command import parser

        formatter.write(parser(ctx.command_path).format_help())


@click.command("conformance", cls=_Delegating, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@click.pass_context
def conformance(ctx: click.Context, arguments: tuple[str, ...]) -> None:
    """Test an implementation of the memory tool's six operations."""
    from memlake.conformance.command import main

    ctx.exit(main(arguments, prog=ctx.command_path))
