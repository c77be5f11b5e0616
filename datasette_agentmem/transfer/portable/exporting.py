"""Writing a home out as records, from one snapshot."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

from ...core.errors import InvalidInput
from ...core.gate.gate import Gate
from ...core.operations.context import OWNER_NAME
from ...core.operations.record_types import Data
from ...core.storage.database import Database, translate_errors
from ...core.storage.files import atomic_write
from ...formats import portable
from ...maintenance.backup.snapshot import MAIN, STATE, snapshot


class Exported(TypedDict):
    path: str
    #: How many there are of each type.
    records: dict[str, int]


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
    # Before the snapshot, which locks out a first connection to a file not yet in WAL mode.
    gate.store.credentials.server_url()
    with (
        atomic_write(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace") as file,
        snapshot(gate.store) as opened,
    ):
        portable.write(file, counted(_records(gate, opened)))
    return {"path": str(path), "records": dict(counts)}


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
