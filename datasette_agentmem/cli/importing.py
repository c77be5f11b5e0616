"""The owner's commands for importing files, and for listing and undoing imports."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import AgentMemError, InvalidInput
from . import cli
from .output import one_line, say, table
from .passthrough import passthrough
from .session import Reply, Session, as_owner

if TYPE_CHECKING:
    from ..core.gate.gate import Gate

_LINES_SHOWN = 8
_FILES_SHOWN = 40
_WARNINGS_SHOWN = 20


@cli.command("import")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "--dry-run",
    is_flag=True,
    help="Show how the columns would be read and what would be imported, and change nothing.",
)
@click.option(
    "--map",
    "mapped",
    multiple=True,
    metavar="COLUMN=FIELD",
    help="Read a column as this field, if it is not recognised. Can be repeated.",
)
@click.option(
    "--dates",
    type=click.Choice(["dmy", "mdy"]),
    help="Whether the day or the month comes first in dates such as 01/02/2026.",
)
@click.option(
    "--encoding",
    help="The text encoding, such as cp1251. Not needed for UTF-8, UTF-16, UTF-32 or cp1252.",
)
@click.option(
    "--table",
    help="The table to read from a SQLite file of facts, or the sheet to read from a workbook.",
)
@click.option(
    "--for",
    "agent",
    metavar="AGENT",
    help="The agent that will own imported notes and transcripts. "
    "Default: the agent named after their host, or main.",
)
@click.option(
    "--me",
    multiple=True,
    metavar="ADDRESS",
    help="One of your own email addresses, which mail and calendars need. Can be repeated.",
)
@as_owner
def import_(
    session: Session, paths: tuple[Path, ...], dry_run: bool, mapped: tuple[str, ...], **how: Any
) -> None:
    """Import contacts, mail, calendars, notes, agent transcripts or an export.

    Each PATH is a file, a folder or a zip archive. The format of each file is detected from its
    content. Importing the same file again adds nothing twice, and `agentmem imports undo` reverses
    an import.

    \b
    Examples:
      agentmem import people.csv --dry-run
      agentmem import people.csv --map "Who=name"
      agentmem import mail.mbox --me you@example.com
    """
    from rich.console import Console
    from rich.progress import Progress

    from ..formats.records import Options
    from ..transfer.importing.run import import_files

    if not all("=" in pair for pair in mapped):
        raise click.UsageError('Write each --map as "COLUMN=FIELD".')
    mapping = {pair.rpartition("=")[0]: pair.rpartition("=")[2].strip() for pair in mapped}
    options = Options(
        mapping=mapping, date_order=how["dates"], encoding=how["encoding"], table=how["table"]
    )
    bar = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    task = bar.add_task("Importing", total=1)
    error: AgentMemError | None
    with session.open_gate() as gate, bar:
        before = gate.call("owner", "imports.list", {})["rows"]
        try:
            rows: list[Any] = import_files(
                gate,
                paths,
                options,
                owner_emails=how["me"],
                agent=how["agent"],
                dry_run=dry_run,
                progress=lambda share: bar.update(task, completed=share),
            )
            error = _incomplete_error(rows)
        except (AgentMemError, OSError) as stopped:
            error = stopped if isinstance(stopped, AgentMemError) else _interrupted_error(stopped)
            if not (rows := _reports_since(gate, before)):
                raise error from None

    def show(reply: Reply) -> None:
        for row in reply["rows"]:
            _show_report(row, columns=dry_run)
        ids = " ".join(str(row["id"]) for row in reversed(reply["rows"]))
        say(
            "A dry run: nothing was changed."
            if dry_run
            else f"To undo this: agentmem imports undo {ids}"
        )

    session.show_partial({"dry_run": dry_run, "rows": rows}, show, error)


def _incomplete_error(reports: list[Reply]) -> InvalidInput | None:
    """Return an error if any records were skipped because they could not be read or stored.

    Records that are skipped on purpose, such as duplicates, are not an error.
    """
    from ..transfer.importing.passed_over import UNREAD

    failed = [
        f"{count:,} skipped, {reason}"
        for reason in ("could not be stored", UNREAD)
        if (count := sum(report["reasons"].get(reason, 0) for report in reports))
    ]
    hint = "Fix the problems in the warnings, and import it again: nothing is added twice."
    message = f"The import is incomplete: {'; '.join(failed)}."
    return InvalidInput(message, hint=hint) if failed else None


def _interrupted_error(error: OSError) -> InvalidInput:
    return InvalidInput(
        f"The import was cut short: {error}.", hint="Run the same command again to resume."
    )


def _reports_since(gate: "Gate", before: list[Reply]) -> list[Reply]:
    """Return the reports of the imports that an interrupted run had started or resumed."""
    listed: list[Reply] = gate.call("owner", "imports.list", {"limit": 1000})["rows"]
    oldest = before[-1]["id"] if before else 0
    changed = [row["id"] for row in reversed(listed) if row["id"] >= oldest and row not in before]
    return [gate.call("owner", "imports.get", {"id": import_id}) for import_id in changed]


@cli.group(invoke_without_command=True)
@as_owner
def imports(session: Session) -> None:
    """List, inspect or undo past imports.

    Without a subcommand, list them.
    """
    if click.get_current_context().invoked_subcommand is None:
        columns = ["id", "state", "added", "updated", "skipped", "path"]
        session.run("imports.list", lambda reply: table(reply, columns, empty="No imports yet."))


@imports.command()
@click.argument("ids", metavar="ID...", type=int, nargs=-1, required=True)
@as_owner
def undo(session: Session, ids: tuple[int, ...]) -> None:
    """Undo one or more imports.

    Rows that have changed since the import are kept, and listed.
    """

    def show(reply: Reply) -> None:
        for row in reply["rows"]:
            say(f"Import {row['id']}: {row['undone']:,} changes undone.")
            for kept in row["kept"]:
                say(f"  Kept {kept['table']} {kept['id']}, which has changed since.")

    session.show(
        {"ok": True, "rows": [session.client.call("imports.undo", id=i) for i in ids]}, show
    )


def _show_passed_over(report: Reply, *, whole: bool) -> None:
    say(f"Passed over in {one_line(report['path'])}", bold=True)
    for reason, count in report["reasons"].items():
        names = [note["file"] for note in report["notes"] if note["message"] == reason]
        say(f"  {count:,} skipped, {reason}:")
        for name in names if whole else names[:_FILES_SHOWN]:
            say(f"    {one_line(name)}")
        if not whole and names[_FILES_SHOWN:]:
            say(f"    and {len(names) - _FILES_SHOWN} more: agentmem imports show {report['id']}")
    for note in (note for note in report["notes"] if note["level"] == "warning"):
        say(f"  Warning: {one_line(note['message'])}", fg="yellow")


def _show_report(report: Reply, *, columns: bool) -> None:
    from ..transfer.importing.passed_over import PASSED_OVER

    if report["format"] == PASSED_OVER:
        _show_passed_over(report, whole=columns)
        return
    how = [
        report["format"],
        *(f"{k.replace('_', ' ')} {v!r}" for k, v in report["details"].items()),
    ]
    say(f"{one_line(report['path'])} ({', '.join(how)})", bold=True)
    if report["details"].get("encoding") == "cp1252":
        say(
            "  This is not Unicode. If its accented letters look wrong, undo it and use --encoding."
        )
    if columns:
        unknown = [name for name, field in report["columns"].items() if field == "extra"]
        for name, field in report["columns"].items():
            if field not in ("extra", "ignore"):
                say(f"  {one_line(name)} → {field}")
        if unknown:
            say(f"  Kept as extras: {one_line(unknown)}")
    counts = ", ".join(f"{report[name]:,} {name}" for name in ("added", "updated", "skipped"))
    more = f", {report['new_contacts']:,} new contacts" if report["new_contacts"] else ""
    say(f"  {counts}{more}{' (resumed)' if report.get('resumed') else ''}")
    several = len({note["file"] for note in report["notes"]}) > 1
    for note in report["notes"]:
        note["at"] = f"{note['file']}:{note['line']}" if several else str(note["line"])
        note["at"] = note["at"] if note["line"] else note["file"]
    for reason, count in report["reasons"].items():
        lines = [note["at"] for note in report["notes"] if note["message"] == reason][:_LINES_SHOWN]
        has_lines = any(note["line"] for note in report["notes"] if note["message"] == reason)
        where = f"{'line ' * has_lines}{one_line(lines)}{' …' * (count > len(lines))}"
        say(f"  {count:,} skipped, {reason}: {where}")
    warnings = [note for note in report["notes"] if note["level"] == "warning"]
    for note in warnings if columns else warnings[:_WARNINGS_SHOWN]:
        say(f"  Warning, line {note['at']}: {one_line(note['message'])}", fg="yellow")
    if not columns and report["warnings"] > _WARNINGS_SHOWN:
        say(f"  More warnings: agentmem imports show {report['id']}")


def _show_whole_report(reply: Reply) -> None:
    _show_report(reply, columns=True)


passthrough(imports, "show ID", "imports.get", _show_whole_report, owner=True)
