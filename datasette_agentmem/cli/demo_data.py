"""The invented data for `agentmem demo`, which is stored through the ordinary operations."""

import random
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from ..app import open_gate
from ..client import AgentMem
from ..core.text.folding import fold
from ..formats.records import Options
from ..transfer.importing.run import import_files

# Name, company, place, strength, tags, and days since the last contact.
_PEOPLE = [
    ("Maren Holloway", "Tidewater Fund", "San Francisco, CA", 9, "investor, advisor", 104),
    ("Idris Okonkwo", "Larkspur Capital", "San Francisco, CA", 8, "investor", 12),
    ("Yuki Tanabe", "Northlight Angels", "Oakland, CA", 7, "investor", 71),
    ("Beatriz Falcão", "Estúdio Maré", "Lisbon", 9, "friend, designer", 3),
    ("Søren Vestergaard", "Kystlinje", "Copenhagen", 6, "customer", 88),
    ("Priya Raman", "Fernhill Clinic", "London", 10, "family", 6),
    ("Tomás Echeverría", "Cobre Labs", "Santiago", 5, "customer", 31),
    ("Zoë Lindqvist", "Paper Kite Press", "Stockholm", 7, "press", 140),
    ("Anselm Draeger", "Draeger & Roth", "Berlin", 4, "lawyer", 19),
    ("Nadia Farouk", "Quarry Ventures", "San Francisco, CA", 6, "investor", None),
    ("Callum Reyes", "Stovepipe Coffee", "Portland, OR", 5, "customer, friend", 45),
    ("Hana Svoboda", "Brno Makerspace", "Brno", 3, "community", 210),
]
_EXCHANGES = [
    ("call", "Catch-up", "Talked through the roadmap and the spring launch."),
    ("email_sent", "Quarterly update", "Sent the numbers and asked for introductions."),
    ("meeting", "Coffee", "Agreed to speak again after the next release."),
    ("email_received", "Re: introduction", "Happy to help; suggested two people to meet."),
    ("message", "Quick question", "Asked about pricing for small teams."),
]
_FACTS = [
    ("Robin prefers meetings before 11:00 and keeps Fridays free", "preference", 8),
    ("Robin is allergic to walnuts", "health", 10),
    ("Backups run at 02:00 on the NAS in the hall cupboard", "infrastructure", 6),
    ("The billing-api service is written in C# and listens on port 3141", "infrastructure", 5),
    ("Maren Holloway wants a one-page update, never a slide deck", "people", 7),
    ("The domain renews on 14 March, on the company card", "admin", 6),
    ("Priya's birthday is 9 April; she likes botanical prints", "people", 7),
    ("Release notes go out on Thursdays, after the deploy has settled", "process", 4),
]
_EPISODES: list[tuple[str, int, dict[str, Any]]] = [
    ("A 17:00 release broke invoicing for an hour.", 95, {"lessons": ["Watch the error rate"]}),
    ("Rolled back an evening release.", 95, {"decisions": ["No releases after 15:00"]}),
    ("Showed the prototype at the trade fair and took forty cards.", 6, {"mood": "pleased"}),
    ("Agreed the launch date with Beatriz.", 2, {"decisions": ["Launch on the first of April"]}),
]
_TURNS = [
    ("user", "Where should we hold the launch party?"),
    ("assistant", "The boathouse holds sixty and is free that evening."),
    ("user", "Book it, and check that they can do a menu without nuts."),
]
_ADDRESS_BOOK = """Name,Email,Company,City
Odile Marchetti,odile@example.com,Juniper Books,Cardiff
Wen Achterberg,wen@example.com,Kestrel Cycles,York
"""
_CITIES = ["Bristol", "Cardiff", "Leeds", "York"]
# Title, channel, topic, status, and days since it got there.
_CONTENT = [
    ("Invoices in five minutes", "youtube", "invoicing", "uploaded", 0),
    ("Why we chose SQLite", "blog", "SQLite", "uploaded", 0),
    ("A tour of the dashboard", "youtube", "dashboard", "uploaded", 35),
    ("Chasing late payers politely", "youtube", "late payments", "rendered", 12),
    ("What a launch really costs", "blog", "launch costs", "scripted", 2),
    ("VAT returns without tears", "youtube", "VAT returns", "planned", 1),
]
# Model, session type, the most calls in a day, and the part of the input that is cached.
_USAGE = [("claude-sonnet-4-5", "main", 6, 0.7), ("gpt-4o-mini", "cron", 4, 0)]


def fill(home: Path) -> None:
    rng = random.Random(7)
    with AgentMem(home, "main") as agent:
        agent.batch([*_contacts(rng), *_facts()])
        _remember_more(agent)
    _fill_work(home, rng)
    _add_contact_events(home)
    # Learnt long ago and never confirmed, so that it is due for a re-check.
    with AgentMem(home, "main", clock=lambda: datetime.now(UTC) - timedelta(days=200)) as earlier:
        earlier.remember("The guest wifi network is called Larder", category="infrastructure")
    with AgentMem(home, "main") as agent:
        _propose(home, agent, rng)


def _add_contact_events(home: Path) -> None:
    """Add this week's birthdays and meetings, a merge that can be undone, and a past import."""
    with AgentMem(home, owner=True) as owner:
        today = datetime.fromisoformat(owner.call("agenda", days=1, limit=1)["today"])
        days = {"Beatriz Falcão": today, "Callum Reyes": today + timedelta(days=3)}
        # 1988 was a leap year, so it has every date.
        calls = [
            _call("crm.update_contact", contact=name, birthday=f"1988-{day:%m-%d}")
            for name, day in days.items()
        ]
        review = {"type": "meeting", "subject": "Contract review", "occurred_at": "tomorrow 10:30"}
        owner.batch([*calls, _call("crm.log_interaction", contact="Anselm Draeger", **review)])
        twin = owner.call("crm.add_contact", name="T. Echeverría", emails=["te@example.org"])
        owner.call("crm.merge_contacts", contact="tomas@example.com", other=twin["id"])
    gate = open_gate(home)
    with tempfile.TemporaryDirectory() as folder, closing(gate.store):
        (path := Path(folder, "trade-fair.csv")).write_text(_ADDRESS_BOOK, encoding="utf-8")
        import_files(gate, [path], Options())


def _remember_more(agent: AgentMem) -> None:
    """Add examples of every kind of memory other than plain facts."""
    for subject, predicate, value, days in [
        ("Robin", "lives_in", "Leeds", 900),
        ("Robin", "lives_in", "Bristol", 120),
        ("Robin", "works_at", "Lantern Software", 400),
        ("Maren Holloway", "invested_in", "Lantern Software", 300),
        ("Lantern Software", "runs", "billing-api", 200),
        ("Beatriz Falcão", "designs_for", "Lantern Software", 45),
        ("Stovepipe Coffee", "buys_from", "Lantern Software", 30),
        ("Callum Reyes", "owns", "Stovepipe Coffee", 30),
        ("Priya Raman", "sister_of", "Robin", 60),
    ]:
        when = f"{days} days ago"
        agent.remember(subject=subject, predicate=predicate, object=value, occurred_at=when)
    agent.remember("The billing-api service is written in C# and listens on port 3142")
    agent.call("memory.add_entity", name="Robin", entity_type="person", aliases=["Rob"])
    agent.call("memory.add_entity", name="billing-api", entity_type="service")
    agent.call(
        "memory.add_project", name="Spring launch", priority=1, blockers=["Pricing page copy"]
    )
    agent.call("memory.add_project", name="Move the NAS", description="To the loft, before summer")
    episodes = [
        agent.call("memory.add_episode", text=text, occurred_at=f"{days} days ago", **more)["id"]
        for text, days, more in _EPISODES
    ]
    agent.call(
        "memory.add_insight", text="Releases late in the day go badly", supported_by=episodes[:2]
    )
    agent.call("memory.consolidate")
    steps = ["Run the tests", "Tag the release", "Deploy", "Watch the error rate for ten minutes"]
    release = agent.call(
        "memory.add_procedure", name="Release billing-api", steps=steps, gotchas=["Not after 15:00"]
    )
    for succeeded in (True, True, False, True):
        agent.call("memory.record_run", id=release["id"], succeeded=succeeded)
    for days in (9, 5, 2, 1):
        timed_out = {"error_type": "imap_timeout", "text": "The mail server took over 30 seconds"}
        agent.call("memory.log_error", occurred_at=f"{days} days ago", **timed_out)
    turns = [
        {"speaker": speaker, "text": text, "source": str(number), "occurred_at": "3 days ago"}
        for number, (speaker, text) in enumerate(_TURNS)
    ]
    agent.add_messages("planning", turns)
    bundle = agent.call("reflection.gather")
    venue, asked = bundle["sources"][1], bundle["sources"][2]
    candidates = [
        {"text": "Robin wants a menu without nuts", "source": asked["id"], "quote": "without nuts"},
        {"text": "The boathouse holds sixty", "source": venue["id"], "quote": "holds sixty"},
    ]
    suggestion = {"title": "Give IMAP a longer time-out", "body": "It has timed out four times."}
    agent.call(
        "reflection.submit",
        bundle=bundle["bundle"],
        candidates=candidates,
        suggestions=[suggestion],
    )


def _propose(home: Path, agent: AgentMem, rng: random.Random) -> None:
    """Add one approved write, and several proposals that wait in the inbox."""
    leads = [
        {"name": f"{place} {trade}", "city": rng.choice(_CITIES), "score": rng.randint(5, 99)}
        for place in ("Alder", "Harbour", "Juniper", "Kestrel", "Meadow", "Orchard", "Rook", "Wren")
        for trade in ("Bakery", "Books", "Cycles", "Dental", "Studio")
    ]
    create = (
        "create table leads (id integer primary key, name text not null, city text, score integer, "
        "status text default 'new')"
    )
    insert = (
        "insert into leads (name, city, score) select json_extract(value, '$.name'), "
        "json_extract(value, '$.city'), json_extract(value, '$.score') from json_each(:leads)"
    )
    statements = [create, {"sql": insert, "params": {"leads": leads}}]
    first = agent.call("scratch.write", statements=statements, reason="Leads from the trade fair.")
    with AgentMem(home, owner=True) as owner:
        owner.call("approvals.approve", id=first["proposal_id"])
    qualify = "update leads set status = 'qualified' where score >= :least"
    agent.scratch_write(
        [{"sql": qualify, "params": {"least": 12}}], reason="These scored well enough to write to."
    )
    draft: Any = agent.scratch_write(
        ["create table sales_leads_v2 (id integer primary key, name text, city text, phone text)"],
        reason="I need somewhere to keep phone numbers.",
    )
    copy = "insert into sales_leads_v2 (name, city) select name, city from leads where id <= 3"
    agent.scratch_write([copy], extends=draft["proposal_id"])
    agent.call("crm.delete_contact", contact=len(_PEOPLE), reason="Her address now bounces.")
    booking = "Pay the boathouse a deposit of £150 from the company card, for 1 April."
    agent.call("approvals.request", title="Book the boathouse", details=booking)


def _call(operation: str, **args: Any) -> dict[str, Any]:
    return {"operation": operation, "args": args}


def _contacts(rng: random.Random) -> list[dict[str, Any]]:
    calls = []
    for number, (name, company, place, strength, tags, silence) in enumerate(_PEOPLE, 1):
        email = f"{fold(name.split()[0])}@example.com"
        details = {"company": company, "location": place, "relationship_strength": strength}
        calls.append(_call("crm.add_contact", name=name, emails=[email], tags=tags, **details))
        for days in () if silence is None else range(silence, 365, rng.randint(30, 90)):
            kind, subject, summary = rng.choice(_EXCHANGES)
            logged = {"type": kind, "subject": subject, "summary": summary}
            when = f"{days * 24 + rng.randint(0, 8)} hours ago"
            calls.append(_call("crm.log_interaction", contact=number, occurred_at=when, **logged))
    lunch = {"type": "meeting", "subject": "Lunch", "occurred_at": "in 6 days at 12:30"}
    return [*calls, _call("crm.log_interaction", contact=1, **lunch)]


def _facts() -> list[dict[str, Any]]:
    return [
        _call("memory.remember", text=text, category=category, importance=importance)
        for text, category, importance in _FACTS
    ]


def _fill_work(home: Path, rng: random.Random) -> None:
    with AgentMem(home, "main") as agent, AgentMem(home, owner=True) as owner:
        done = _tasks(agent)
        for title, channel, topic, status, days in _CONTENT:
            place = {"channel": channel, "topic": topic, "occurred_at": f"{days} days ago"}
            agent.call("content.add", title=title, status=status, **place)
        agent.call("content.add_topics", topics=["invoicing", "VAT returns", "hiring a bookkeeper"])
        agent.call("health.record", name="disk", detail="212 GB free", every_seconds=3600)
        agent.call("health.record", name="mail", status="warning", detail="IMAP is slow")
        agent.batch([{"operation": "costs.log", "args": call} for call in _calls(rng)])
        agent.log_cost("claude-sonnet-4-5", input_tokens=52_000, output_tokens=4100, task_id=done)
        agent.log_cost("ollama/qwen3:8b", input_tokens=9000, output_tokens=700, session_type="cron")
        owner.call("costs.set_budget", period="day", limit_usd=0.5)
        owner.call("costs.set_budget", period="month", limit_usd=15)


def _tasks(agent: AgentMem) -> int:
    """Add tasks in every state, and return the id of one that is done."""

    def add(title: str, **details: object) -> int:
        return int(agent.call("tasks.add", idempotency_key=None, title=title, **details)["id"])

    def claim(task_id: int) -> str:
        return str(agent.call("tasks.claim", id=task_id, lease_seconds=86400)["task"]["lease"])

    launch = {"project": "Spring launch"}
    done = add("Compare three payment providers", skill="research", **launch)
    agent.complete_task(done, claim(done), result={"choice": "the second"})
    copy = add("Draft the pricing page", priority=1, skill="writing", due_at="yesterday", **launch)
    add("Publish the pricing page", priority=2, depends_on=[copy], **launch)
    promised = {"due_at": "in 4 days at 17:00", "contacts": ["Maren Holloway"]}
    add("Send Maren the quarterly update", priority=3, skill="email", **promised)
    add("Renew the domain", not_before_at="in 30 days")
    claim(add("Transcribe the trade fair interviews", type="transcribe", payload={"files": 6}))
    failing = add("Sync the shop's orders", type="sync")
    agent.fail_task(failing, claim(failing), "The shop answered 401", retry=False)
    add("Email the late orders' customers", depends_on=[failing])
    add("Put the bins out", remind_at="7pm", repeat="every Tuesday")
    add("Call the dentist", remind_at="in 2 hours")
    return done


def _calls(rng: random.Random) -> list[dict[str, object]]:
    return [
        {
            "model": model,
            "session_type": session_type,
            "input_tokens": (read := rng.randint(4_000, 60_000)),
            "cached_tokens": int(read * cached),
            "output_tokens": rng.randint(200, 3_000),
            "occurred_at": f"{day * 1440 + rng.randint(0, 600)} minutes ago",
        }
        for day in range(30)
        for model, session_type, most, cached in _USAGE
        for _ in range(rng.randint(1, most))
    ]
