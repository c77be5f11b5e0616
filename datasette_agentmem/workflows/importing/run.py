"""Running an import: recognising the files, then writing their records a chunk at a time."""

import hashlib
import json
import sqlite3
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ...core import audit
from ...core.context import Context
from ...core.errors import InvalidInput
from ...core.files import PARTIAL
from ...core.gate import Gate
from ...core.store import Store
from ...formats.detect import is_mail, open_source
from ...formats.records import (
    Entry,
    Mail,
    Meeting,
    Options,
    Person,
    Record,
    Settled,
    Skipped,
    Source,
    listed,
)
from ..backup.snapshot import copy_home
from ..portable.reading import import_entry
from ..portable.scratch import taken_aside
from ..reindex import reindex
from .conversations import import_mail, import_meeting, likely_owners, sent_first
from .history import Report, report
from .ledger import Ledger, Outcome
from .people import import_person

CHUNK_RECORDS = 200
#: Every record is counted, but only this many are listed with their lines.
MOST_NOTES = 1000

_SUFFIXES: tuple[str, ...] = (".csv", ".tsv", ".vcf", ".json", ".jsonl", ".mbox", ".eml", ".ics")
_SUFFIXES += (".vcard", ".ndjson", ".ical")
_ORDER = ("export", "contacts", "mail", "calendar")
_IMPORTERS: dict[type, Callable[[Ledger, Any], Outcome]] = {
    Entry: import_entry,
    Settled: lambda *_: Outcome("added"),
    Person: import_person,
    Mail: import_mail,
    Meeting: import_meeting,
    Skipped: lambda _, record: Outcome("skipped", record.reason),
}

Progress = Callable[[str, float], None]


@dataclass
class _Job:
    paths: list[Path]
    source: Source

    @property
    def audited_as(self) -> str:
        return "import.export" if self.source.kind == "export" else "import"

    @property
    def label(self) -> str:
        return str(self.paths[0]) + (f" and {len(self.paths) - 1} more" if self.paths[1:] else "")


def import_files(
    gate: Gate,
    paths: Sequence[Path],
    options: Options,
    *,
    owner_emails: Sequence[str] = (),
    dry_run: bool = False,
    progress: Progress = lambda label, share: None,
) -> list[Report]:
    """Import contacts, then mail, then calendars. Nothing starts unless all are recognised."""
    with gate.store.connect():
        options = replace(options, zone=gate.store.zone, now=gate.store.now())
    owners = frozenset(
        a.strip().lower() for a in (*owner_emails, *gate.store.settings.owner_emails)
    )
    jobs = _jobs(paths, options)
    for job in jobs:
        if job.source.kind in ("mail", "calendar") and not owners:
            likely = ", ".join(likely_owners(job.source.read(lambda share: None))) or "none"
            raise InvalidInput(
                f"To tell who you talked to, {job.label} needs your own addresses. "
                f"The ones it has most often are: {likely}.",
                hint=f'Put owner_emails = ["you@example.com"] in {gate.store.config_path}, '
                "or pass --me ADDRESS.",
            )
    with _rehearsal(gate) if dry_run else nullcontext(gate) as target:
        return [_run(target, job, options, owners, progress) for job in jobs]


def _jobs(paths: Sequence[Path], options: Options) -> list[_Job]:
    jobs = []
    for path in paths:
        if not path.is_dir():
            jobs.append(_Job([path], open_source(path, options)))
            continue
        before = len(jobs)
        for file in sorted(f for f in path.rglob("[!.]*") if f.is_file()):
            # An export's folder holds pictures and pages too, and mail under any name.
            if file.suffix.lower() in _SUFFIXES or is_mail(file):
                try:
                    jobs.append(_Job([file], open_source(file, options)))
                except InvalidInput as error:
                    unread = Skipped(
                        reason="not a file that can be imported", warnings=[str(error)]
                    )
                    jobs.append(_Job([file], Source("contacts", "unknown", listed([unread]))))
        if all(job.source.format == "unknown" for job in jobs[before:]):
            raise InvalidInput(f"{path} has no file to import.", hint="Name the files themselves.")
    # All the mail is one import, so that Sent can vouch for Inbox whichever comes first.
    mail = [job for job in jobs if job.source.kind == "mail"]
    if len(mail) > 1:
        jobs = [job for job in jobs if job.source.kind != "mail"] + [_joined(mail)]
    return sorted(jobs, key=lambda job: _ORDER.index(job.source.kind))


def _joined(jobs: list[_Job]) -> _Job:
    def read(progress: Callable[[float], None]) -> Iterator[Record]:
        for done, job in enumerate(jobs):
            yield from job.source.read(partial(overall, progress, done))

    def overall(progress: Callable[[float], None], done: int, share: float) -> None:
        progress((done + share) / len(jobs))

    return _Job([job.paths[0] for job in jobs], replace(jobs[0].source, read=read))


@contextmanager
def _rehearsal(gate: Gate) -> Iterator[Gate]:
    """A throwaway copy of the store, on which a dry run gives the true counts and locks nothing."""
    with tempfile.TemporaryDirectory(dir=gate.store.home, prefix=PARTIAL) as folder:
        copy_home(gate.store, Path(folder))
        with closing(Store(folder, clock=gate.store.now)) as store:
            yield Gate(store, gate.registry)


def _run(
    gate: Gate, job: _Job, options: Options, owners: frozenset[str], progress: Progress
) -> Report:
    with gate.owners_transaction() as ctx:
        import_id, position = _begin(ctx, job, options, owners)
    records = job.source.read(lambda share: progress(job.label, share))
    records = taken_aside(gate.store, sent_first(records, owners, gate.store.home))
    records = islice(records, position, None)
    while chunk := list(islice(records, CHUNK_RECORDS)):
        with gate.owners_transaction() as ctx:
            reindex(ctx.db)
            _write(Ledger(ctx, import_id, owners), chunk)
            reindex(ctx.db)
        # Other writers poll for the lock every few milliseconds, and must find it free.
        time.sleep(0.006)
    with gate.owners_transaction() as ctx:
        ctx.db.run(
            "update imports set state = 'done', finished_at = :now where id = :id",
            id=import_id,
            now=ctx.now,
        )
        audit.record(ctx, job.audited_as, details={"imports": [import_id]})
        return report(ctx, import_id) | {"resumed": position > 0}


def _begin(ctx: Context, job: _Job, options: Options, owners: frozenset[str]) -> tuple[int, int]:
    """The import's id, and how many records it has done if it is one that was interrupted."""
    files = [(str(p.resolve()), p.stat().st_size, p.stat().st_mtime_ns) for p in job.paths]
    same = (files, options.mapping, options.date_order, options.encoding, sorted(owners))
    identity = hashlib.sha256(repr(same).encode()).hexdigest()
    found = ctx.db.one(
        "select id, position from imports where identity = :identity and state = 'running'",
        identity=identity,
    )
    if found:
        # A calendar gains past meetings as time goes by, so its positions do not hold.
        return found["id"], 0 if job.source.kind == "calendar" else found["position"]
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


def _write(ledger: Ledger, chunk: list[Record]) -> None:
    db, import_id = ledger.ctx.db, ledger.import_id
    results: Counter[str] = Counter()
    reasons = Counter(
        json.loads(db.value("select reasons from imports where id = :id", id=import_id))
    )
    notes = []
    for record in chunk:
        try:
            with db.attempt():
                outcome = _IMPORTERS[type(record)](ledger, record)
        except sqlite3.IntegrityError as error:
            outcome = Outcome("skipped", "could not be stored")
            record.warnings.append(str(error))
        results[outcome.result] += 1
        where = {"import_id": import_id, "file": record.file, "line": record.line}
        notes += [where | {"level": "warning", "message": text} for text in record.warnings]
        if outcome.result == "skipped":
            reasons[outcome.reason] += 1
            if reasons[outcome.reason] <= MOST_NOTES / 10:
                notes.append(where | {"level": "skipped", "message": outcome.reason})
    noted = db.value("select count(*) from _import_notes where import_id = :id", id=import_id)
    db.run_many(
        "insert into _import_notes values (:import_id, :file, :line, :level, :message)",
        notes[: max(0, MOST_NOTES - noted)],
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
        newest_at=max(getattr(record, "occurred_at", "") for record in chunk),
        **{name: results[name] for name in ("added", "updated", "skipped")},
    )
