"""The demo's invented tasks, content and spending."""

import random
from pathlib import Path

from ..client import AgentMem

# Title, channel, topic, status, and days since it got there.
_CONTENT = [
    ("Invoices in five minutes", "youtube", "invoicing", "uploaded", 0),
    ("Why we chose SQLite", "blog", "SQLite", "uploaded", 0),
    ("A tour of the dashboard", "youtube", "dashboard", "uploaded", 35),
    ("Chasing late payers politely", "youtube", "late payments", "rendered", 12),
    ("What a launch really costs", "blog", "launch costs", "scripted", 2),
]
# Model, session type, the most calls in a day, and the part of the input that is cached.
_USAGE = [("claude-sonnet-4-5", "main", 6, 0.7), ("gpt-4o-mini", "cron", 4, 0)]


def fill_work(home: Path, chance: random.Random) -> None:
    with AgentMem(home, "main") as agent, AgentMem(home, owner=True) as owner:
        done = _tasks(agent)
        for title, channel, topic, status, days in _CONTENT:
            place = {"channel": channel, "topic": topic, "occurred_at": f"{days} days ago"}
            agent.call("content.add", title=title, status=status, **place)
        agent.call("content.add_topics", topics=["invoicing", "VAT returns", "hiring a bookkeeper"])
        agent.call("health.record", name="disk", detail="212 GB free", every_seconds=3600)
        agent.call("health.record", name="mail", status="warning", detail="IMAP is slow")
        agent.batch([{"operation": "costs.log", "args": call} for call in _calls(chance)])
        agent.log_cost("claude-sonnet-4-5", input_tokens=52_000, output_tokens=4100, task_id=done)
        agent.log_cost("ollama/qwen3:8b", input_tokens=9000, output_tokens=700, session_type="cron")
        owner.call("costs.set_budget", period="day", limit_usd=0.5)
        owner.call("costs.set_budget", period="month", limit_usd=15)


def _tasks(agent: AgentMem) -> int:
    """Adds tasks in every state, and returns the id of one that is done."""

    def add(title: str, **details: object) -> int:
        return int(agent.call("tasks.add", idempotency_key=None, title=title, **details)["id"])

    def claim(task_id: int) -> str:
        return str(agent.call("tasks.claim", id=task_id, lease_seconds=86400)["task"]["lease"])

    launch = {"project": "Spring launch"}
    done = add("Compare three payment providers", skill="research", **launch)
    agent.complete_task(done, claim(done), result={"choice": "the second"})
    copy = add("Draft the pricing page", priority=1, skill="writing", due_at="yesterday", **launch)
    add("Publish the pricing page", priority=2, depends_on=[copy], **launch)
    add("Send Maren the quarterly update", priority=3, skill="email", due_at="in 4 days")
    add("Renew the domain", not_before_at="in 30 days")
    claim(add("Transcribe the trade fair interviews", type="transcribe", payload={"files": 6}))
    failing = add("Sync the shop's orders", type="sync")
    agent.fail_task(failing, claim(failing), "The shop answered 401", retry=False)
    return done


def _calls(chance: random.Random) -> list[dict[str, object]]:
    return [
        {
            "model": model,
            "session_type": session_type,
            "input_tokens": (read := chance.randint(4_000, 60_000)),
            "cached_tokens": int(read * cached),
            "output_tokens": chance.randint(200, 3_000),
            "occurred_at": f"{day * 1440 + chance.randint(0, 600)} minutes ago",
        }
        for day in range(30)
        for model, session_type, most, cached in _USAGE
        for _ in range(chance.randint(1, most))
    ]
