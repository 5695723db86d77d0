"""Commands that keep memory true: maintain and purge."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import click

from memlake.cli.common import command, confirm, current_memory, json_option, piped_text, yes_option
from memlake.cli.output import counted, note, print_json, print_records, print_table, summary
from memlake.upkeep.maintenance import Report
from memlake.upkeep.purge import Purged

_dry_run_option = click.option("--dry-run", is_flag=True, help="Only show what would be done.")


@command("maintain")
@_dry_run_option
@json_option
def maintain(dry_run: bool, as_json: bool) -> None:
    """Merge duplicates, promote what recurs, and archive what has faded.

    Old events are folded into weekly digests. This also runs by itself, at most once a day, and one `undo`
    reverses a run. `search --status archived` still finds what was archived.
    """
    memory = current_memory()
    report = memory.service.upkeep.maintain(memory.caller, dry_run=dry_run)
    rows = list(_report_rows(report))
    if as_json:
        print_json(report)
    elif rows:
        print_table(("STEP", "WHAT"), rows)
    if not rows:
        note("Nothing needs maintenance.")
    else:
        note("Nothing was changed." if dry_run else f"`memlake undo {report.operation}` reverses this run.")


@command("purge")
@click.argument("text", required=False)
@click.option("--id", "ids", multiple=True, metavar="ID", help="Erase this memory. Repeatable.")
@click.option("--all-projects", is_flag=True, help="Also look in your other projects.")
@_dry_run_option
@yes_option
@json_option
def purge(
    text: str | None, ids: tuple[str, ...], all_projects: bool, dry_run: bool, yes: bool, as_json: bool
) -> None:
    """Erase a text for good. There is no undo.

    Every memory that holds TEXT goes, with its history, the turns that it came from and the digests made of
    it. A file only loses the text. TEXT may also be a memory's id. Give `-` to read it from stdin, which
    keeps it out of your shell's history.
    """
    if text is None and not ids:
        raise click.UsageError("Give a TEXT or --id.")
    if text == "-":
        text = piped_text().strip()
    memory = current_memory()
    upkeep = memory.service.upkeep
    run = partial(
        upkeep.purge_everywhere if all_projects else upkeep.purge, memory.caller, text=text, ids=list(ids)
    )
    if dry_run or not yes:
        result = run(dry_run=True)
        if result.preview and not as_json:
            print_records(result.preview)
        if not dry_run and (result.erased or result.cut or result.jobs):
            confirm(f"Erase {_extent(result)} for good?", yes)
    if not dry_run:
        result = run()
    if as_json:
        print_json(result)
    _explain(result, dry_run=dry_run, all_projects=all_projects)


def _report_rows(report: Report) -> Iterator[tuple[str, str]]:
    for merge in report.merged:
        duplicates = ", ".join(each.id for each in merge.duplicates)
        yield "merge", f"{duplicates} into {merge.kept.id}: {summary(merge.kept)}"
    for promotion in report.promoted:
        yield "promote", promotion.text
    for ids, noun in ((report.archived_events, "event"), (report.archived_turns, "turn")):
        if ids:
            yield "archive", counted(len(ids), noun)
    for digest in report.digests:
        yield "digest", f"week of {digest.week}: {counted(len(digest.sources), 'event')}"


def _extent(result: Purged) -> str:
    parts = [
        counted(len(result.erased)) if result.erased else "",
        f"the text from {counted(len(result.cut), 'file or history', 'files or histories')}"
        if result.cut
        else "",
        counted(result.jobs, "queued job") if result.jobs else "",
    ]
    return " and ".join(filter(None, parts))


def _explain(result: Purged, *, dry_run: bool, all_projects: bool) -> None:
    if extent := _extent(result):
        note(f"{'This would erase' if dry_run else 'Erased'} {extent}.")
    else:
        note("Nothing of yours holds that text.")
    if result.withheld:
        note(f"Shared by other members, who must purge them: {', '.join(result.withheld)}")
    if not all_projects:
        note("Your other projects were not searched; --all-projects does that.")
    if result.backups:
        note("These backups may still hold it:\n" + "\n".join(f"  {path}" for path in result.backups))
    if extent and not dry_run:
        note("Exports, copies that you made and Claude Code's own transcripts are not memlake's to erase.")
