"""A one-row update's preview, on a table of a million rows against one of a thousand."""

import itertools
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness import compare, report

from datasette_agentmem import AgentMem

FILL = """
with recursive n(i) as (select 1 union all select i + 1 from n where i < cast(:rows as integer))
insert into leads (name, email, score) select 'Lead ' || i, i || '@example.com', i % 100 from n
"""


def previewer(home: str, name: str, rows: int) -> Callable[[], None]:
    agent, scores = AgentMem(home, name), itertools.count(1000)
    create = "create table leads (id integer primary key, name text, email text, score integer)"
    start = time.perf_counter()
    waiting = agent.call(
        "scratch.write", statements=[create, {"sql": FILL, "params": {"rows": rows}}]
    )
    print(f"previewing an insert of {rows:,} rows: {time.perf_counter() - start:.2f} s")
    with AgentMem(home, owner=True) as owner:
        assert owner.call("approvals.approve", id=waiting["proposal_id"])["state"] == "applied"

    def preview() -> None:
        sql = f"update leads set score = {next(scores)} where id = 500"
        assert agent.call("scratch.write", statements=sql)["summary"].startswith("Changes 1 of")

    return preview


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        Path(home, "config.toml").write_text("max_pending_proposals = 10000")
        large, small = previewer(home, "large", 1_000_000), previewer(home, "small", 1000)
        report("one-row preview, 1,000,000 rows / 1,000", *compare(large, small), at_most=5)
