import json
import sqlite3
from contextlib import closing

import pytest
import zstandard
from transcripts import MODEL

from datasette_agentmem.formats.records import Options
from datasette_agentmem.transfer.importing.run import import_files

USAGE = {"input": 1000, "output": 50, "cost": {"total": 0}}


@pytest.fixture
def load(gate):
    return lambda path: import_files(gate, [path], Options())


@pytest.fixture
def agent_folder(tmp_path):
    folder = tmp_path / "agents/main"
    (folder / "sessions/cold").mkdir(parents=True)
    (folder / "agent").mkdir()
    change(folder, "create table transcript_events (session_id, seq, event_json, event_zstd)")
    change(folder, "create table session_windows (session_id, session_key)")
    columns = "session_id, generation, last_seq, archive_name, archive_blob"
    change(folder, f"create table session_transcript_cold_archives ({columns})")
    return folder


def change(folder, statement, *values):
    with closing(sqlite3.connect(folder / "agent/openclaw-agent.sqlite")) as db, db:
        db.execute(statement, values)


def event(name, role, text, **more):
    message = {"role": role, "content": text, **more}
    at = "2026-06-01T10:00:00.000Z"
    return json.dumps({"type": "message", "id": name, "timestamp": at, "message": message})


def exchange(session):
    return [
        json.dumps({"type": "session", "id": session}),
        event(f"{session}1", "user", f"Asked in {session}"),
        event(f"{session}2", "assistant", f"Answered in {session}", model=MODEL, usage=USAGE),
    ]


def freeze(folder, session, *, key="agent:main:main", as_file=True):
    lines = [{"kind": "header", "version": 1, "sessionId": session, "generation": "g"}]
    for seq, text in enumerate(exchange(session)):
        lines.append({"kind": "event", "row": {"seq": seq, "event_json": text}})
    lines.append({"kind": "fts", "row": {"text": "Only an index", "role": "user"}})
    packed = zstandard.compress("".join(f"{json.dumps(line)}\n" for line in lines).encode())
    path = folder / f"sessions/cold/{session}.jsonl.zst"
    if as_file:
        path.write_bytes(packed)
    if key:
        change(folder, "insert into session_windows values (?, ?)", session, key)
        row = "insert into session_transcript_cold_archives values (?, 'g', 2, ?, ?)"
        change(folder, row, session, path.name, None if as_file else packed)
    return path


def go_live(folder, session, events):
    for seq, text in enumerate(events):
        change(folder, "insert into transcript_events values (?, ?, ?, null)", session, seq, text)


def stored(sql):
    texts = [text for (text,) in sql("select text from messages order by text")]
    return texts, sql("select count(*) from api_calls")[0][0]


@pytest.mark.parametrize("first", [".", "agent/openclaw-agent.sqlite"])
def test_cold_storage_is_read_once_from_blobs_and_files(agent_folder, load, sql, first):
    freeze(agent_folder, "a")
    freeze(agent_folder, "b", as_file=False)
    expected = ["Answered in a", "Answered in b", "Asked in a", "Asked in b"], 2
    load(agent_folder / first)
    assert stored(sql) == expected
    assert (load(agent_folder)[0]["added"], stored(sql)) == (0, expected)


def test_a_cold_file_is_read_without_its_database(agent_folder, tmp_path, load, sql):
    load(freeze(agent_folder, "a").rename(tmp_path / "copy.jsonl.zst"))
    assert stored(sql) == (["Answered in a", "Asked in a"], 1)


def test_a_cold_file_gives_no_webhooks_words_and_no_deleted_ones(agent_folder, load, sql):
    freeze(agent_folder, "mail", key="agent:main:hook:gmail")
    freeze(agent_folder, "deleted", key=None)
    load(agent_folder / "sessions")
    assert stored(sql) == (["Answered in mail"], 2)


def test_a_session_that_goes_cold_and_wakes_is_stored_once(agent_folder, load, sql):
    go_live(agent_folder, "a", exchange("a")[:2])
    load(agent_folder)
    change(agent_folder, "delete from transcript_events")
    freeze(agent_folder, "a")
    load(agent_folder)
    change(agent_folder, "delete from session_transcript_cold_archives")
    go_live(agent_folder, "a", [*exchange("a"), event("a3", "user", "Back again")])
    load(agent_folder)
    assert stored(sql) == (["Answered in a", "Asked in a", "Back again"], 1)


def test_a_missing_or_damaged_cold_file_stops_no_other(agent_folder, load, sql):
    freeze(agent_folder, "a").unlink()
    (damaged := freeze(agent_folder, "b")).write_bytes(damaged.read_bytes()[:4] + b"oops" * 9)
    freeze(agent_folder, "c")
    (report,) = load(agent_folder / "agent/openclaw-agent.sqlite")
    assert "a.jsonl.zst: No such file" in str(report["notes"])
    assert stored(sql) == (["Answered in c", "Asked in c"], 1)


def test_a_local_provider_is_not_given_the_paid_price(agent_folder, load, sql):
    local = ["ollama", "lmstudio", "vllm", "sglang", "llama-cpp", "custom-127-0-0-1-8080"]
    calls = [{"provider": name} for name in local] + [{"provider": "attic", "api": "ollama"}]
    calls += [{"provider": "openai"}, {"provider": "custom-api-example-com"}]
    events = [
        event(f"e{n}", "assistant", "Hi", model="gpt-4o", usage=USAGE, **call)
        for n, call in enumerate(calls)
    ]
    go_live(agent_folder, "a", events)
    load(agent_folder)
    costs = [bool(cost) for (cost,) in sql("select cost_nanos from api_calls order by id")]
    assert costs == [False] * 7 + [True] * 2


def test_a_stranger_never_speaks_as_the_user(agent_folder, load, sql):
    senders = [
        {"senderIsOwner": True, "senderName": "Robin"},
        {"senderIsOwner": False, "senderName": "user"},
        {"senderIsOwner": False, "senderName": "Al\nex"},
        {"senderIsOwner": False, "senderId": "22"},
        {},
    ]
    events = [event(f"e{n}", "user", "Hi", __openclaw=one) for n, one in enumerate(senders)]
    go_live(agent_folder, "a", events)
    load(agent_folder)
    speakers = ["user", "sender user", "sender Al ex", "sender 22", "user"]
    assert sql("select speaker from messages order by id") == [(one,) for one in speakers]
