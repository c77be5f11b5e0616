"""Homes in released formats, kept as SQL text with what each must still hold.

After a release that adds a migration, `python tests/released_home.py` records one more.
"""

import json
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from support import run

from datasette_agentmem import AgentMem
from datasette_agentmem.cli.demo_data import fill
from datasette_agentmem.core.storage.database import quoted
from datasette_agentmem.core.storage.files import bundled

RELEASED = Path(__file__).parent / "released"
NEWEST = RELEASED / f"home-{max(bundled('migrations').glob('*.sql')).name[:4]}"
VCARD = "BEGIN:VCARD\nVERSION:3.0\nFN:Ilse Marten\nTEL:+49 30 901820\nX-PET:Bruno\nEND:VCARD\n"


def as_sql(path):
    """Unlike `iterdump`, this keeps row ids, the file's marks and the search index as it is."""
    with closing(sqlite3.connect(path)) as db:
        for mark in ("application_id", "user_version"):
            yield f"pragma {mark} = {db.execute(f'pragma {mark}').fetchone()[0]};"
        yield "begin;"
        schema = db.execute(
            "select type, name, sql from sqlite_master where sql not null"
        ).fetchall()
        tables = {n: (kind, wr) for _, n, kind, _, wr, _ in db.execute("pragma main.table_list")}
        tables = {name: tables[name] for kind, name, _ in schema if kind == "table"}
        for _, name, sql in schema:
            if name in tables and tables[name][0] != "shadow" and name != "sqlite_sequence":
                yield f"{sql};"
        for name in sorted(tables, key="sqlite_sequence".__eq__):
            kind, without_rowid = tables[name]
            if kind == "virtual":
                continue
            if kind == "shadow" or name == "sqlite_sequence":
                yield f"delete from {name};"
            columns = db.execute("select name, pk from pragma_table_info(?)", [name]).fetchall()
            names = ["rowid"] * (not without_rowid and not any(pk for _, pk in columns))
            names += [quoted(column) for column, _ in columns]
            values = " || ', ' || ".join(f"quote({column})" for column in names)
            if rows := [
                f"({row})" for (row,) in db.execute(f"select {values} from {quoted(name)}")
            ]:
                yield f"insert into {quoted(name)} ({', '.join(names)}) values"
                yield ",\n".join(rows) + ";"
        yield from (f"{sql};" for kind, _, sql in schema if kind != "table")
        yield "commit;"


def revive(released, home):
    for script in released.rglob("*.sql"):
        path = home / script.relative_to(released).with_suffix(".db")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        with closing(sqlite3.connect(path)) as db:
            db.executescript(script.read_text(encoding="utf-8"))
    shutil.copy(released / "config.toml", home)
    (home / "config.toml").chmod(0o600)


def live_in(home):
    """The demo, cut short, with what it leaves out. Returns the secrets that were shown once."""
    (home / "config.toml").write_text('timezone = "Europe/Lisbon"\nsemantic_model = "off"\n')
    fill(home)
    with closing(sqlite3.connect(home / "agentmem.db")) as db, db:
        for table in ("api_calls", "interactions"):
            db.execute(f"delete from {table} where id % 16 != 1")
    with AgentMem(home, owner=True) as owner, AgentMem(home, "second") as second:
        second.remember("The spare key is under the heron", private=True, tags=["home"])
        second.call("tasks.add", title="Only once", idempotency_key="once")
        owner.forget(owner.remember("Kim lives at 4 Elm St")["id"])
        owner.call("policy.set", agent="main", operation="memory.forget", decision="deny")
        owner.call("costs.set_price", model="local", input_usd=1, output_usd=2)
        owner.call("crm.merge_contacts", contact=10, other=11)
        owner.call("findings.scan")
        token = owner.call("agents.add", name="remote")["token"]
        link = owner.call("shares.add", query="contacts_by_tags", params={"tags": "investor"})
    (home / "phone.vcf").write_text(VCARD)
    assert run("agentmem", "import", "phone.vcf", "--home", home, cwd=home).returncode == 0
    return {"token": token, "share": link["url"].rpartition("/")[2]}


def record(released):
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        given = live_in(home) | {"now": datetime.now(UTC).isoformat()}
        released.mkdir()
        assert run("agentmem", "export", released / "export.json", "--home", home).returncode == 0
        (released / "given.json").write_text(json.dumps(given, indent=2) + "\n")
        shutil.copy(home / "config.toml", released)
        for path in home.rglob("*.db"):
            script = released / path.relative_to(home).with_suffix(".sql")
            script.parent.mkdir(exist_ok=True)
            temporary = re.escape(str(home.resolve().parent)) + r"/\w+"
            text = re.sub(temporary, "/imported", "\n".join(as_sql(path)))
            script.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    record(NEWEST)
