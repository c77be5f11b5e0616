"""The size of the audit trail, and the time of a tick, after a simulated year.

Each day has four health checks every five minutes, 280 model calls and ten scratch writes.
"""

import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from datasette_agentmem import AgentMem
from datasette_agentmem.app import open_gate
from datasette_agentmem.maintenance.upkeep import tick

TURNS_A_DAY = 288


def live_a_year(home: Path) -> None:
    now = datetime.now(UTC) - timedelta(days=365)
    with (
        AgentMem(home, "main", clock=lambda: now) as agent,
        AgentMem(home, owner=True, clock=lambda: now) as owner,
    ):

        def write(sql: str) -> None:
            owner.call("approvals.approve", id=agent.scratch_write([sql])["proposal_id"])

        write("create table log (n)")
        for turn in range(365 * TURNS_A_DAY):
            now += timedelta(days=1) / TURNS_A_DAY
            agent.call("health.record", name="disk", detail=f"{200 - turn // 1000} GB free")
            agent.call("health.record", name="mail", status="ok" if turn % 500 else "failing")
            agent.call("health.record", name="calendar")
            agent.call("health.record", name="gateway")
            if turn % TURNS_A_DAY < 280:
                agent.log_cost("m", cost_usd=0.01)
            if turn % TURNS_A_DAY < 10:
                write(f"insert into log values ({turn})")


def main(home: Path) -> None:
    (home / "config.toml").write_text('semantic_model = "off"\ndaily_backup = false')
    live_a_year(home)
    with closing(sqlite3.connect(home / "agentmem.db")) as db:
        ((rows,),) = db.execute("select count(*) from audit_log")
        ((size,),) = db.execute("select sum(pgsize) from dbstat where name glob 'audit_log*'")
    gate, seconds = open_gate(home), []
    with closing(gate.store):
        for _ in range(15):
            start = time.process_time()
            assert all(ran["ok"] for ran in tick(gate))
            seconds.append(time.process_time() - start)
    print(f"{rows:,} rows, {size / 1e6:.1f} MB; a tick: {statistics.median(seconds) * 1000:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
