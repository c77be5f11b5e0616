"""A backup of a home with work that can still be undone or approved, and what each step then does.

`python tests/released_history.py FOLDER` records one with the release that is installed. FOLDER
is a place to work in. It must not exist, and its name ends up in the recording.
"""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from transcripts import append, claude, reply

from datasette_agentmem import AgentMem

RELEASED = Path(__file__).parent / "released"
SETTINGS = 'timezone = "UTC"\nsemantic_model = "off"\nowner_emails = ["me@example.com"]\n'
FILES = {
    "club.csv": "Name,Email,Company,Tags,Last contacted\nUncle Vic,,,family,\nSam,,,,\nSam,,,,\n"
    "Zoë O'Neil,zoe@example.com,Oar & Co,rowing,2026-01-05\nPia Lund,pia@example.com,,,\n",
    "work.csv": "Name,Phone\nPia Lund,+49 30 901820\n",
    "both.vcf": "BEGIN:VCARD\nVERSION:3.0\nFN:Pia Lund\nEMAIL:pia@example.com\nTITLE:Cox\n"
    "TEL:+49 30 901820\nEND:VCARD\n",
    "sent.mbox": "From me Mon Jan  5 10:00:00 2026\nFrom: me@example.com\n"
    "To: Ola Berg <ola@example.com>, zoe@example.com\nSubject: Oars\nMessage-ID: <1@example.com>\n"
    "Date: Mon, 05 Jan 2026 10:00:00 +0000\n\nHello\n",
    "MEMORY.md": "- The boathouse opens at six\n- The ferry stops in winter\n",
    "HEARTBEAT.md": "- [ ] Varnish the oars\n- [x] Pay the club\n",
    "memory.json": '{"type": "entity", "name": "Skiff", "entityType": "boat", "observations": []}\n'
    '{"type": "relation", "from": "Ola", "to": "Bergen", "relationType": "lives in"}\n',
}


def counts(home):
    """How many rows each table of content has, where it has any."""
    with closing(sqlite3.connect(home / "agentmem.db")) as db:
        listed = "select name from pragma_table_list where type = 'table' and schema = 'main'"
        names = [name for (name,) in db.execute(listed) if not name.startswith(("_", "s"))]
        found = {name: db.execute(f"select count(*) from {name}").fetchone()[0] for name in names}
    bookkeeping = ("audit_log", "memory_lines", "task_lines")
    return {name: n for name, n in sorted(found.items()) if n and name not in bookkeeping}


def outcome(reply):
    return {name: reply[name] for name in ("state", "kept") if name in reply}


def _agentmem(home, *args):
    from support import run

    done = run("agentmem", "--home", home, "--json", *args)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def _write_files(folder):
    folder.mkdir(parents=True)
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    append(folder / "chat.jsonl", claude("user", "Please fix the lamp"), reply("It is fixed", "c1"))
    with AgentMem(folder / "other", "main") as other:
        first = other.add_task("Buy paint")["id"]
        other.add_task("Paint the hull", depends_on=[first])
        other.claim_task(id=first)
        other.call("memory.add_procedure", name="Launch", steps=["Lift", "Push"])
        other.add_contact("Finn Dahl", emails=["finn@example.com"], tags=["rowing"])
    _agentmem(folder / "other", "export", folder / "other.json")
    shutil.rmtree(folder / "other")
    return [*FILES, "chat.jsonl", "other.json"]


def _reflection(agent, said, text):
    agent.add_messages("talk", [{"speaker": "user", "text": said}])
    bundle = agent.call("reflection.gather")
    source = next(one["id"] for one in bundle["sources"] if one["text"] == said)
    candidates = [{"text": text, "quote": said, "source": source}]
    return agent.call("reflection.submit", bundle=bundle["bundle"], candidates=candidates)


def _live_in(home, files, names):
    """Returns the steps that are left to take: each is an operation and an id."""
    with AgentMem(home, owner=True) as owner, AgentMem(home, "main") as agent:
        agent.remember(subject="Ola", predicate="lives_in", object="Oslo", occurred_at="2020-01-01")
        imports = [_agentmem(home, "import", files / name)["rows"][0]["id"] for name in names]
        cycle = _reflection(agent, "I am allergic to walnuts", "Robin is allergic to walnuts")
        ana, twin, bo, other, gone = (
            agent.add_contact(name, emails=[f"p{n}@example.org"], title=f"Job {n}")["id"]
            for n, name in enumerate(["Ana Silva", "Ana Silva", "Bo Ek", "Bo Ek", "Cy Roe"])
        )
        agent.log_interaction(twin, "call")
        owner.call("crm.merge_contacts", contact=ana, other=twin)
        # What has changed since its import stays.
        owner.call("crm.update_contact", contact="zoe@example.com", title="Stroke")
        owner.call("policy.set", operation="reflection.submit", decision="ask")
        task = {"id": agent.add_task("Sell the trailer")["id"]}
        fact = owner.remember("The gate code is 12")["id"]
        undoable = [
            agent.call("crm.delete_contact", contact=agent.add_contact("Di Park")["id"]),
            agent.scratch_write(["create table boats (name)", "insert into boats values ('Tern')"]),
        ]
        for one in undoable:
            owner.call("approvals.approve", id=one["proposal_id"])
        draft = agent.scratch_write(["create table trips (km)"])
        agent.scratch_write(["insert into trips values (12)"], extends=draft["proposal_id"])
        bins = agent.add_task("Bins", remind_at="7pm", repeat="weekly", contacts=[ana])["id"]
        waiting = [
            draft,
            agent.call("approvals.request", title="Email the club", details="About the fees"),
            agent.forget(agent.remember("Kim lives at 4 Elm St")["id"]),
            agent.call("memory.update", id=fact, text="The gate code is 34"),
            agent.call("crm.merge_contacts", contact=bo, other=other),
            agent.call("crm.delete_contact", contact=gone),
            agent.batch([{"operation": "tasks.delete", "args": task}]),
            agent.scratch_write(["create table oars (n)", "insert into oars values (random())"]),
            _reflection(agent, "I row every Sunday", "Robin rows every Sunday"),
        ]
    return [
        *(("approvals.approve", one["proposal_id"]) for one in waiting),
        *(("approvals.undo", one["proposal_id"]) for one in undoable),
        ("tasks.complete", bins),
        ("crm.unmerge_contacts", twin),
        ("reflection.undo", cycle["id"]),
        *(("imports.undo", import_id) for import_id in reversed(imports)),
    ]


def record(folder):
    home, files = folder / ".agentmem", folder / "files"
    names = _write_files(files)
    home.mkdir()
    (home / "config.toml").write_text(SETTINGS)
    steps = _live_in(home, files, names)
    with closing(sqlite3.connect(home / "agentmem.db")) as db:
        (version,) = db.execute("select max(version) from schema_migrations").fetchone()
    released = RELEASED / f"history-{version:04}"
    shutil.copytree(files, released / "files")
    with AgentMem(home, owner=True) as owner:
        given = {
            "now": datetime.now(UTC).isoformat(),
            "token": owner.call("agents.add", name="remote")["token"],
            "share": owner.call("shares.add", query="contacts_by_tags")["url"].rpartition("/")[2],
            "counts": counts(home),
        }
        _agentmem(home, "backup", released / "backup.zip")
        given["steps"] = [
            {"operation": name, "id": id, "reply": outcome(owner.call(name, id=id))}
            | {"counts": counts(home)}
            for name, id in steps
        ]
    (released / "given.json").write_text(json.dumps(given, indent=1) + "\n")
    shutil.rmtree(folder)


if __name__ == "__main__":
    record(Path(sys.argv[1]))
