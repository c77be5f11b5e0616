"""Running an import: recognising the files, then writing their records a chunk at a time."""

import hashlib
import json
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ...core.changes.undo import UndoLog
from ...core.errors import InvalidInput
from ...core.gate import audit
from ...core.gate.agents import agent_name
from ...core.gate.gate import Gate
from ...core.operations.context import Context
from ...core.operations.ledger import UNCOUNTED, Importer, ImportOutcome, Ledger
from ...core.storage.database import Database
from ...core.storage.files import PARTIAL
from ...core.storage.store import Store
from ...core.text.redaction import redact
from ...formats.records import (
    Bookmark,
    Mail,
    Meeting,
    Options,
    Progress,
    Record,
    Skipped,
    unwatched,
)
from ...maintenance.backup.snapshot import copy_home
from .discovery import FileGroup, find_jobs, read_bookmarks
from .history import ImportReport, report
from .passed_over import PASSED_OVER
from .throttle import Throttle
from .walking import Archives
from .writing import write_records

#: Every record is counted, but a report lists only this many warnings and skipped lines.
MAX_NOTES = 1000


def import_files(
    gate: Gate,
    paths: Sequence[Path],
    options: Options,
    *,
    owner_emails: Sequence[str] = (),
    agent: str | None = None,
    dry_run: bool = False,
    only_changed: bool = False,
    progress: Progress = unwatched,
    on_start: Callable[[str, int, int], None] = lambda label, number, total: None,
) -> list[ImportReport]:
    """Import contacts, mail, calendars, then history. Nothing starts unless all are recognised."""
    with gate.store.connect() as db:
        options = replace(options, zone=gate.store.zone, now=gate.store.now())
        bookmarks = read_bookmarks(db)
    owners = frozenset(
        a.strip().lower() for a in (*owner_emails, *gate.store.settings.owner_emails)
    )
    agent = agent and agent_name(agent)
    with Archives(gate.store.home) as archives:
        jobs = find_jobs(paths, options, bookmarks, only_changed=only_changed, archives=archives)
        _check_owners(gate, jobs, owners)
        with (
            rehearsal(gate) if dry_run else nullcontext(gate) as target,
            target.store.connect() as db,
            journals_in_memory(db),
            closing(UndoLog(db, gate.registry.tables)) as undo_log,
        ):
            throttle = Throttle(target, db, undo_log)
            reports = []
            for number, job in enumerate(jobs, 1):
                on_start(job.label, number, len(jobs))
                reports.append(_run(throttle, job, options, owners, agent or job.agent, progress))
            return reports


@contextmanager
def journals_in_memory(db: Database) -> Iterator[None]:
    """Keep savepoints' copies of pages out of temporary files, as one turn changes few pages.

    Changing the setting drops the connection's temporary tables, so make those inside the block.
    """
    db.run("pragma temp_store = memory")
    try:
        yield
    finally:
        db.run("pragma temp_store = default")


def _check_owners(gate: Gate, jobs: list[FileGroup], owners: frozenset[str]) -> None:
    for job in jobs:
        if job.source.kind in ("mail", "calendar") and not owners:
            likely = ", ".join(_likely_owners(job.source.read(unwatched))) or "none"
            raise InvalidInput(
                f"To tell who you talked to, {job.label} needs your own addresses. "
                f"The ones it has most often are: {likely}.",
                hint=f'Put owner_emails = ["you@example.com"] in {gate.store.config_path}, '
                "or pass --me ADDRESS.",
            )


def _likely_owners(records: Iterable[Record]) -> list[str]:
    """The addresses that most of a mailbox's or calendar's first records involve."""
    counts: Counter[str] = Counter()
    for record in islice(records, 5000):
        if isinstance(record, Mail):
            counts.update({party.address for party in (record.sender, *record.recipients)})
        elif isinstance(record, Meeting):
            counts.update(party.address for party in record.parties)
    return [f"{address} ({count})" for address, count in counts.most_common(5)]


@contextmanager
def rehearsal(gate: Gate) -> Iterator[Gate]:
    """Yield a gate to a temporary copy of the store, so that a dry run locks nothing."""
    # This cannot be a `workspace`, whose lock on the folder would stop the store from taking its
    # own.
    with tempfile.TemporaryDirectory(dir=gate.store.home, prefix=PARTIAL) as folder:
        copy_home(gate.store, Path(folder))
        with closing(Store(folder, clock=gate.store.now)) as store:
            yield Gate(store, gate.registry)


def _run(
    throttle: Throttle,
    job: FileGroup,
    options: Options,
    owners: frozenset[str],
    agent: str,
    progress: Progress,
) -> ImportReport:
    with throttle.transaction() as ctx:
        import_id, position = _begin(ctx, job, options, owners)
        sql = "select distinct path from imports where kind = :kind and state = 'done'"
        earlier = [Path(path).name for path in ctx.db.column(sql, kind=job.source.kind)]
    importers: dict[type, Importer] = {}
    records: Iterable[Record] = job.source.read(progress)
    for subject in ctx.registry.subjects.values():
        importers |= subject.importers()
        records = subject.arrange(records, ctx.store, owners)
    records = islice(records, position, None)
    waiting: list[Record] = []
    while throttle.read_ahead(waiting, records):
        with throttle.turn() as ctx, ctx.undoable(f"import {import_id}"):
            ctx.registry.refresh(ctx.db)
            for chunk in throttle.chunks(waiting):
                write_chunk(Ledger(ctx, import_id, agent, owners, earlier), importers, chunk)
                ctx.registry.refresh(ctx.db)
    with throttle.transaction() as ctx:
        for mark in job.bookmarks:
            import_bookmark(Ledger(ctx, import_id, agent, owners, earlier), mark)
        ctx.db.update("imports", import_id, state="done", finished_at=ctx.now)
        audit.record(ctx, job.audited_as, details={"imports": [import_id]})
        return report(ctx, import_id) | {"resumed": position > 0}


def _begin(
    ctx: Context, job: FileGroup, options: Options, owners: frozenset[str]
) -> tuple[int, int]:
    """Start or resume an import, and return its id and how many records to skip."""
    files = [
        # Agents change and delete history files during an import, so only their paths identify
        # them.
        str(path) if job.source.kind == "history" else _stamp(path)
        for path in map(Path.resolve, job.paths)
    ]
    same = (files, options.mapping, options.date_order, options.encoding, sorted(owners))
    identity = hashlib.sha256(repr(same).encode()).hexdigest()
    found = ctx.db.one(
        "select id, position from imports where identity = :identity and state = 'running'",
        identity=identity,
    )
    if found:
        # Positions do not hold for these: a calendar gains past meetings as time goes by, and
        # history goes on from its bookmarks.
        return found["id"], 0 if job.source.kind in ("calendar", "history") else found["position"]
    import_id = ctx.db.value(
        """
        insert into imports (path, kind, format, reading, identity, started_at)
        values (:path, :kind, :format, :reading, :identity, :now) returning id
        """,
        path=job.label.encode(errors="replace").decode(),
        kind=job.source.kind,
        format=job.source.format,
        reading=json.dumps({"details": job.source.details, "columns": job.source.columns}),
        identity=identity,
        now=ctx.now,
    )
    audit.record(ctx, job.audited_as, "started", details={"imports": [import_id]})
    return import_id, 0


def _stamp(path: Path) -> tuple[str, int, int]:
    return str(path), path.stat().st_size, path.stat().st_mtime_ns


def write_chunk(ledger: Ledger, importers: Mapping[type, Importer], chunk: list[Record]) -> None:
    """Store some records, and add their counts, warnings and position to the import's row."""
    db, import_id = ledger.ctx.db, ledger.import_id
    results: Counter[str] = Counter()
    reasons = Counter(
        json.loads(db.value("select reasons from imports where id = :id", id=import_id))
    )
    is_of_files = db.value("select format from imports where id = :id", id=import_id) == PASSED_OVER
    notes = []
    for record, outcome in zip(chunk, write_records(ledger, importers, chunk), strict=True):
        count = record.count if isinstance(record, Skipped) else 1
        results[outcome.result] += count
        if not record.warnings and outcome.result != "skipped":
            continue
        where = {"import_id": import_id, "file": record.file, "line": record.line}
        notes += [where | {"level": "warning", "message": redact(text)} for text in record.warnings]
        if outcome.result == "skipped":
            reasons[outcome.reason] += count
            # Files that were passed over are already grouped by folder, so all of them are listed.
            if reasons[outcome.reason] <= MAX_NOTES / 10 or is_of_files:
                notes.append(where | {"level": "skipped", "message": outcome.reason})
    noted = db.value("select count(*) from _import_notes where import_id = :id", id=import_id)
    db.run_many(
        "insert into _import_notes values (:import_id, :file, :line, :level, :message)",
        notes[: max(0, MAX_NOTES - noted)],
    )
    db.run(
        """
        update imports set position = position + :records, added = added + :added,
          updated = updated + :updated, skipped = skipped + :skipped, reasons = :reasons,
          warnings = warnings + :warnings, new_contacts = new_contacts + :new_contacts,
          newest_at = nullif(max(coalesce(newest_at, ''), :newest_at), '')
        where id = :id
        """,
        id=import_id,
        records=len(chunk),
        reasons=json.dumps(reasons),
        warnings=sum(len(record.warnings) for record in chunk),
        new_contacts=ledger.new_contacts,
        newest_at=max(getattr(record, "occurred_at", "") or "" for record in chunk),
        **{name: results[name] for name in ("added", "updated", "skipped")},
    )


def import_bookmark(ledger: Ledger, mark: Bookmark) -> ImportOutcome:
    ledger.ctx.db.run(
        """
        insert into _bookmarks (path, version, format, state)
        values (:path, :version, :format, :state)
        on conflict (path) do update set version = :version, format = :format, state = :state
        """,
        path=mark.path,
        version=mark.version,
        format=mark.format,
        state=json.dumps(mark.state),
    )
    return UNCOUNTED


def import_sources(gate: Gate) -> str:
    """The upkeep job that reads whatever is new in the `sources` of the settings."""
    added, problems = 0, []
    for source in gate.store.settings.sources:
        try:
            path = gate.store.home / Path(source).expanduser()
            reports = import_files(gate, [path], Options(), only_changed=True)
            added += sum(report["added"] for report in reports)
        except InvalidInput as error:
            problems.append(str(error))
    if problems:
        raise InvalidInput(" ".join(problems), hint="")
    return f"{added} added"
