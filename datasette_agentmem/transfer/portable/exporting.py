"""Writing a home out as records, from one snapshot."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

from ...core.errors import InvalidInput
from ...core.gate.gate import Gate
from ...core.operations.context import OWNER_NAME
from ...core.operations.record_types import Data
from ...core.storage import inventory
from ...core.storage.database import Database, translate_errors
from ...core.storage.files import atomic_write, set_aside
from ...core.storage.integrity import damage_in
from ...formats import portable
from ...maintenance.backup.snapshot import MAIN, STATE, Snapshot, snapshot


class Exported(TypedDict):
    path: str
    #: How many there are of each type.
    records: dict[str, int]
    #: What is wrong with each damaged scratch file that is not in it.
    left_out: dict[str, str]
    #: Where the export that was at `path` is now, if it has tables that this one lacks.
    kept: str | None


def export(gate: Gate, path: Path) -> Exported:
    if path.is_dir():
        path /= "agentmem-export.json"
    if path.exists() and path.stat().st_size and not _is_export(path):
        raise InvalidInput(
            f"{path} exists, and is not an export that could be replaced.",
            hint="Choose a new name.",
        )
    counts: Counter[str] = Counter()

    def counted(records: Iterator[Data]) -> Iterator[Data]:
        for record in records:
            counts[record["record"]] += 1
            yield record

    gate.call(OWNER_NAME, "approvals.recover", {})
    # This opens the credentials file first, because the snapshot would block its switch to WAL
    # mode.
    gate.store.credentials.server_url()
    with (
        atomic_write(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace") as file,
        snapshot(gate.store) as taken,
    ):
        opened, left_out = _sound_files(gate.store.home, taken)
        portable.write(file, counted(_records(gate, opened)))
        file.flush()
        lacking = [*left_out, *inventory.losses(gate.store.home)]
        has_more = _scratch_tables(path, lacking) - _scratch_tables(draft, lacking)
        kept = str(set_aside(path)) if has_more else None
    return {"path": str(path), "records": dict(counts), "left_out": left_out, "kept": kept}


def _sound_files(home: Path, taken: Snapshot) -> Snapshot:
    """Leave out damaged scratch files before writing, so that no table is exported in part."""
    left_out = {name: why for name, why in taken.left_out.items() if name.startswith("scratch/")}
    for name, db in taken.opened.items():
        if name.startswith("scratch/") and (problem := damage_in(db)):
            left_out[name] = f"{home / name} is damaged ({problem})."
    opened = {name: db for name, db in taken.opened.items() if name not in left_out}
    return Snapshot(opened, left_out)


def _scratch_tables(path: Path, files: list[str]) -> set[bytes]:
    """Return the tables that an export has from some scratch files. Each record is on one line."""
    starts = tuple(
        json.dumps({"record": "scratch_table", "agent": Path(name).stem})[:-1].encode()
        for name in files
        if name.startswith("scratch/")
    )
    if not (starts and path.exists()):
        return set()
    with path.open("rb") as file:
        return {line.partition(b', "sql"')[0] for line in file if line.startswith(starts)}


def _is_export(path: Path) -> bool:
    if STATE.fullmatch(path.name):
        return False
    with path.open("rb") as file:
        return portable.FORMAT.encode() in file.read(100)


def _records(gate: Gate, opened: dict[str, Database]) -> Iterator[Data]:
    for name, db in opened.items():
        db.connection.text_factory = lambda data: data.decode(errors="replace")
        with translate_errors(gate.store.home / name):
            for kind in gate.registry.record_types.values() if name == MAIN else ():
                yield from ({"record": kind.name} | one for one in kind.records(gate.context(db)))
            for subject in gate.registry.subjects.values():
                yield from subject.export_file(name, db)
