import json
import sqlite3
from contextlib import closing

import pytest
from hangs import failing_on_a_hang
from support import column, refused

from datasette_agentmem.core.text.quoting import JOURNAL_MARK
from datasette_agentmem.formats import notes
from datasette_agentmem.formats.records import Options, unwatched
from datasette_agentmem.transfer.importing.run import import_files

MEMORY = """\
---
title: x
---
# MEMORY.md - Long-Term Memory

## People
- Kim lives at 4 Elm St <!-- importance: 9 --> <!-- project: move -->
- Ana runs the shop
  - closed on Mondays

### Family
**Birthdays:**
- Priya: 9 April
- **Name:**

## Deploying
Run this, and
then wait:

```sh
# not a heading
- not a bullet <!-- nor a comment -->
```

| Host | Port |
|---|---|
| nas | 8080 |

<!-- openclaw:dreaming:light:start -->
- A generated report
<!-- openclaw:dreaming:light:end -->
"""


@pytest.fixture
def load(gate, tmp_path):
    def load(files, *, options=None, only=None, encoding="utf-8"):
        for name, text in files.items():
            (tmp_path / "w" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "w" / name).write_bytes(text.encode(encoding))
        return import_files(gate, [tmp_path / "w" / (only or "")], Options(**options or {}))[0]

    return load


@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_memory_file(load, sql, ending, encoding):
    load({"MEMORY.md": MEMORY.replace("\n", ending), "SOUL.md": "- Be kind"}, encoding=encoding)
    code = "```sh\n# not a heading\n- not a bullet <!-- nor a comment -->\n```"
    assert sql("select source, text, importance, project from facts order by id") == [
        ("MEMORY.md:7", "People: Kim lives at 4 Elm St", 9, "move"),
        ("MEMORY.md:8", "People: Ana runs the shop\n- closed on Mondays", 5, None),
        ("MEMORY.md:13", "People › Family › Birthdays: Priya: 9 April", 5, None),
        ("MEMORY.md:17", f"Deploying: Run this, and\nthen wait:\n{code}", 5, None),
        ("MEMORY.md:27", "Deploying: Host: nas; Port: 8080", 5, None),
    ]


def test_importing_again_respects_what_happened_since(load, owner, agent, sql):
    load({"MEMORY.md": MEMORY})
    owner.forget(1)
    assert "pending" not in agent.call("memory.update", id=2, text="Ana sold the shop")
    agent.remember("The NAS is on 9090", supersedes=[5])
    before = sql("select * from memories")
    again = load({"MEMORY.md": "\n\n" + MEMORY.partition("---\n# ")[2].join(["# ", ""])})
    assert (again["added"], again["reasons"]["forgotten"]) == (0, 1)
    assert sql("select * from memories") == before


def test_user_file_keeps_superseded_bullets_as_history(load, agent, sql):
    bullet = "<!-- observed: {} | status: {} -->\n\n- Lives in {}\n".format
    load({"USER.md": bullet("2024-01-05", "active", "Oslo")})
    load({"USER.md": bullet("2024-01-05", "superseded", "Oslo") + bullet("soon", "active", "Lima")})
    assert column(agent.recall("lives"), "text") == ["Lives in Lima"]
    assert column(agent.recall("lives", as_of="2025-01-01"), "text") == ["Lives in Oslo"]
    assert "'soon' is not a date" in str(sql("select message from _import_notes"))


def test_hermes_entries(load, sql):
    load({"memories/MEMORY.md": "One\n- with a list\n§\nTwo\n"})
    assert sql("select source, text from facts order by id") == [
        ("MEMORY.md:1", "One\n- with a list"),
        ("MEMORY.md:4", "Two"),
    ]


def test_daily_notes_tasks_and_the_journal(home, load, agent, owner, sql):
    (home / "config.toml").write_text('timezone = "Asia/Tokyo"')
    files = {
        "memory/2026-06-14.md": "# 2026-06-14\n## 7:30pm Dinner\nMet [Ana](x)\n## Later\n- Slept",
        "memory/2026-06-15-trip.md": "## Later\n- Slept",
        "HEARTBEAT.md": "# Heartbeat\nKeep it short.\n- [ ] Check mail\n  - urgent only\n- [x] Pay",
    }
    first = load(files)
    assert sql("select occurred_at, source from episodes order by id") == [
        ("2026-06-14T10:30:00Z", "memory/2026-06-14.md:3"),
        ("2026-06-14T03:00:00Z", "memory/2026-06-14.md:5"),
        ("2026-06-15T03:00:00Z", "memory/2026-06-15-trip.md:2"),
    ]
    assert sql("select title, status from tasks") == [("Check mail", "open"), ("Pay", "done")]
    assert agent.call("tasks.get", id=1)["payload"] == {
        "text": "Check mail\n- urgent only",
        "source": "HEARTBEAT.md:3",
    }
    journal = agent.call("journal", date="yesterday")["text"]
    assert journal.endswith("- 12:00 Later: Slept\n- 19:30 7:30pm Dinner: Met \\[Ana](x)\n")
    assert "## Tasks\n\n- 21:00 Pay" in agent.call("journal")["text"]
    assert load({"memory/2026-06-13.md": journal})["added"] == 0
    owner.call("agents.set_scopes", name="main", scopes=["costs:read"])
    assert "Nothing was recorded" in agent.call("journal")["text"]
    owner.call("imports.undo", id=first["id"])
    assert sql("select (select count(*) from tasks), count(*) from memories") == [(0, 0)]


def test_untidy_notes(load, sql):
    day = (
        "## 09:00 Shipped it\n## Plans\n• Mood: 🙂\n- [ ] Call Bo\n<!-- - Run `old` -->\n"
        f"# 2026-06-01\n{JOURNAL_MARK}\n## Facts\n- Ours\n# Evening\nRead"
    )
    load({"my-dreaming-app/memory/2026-06-01.md": day, "memory/tools.md": "Uses vim"})
    assert {text for (text,) in sql("select text from memories")} == {
        "09:00 Shipped it",
        "Plans: Mood: 🙂",
        "Plans: [ ] Call Bo",
        "Evening: Read",
        "Uses vim",
    }


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("<!-- " * 200_000, "<!-- " * 200_000),
        (f"a <!-- {'a' * 1_000_000} -->", "a"),
        ("---\na: b\n" + "-a: b\n" * 100, "a: b\n" + "-a: b\n" * 100),
    ],
    ids=["unclosed comments", "long comment", "unclosed front matter"],
)
def test_repetitive_markdown_does_not_hang_the_reader(tmp_path, text, kept):
    # A pattern that backtracked would take 10**11 steps on a comment, and 2**100 on front matter.
    with failing_on_a_hang():
        source = notes.read(tmp_path / "MEMORY.md", "facts", text, Options())
        _, note = source.read(unwatched)
    assert note.text.split() == kept.split()


def test_json_facts_are_found_and_scaled(load, sql):
    rows = [
        {"memory": "Old", "importance": 0.5, "superseded_by": 2, "created_at": 1740000000},
        {"memory": "New", "importance": 1, "superseded_by": None, "created_at": "1750000000"},
    ]
    entity = {"name": "Al", "entityType": "person", "observations": ["Always late"]}
    load(
        {
            "a.json": json.dumps({"results": rows, "relations": [{"source": "x"}] * 3}),
            "b.json": json.dumps({"entities": [entity], "relations": []}),
        }
    )
    columns = "text, importance, superseded_at is null, substr(occurred_at, 1, 7)"
    old, new, _, observed = sql(f"select {columns} from memories order by id")
    assert (old, new) == (("Old", 5, 0, "2025-02"), ("New", 10, 1, "2025-06"))
    assert observed[0] == "Al: Always late"


def test_mcp_memory_server(load, agent):
    lines = [
        {"type": "entity", "name": "Ana", "entityType": "person", "observations": ["Likes tea"]},
        {"type": "relation", "from": "Ana", "to": "Acme", "relationType": "works at"},
    ]
    files = {"memory.json": "\n".join(map(json.dumps, lines))}
    assert [load(files)["added"] for _ in range(2)] == [3, 0]
    assert set(column(agent.recall("Ana"), "text")) == {
        "Ana",
        "Ana: Likes tea",
        "Ana works at Acme",
    }


def test_mem0(load, sql):
    item = {"id": "1", "memory": "Is vegan", "user_id": "al", "categories": ["food"]}
    item |= {"created_at": "2025-03-01T10:00:00.123456-08:00", "updated_at": None}
    report = load({"mem0.json": json.dumps({"next": "https://example.com/2", "results": [item]})})
    assert (report["format"], report["warnings"]) == ("mem0", 1)
    assert sql("select text, tags, occurred_at, source from facts") == [
        ("al: Is vegan", '["food"]', "2025-03-01T18:00:00Z", "mem0.json:1 (user al)")
    ]


def test_any_table_of_facts_through_a_mapping(load, tmp_path, sql):
    mapped = {"mapping": {"Body": "text", "w": "importance"}}
    load(
        {"a.json": '[{"body": "From JSON", "w": 0.8}, {"body": ""}]'}, options=mapped, only="a.json"
    )
    with closing(sqlite3.connect(tmp_path / "w/b.db")) as db, db:
        db.execute("create table keys (text)")
        db.execute("create table notes as select 'From SQL' as body, 'vast' as w, 'a,b' as tags")
    assert "keys, notes" in refused("invalid_input", load, {}, only="b.db")
    assert "--map" in refused("invalid_input", load, {}, only="b.db", options={"table": "notes"})
    assert load({}, only="b.db", options=mapped | {"table": "notes"})["warnings"] == 1
    assert sql("select text, importance, tags from facts order by id") == [
        ("From JSON", 8, "[]"),
        ("From SQL", 5, '["a", "b"]'),
    ]
