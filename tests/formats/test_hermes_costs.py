import sqlite3
from contextlib import closing

import pytest

from datasette_agentmem.formats.records import Options
from datasette_agentmem.transfer.importing.run import import_files

LOCAL = [
    "http://localhost:11434/v1",
    "127.0.0.1:8080",
    "http://[::1]:1234/v1",
    "http://192.168.1.20/v1",
    "http://100.101.102.103:11434",
    "http://ollama:11434",
    "http://host.docker.internal:11434",
]
REMOTE = ["https://api.openai.com/v1", "https://localhost.example.com", "acp://copilot", "[", ""]


@pytest.fixture
def billed(tmp_path, gate, sql):
    """Adds a million input tokens at each endpoint, imports, and gives every call's dollars."""
    with closing(sqlite3.connect(tmp_path / "state.db", isolation_level=None)) as db:
        db.executescript(
            """
            create table schema_version (version);
            create table messages (id, session_id, role);
            create table sessions (id, started_at);
            create table session_model_usage (session_id, billing_base_url, estimated_cost_usd,
              actual_cost_usd, model, input_tokens);
            """
        )

        def bill(*rows, estimated=0, actual=0):
            for session, url in rows:
                db.execute("insert into sessions values (?, 1780000000)", [session])
                insert = "insert into session_model_usage values (?, ?, ?, ?, 'gpt-4o', 1000000)"
                db.execute(insert, [session, url, estimated, actual])
            import_files(gate, [tmp_path / "state.db"], Options())
            return [cost for (cost,) in sql("select cost_nanos / 1e9 from api_calls order by id")]

        yield bill


def test_local_models_are_free(billed):
    costs = billed(*((f"s{number}", url) for number, url in enumerate(LOCAL + REMOTE)))
    assert costs == [0] * len(LOCAL) + [2.5] * len(REMOTE)


def test_only_a_real_charge_prices_a_local_endpoint(billed):
    billed(("estimated", LOCAL[0]), estimated=2.5)
    assert billed(("charged", LOCAL[0]), actual=1.5) == [0, 1.5]


def test_falling_back_to_a_provider_prices_only_its_tokens(billed, sql):
    billed(("a", LOCAL[0]))
    assert billed(("a", REMOTE[0])) == [0, 2.5]
    assert sql("select sum(input_tokens) from api_calls") == [(2_000_000,)]
