"""Cold contacts and daily costs through the Python client, against the plain SQL for each."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from harness import compare, fill, report

from datasette_agentmem import AgentMem

# Both use the schema's indexes, on (contact_id, occurred_at) and on occurred_at.
PLAIN_COLD = """
select contacts.id, name, company, relationship_strength, max(occurred_at) as last_at
from contacts
left join interactions on contact_id = contacts.id
  and occurred_at <= strftime('%Y-%m-%dT%H:%M:%SZ', 'now')
group by contacts.id
having last_at is null or last_at < strftime('%Y-%m-%dT%H:%M:%SZ', 'now', '-60 days')
order by relationship_strength desc, last_at, contacts.id limit 20
"""
PLAIN_DAILY = """
select date(occurred_at) as day, session_type, sum(cost_nanos) / 1e9 from api_calls
where occurred_at >= date('now', '-29 days')
group by day, session_type order by day desc, session_type
"""


def measure(home: Path, scale: int, cold_target: int, daily_target: int) -> None:
    (home / "config.toml").write_text('timezone = "UTC"')
    fill(home, scale)
    with AgentMem(home) as agent, closing(sqlite3.connect(home / "agentmem.db")) as db:
        cold = [row["id"] for row in agent.crm_query("cold_contacts")["rows"]]
        assert cold == [row[0] for row in db.execute(PLAIN_COLD)]
        daily = [row["total_cost"] for row in agent.daily_costs()["rows"]]
        assert daily == [row[2] for row in db.execute(PLAIN_DAILY)]

        times = compare(
            lambda: agent.crm_query("cold_contacts"), lambda: db.execute(PLAIN_COLD).fetchall()
        )
        report(f"cold contacts, {5000 * scale:,} contacts", *times, at_least=cold_target)
        times = compare(agent.daily_costs, lambda: db.execute(PLAIN_DAILY).fetchall())
        report(f"daily costs, {100_000 * scale:,} calls", *times, at_least=daily_target)


if __name__ == "__main__":
    for scale, *targets in ((1, 50, 20), (10, 400, 200)):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), scale, *targets)
