"""Episodes, procedures, insights, errors, projects, entities and messages."""

import pytest
from support import column, refused

ADD = {
    "fact": ("memory.remember", {"text": "zebra"}),
    "episode": ("memory.add_episode", {"text": "A walk", "lessons": ["zebra"]}),
    "procedure": ("memory.add_procedure", {"name": "Deploy", "steps": ["zebra, then go"]}),
    "insight": ("memory.add_insight", {"text": "zebra"}),
    "error": ("memory.log_error", {"error_type": "zebra_timeout", "text": "It broke"}),
    "project": ("memory.add_project", {"name": "Zoo", "blockers": ["zebra"]}),
    "entity": ("memory.add_entity", {"name": "Marty", "aliases": ["zebra"]}),
    "message": ("memory.add_messages", {"session": "s", "messages": [{"text": "zebra"}]}),
}
VIEWS = {"entity": "entities"}


@pytest.mark.parametrize("kind", ADD)
def test_each_kind_is_added_found_listed_updated_and_forgotten(agent, owner, sql, kind):
    operation, args = ADD[kind]
    agent.call(operation, **args, tags=["stripes"], importance="low", project="Zoo")
    for query in ("zebra", "stripes"):
        (row,) = agent.recall(query, kinds=[kind], project="zoo")["rows"]
    assert (row["kind"], row["importance"], row["agent"]) == (kind, 2, "main")
    assert column(agent.call("memory.list", kinds=kind), "id") == [1]
    assert agent.call("memory.update", id=1, importance=7)["importance"] == 7
    assert agent.call("memory.stats")["by_kind"] == {kind: 1}
    assert sql(f"select id, importance from {VIEWS.get(kind, kind + 's')}") == [(1, 7)]
    owner.forget(1)
    refused("not_found", agent.call, "memory.get", id=1)
    assert "zebra" not in str(
        [sql(f"select * from {t}") for t in ("memories_fts", "_memory_names")]
    )


def test_episode_repeats_only_on_the_same_day(agent):
    def add(when):
        return agent.call("memory.add_episode", text="Went for a run", occurred_at=when)["outcome"]

    assert [add("now"), add("an hour ago"), add("yesterday")] == [
        "created",
        "reinforced",
        "created",
    ]


def test_procedure_has_a_success_rate_and_keeps_its_old_steps(agent):
    agent.call("memory.add_procedure", name="Deploy", steps=["build", "ship"], gotchas=["slow"])
    for succeeded in (True, True, False, True):
        runs = agent.call("memory.record_run", id=1, succeeded=succeeded)
    assert (runs["runs"], runs["success_rate"]) == (4, 0.75)
    agent.call("memory.add_procedure", name="deploy", steps=["test", "ship"], gotchas=["flaky"])
    whole = agent.call("memory.get", id=1)
    assert (whole["details"]["steps"], whole["details"]["gotchas"]) == (
        ["test", "ship"],
        ["slow", "flaky"],
    )
    assert whole["history"][0]["before"]["steps"] == ["build", "ship"]


def test_insight_links_to_what_supports_it(agent, owner):
    ids = [agent.remember(text)["id"] for text in ("Late on Monday", "Tired after lunch")]
    insight = agent.call("memory.add_insight", text="Needs more sleep", supported_by=ids)["id"]
    owner.forget(ids[0])
    assert agent.call("memory.get", id=insight)["details"]["supported_by"] == ids[1:]
    refused("not_found", agent.call, "memory.add_insight", text="Unfounded", supported_by=[99])


def test_error_counts_and_reopens(agent, connect, clock):
    def log(who=agent, **args):
        reply = who.call("memory.log_error", error_type="IMAP_timeout", **args)
        return reply["id"], reply["outcome"], reply["count"], reply["resolution"]

    assert [log(text="first"), log(text="second")] == [
        (1, "created", 1, None),
        (1, "recurred", 2, None),
    ]
    assert log(connect("other"))[:2] == (2, "created")
    agent.call("memory.resolve_error", id=1, resolution="Raised the limit")
    assert log(occurred_at="yesterday")[1] == "recurred"
    assert column(agent.call("memory.list_open_errors"), "id") == [2]
    clock.advance(days=1)
    assert log() == (1, "reopened", 4, "Raised the limit")
    (row,) = agent.call("memory.list_open_errors", min_count=2)["rows"]
    assert (row["text"], row["last_seen"]) == ("second", "2026-06-16T12:00:00Z")


def test_project_is_updated_by_name(agent):
    agent.call("memory.add_project", name="Launch", priority=2, blockers=["copy"])
    agent.call("memory.add_project", name="launch", status="blocked")
    (row,) = agent.call("memory.list", kinds=["projects"])["rows"]
    assert row["details"] == {
        "description": None,
        "status": "blocked",
        "priority": 2,
        "blockers": ["copy"],
    }


def test_graph_is_walked_both_ways_through_aliases(agent):
    agent.call("memory.add_entity", name="Samuel", entity_type="person", aliases=["Sam"])
    for triple in ("Sam works_at Acme", "Kim knows Samuel", "Acme based_in Oslo", "Oslo knows Kim"):
        agent.remember(**dict(zip(("subject", "predicate", "object"), triple.split(), strict=True)))

    def walk(**args):
        rows = agent.call("memory.graph", entity="sam", **args)["rows"]
        return {(row["subject"], row["object"], row["depth"]) for row in rows}

    near = {("Samuel", "Acme", 1), ("Kim", "Samuel", 1)}
    assert walk() == near
    assert walk(depth=5) == near | {("Acme", "Oslo", 2), ("Oslo", "Kim", 2)}
    assert walk(predicate="works at", depth=2) == {("Samuel", "Acme", 1)}
    cut = agent.call("memory.graph", entity="Sam", depth=3, limit=2)
    assert (cut["truncated"], cut["nodes"][0]["entity_type"]) == (True, "person")


def test_messages_repeat_by_conversation_and_source_never_by_text(agent, connect):
    """Case 9."""
    turns = [{"speaker": "user", "text": "ok", "source": str(n)} for n in range(3)]
    assert agent.add_messages("a", turns[:2])["added"] == 2
    assert agent.add_messages("a", turns) == {"ok": True, "added": 1, "skipped": 2, "redacted": 0}
    assert agent.add_messages("b", turns)["added"] == 3
    assert connect("other").add_messages("a", turns)["added"] == 0
    assert (
        connect("other").add_messages("a", [{"text": "another talk", "source": "0"}])["added"] == 1
    )
    assert [agent.add_messages("a", [{"text": "ok"}])["added"] for _ in range(2)] == [1, 1]


def test_turns_with_one_source_or_only_a_time_are_all_kept_once(agent):
    one_file = [{"text": text, "source": "chat.log"} for text in ("hello", "goodbye")]
    timed = [{"text": "ok", "occurred_at": "2026-01-01T00:00:00Z"}] * 2
    assert [agent.add_messages("s", one_file + timed)["added"] for _ in range(2)] == [4, 0]


def test_messages_are_verbatim(agent):
    text = "  def f():\n\treturn 1\n"
    agent.add_messages("s", [{"text": text}, {"text": " \n"}])
    assert column(agent.call("memory.list", session="s"), "text") == [text]


def old_episodes(agent, **args):
    for day, text in ((3, "Met the bank. It went on."), (9, "Signed the lease"), (20, "Moved in")):
        agent.call(
            "memory.add_episode",
            text=text,
            occurred_at=f"2026-03-{day:02}",
            decisions=[f"decision {day}"],
            lessons=["Read the small print"],
            **args,
        )


def test_old_episodes_consolidate(agent):
    old_episodes(agent)
    for text in ("Recent", "Also recent"):
        agent.call("memory.add_episode", text=text, occurred_at="2026-05-30")
    (summary,) = agent.call("memory.consolidate")["rows"]
    assert summary["text"].splitlines()[:2] == [
        "Summary of March 2026:",
        "2026-03-03: Met the bank.",
    ]
    assert summary["details"] == {
        "mood": None,
        "decisions": ["decision 3", "decision 9", "decision 20"],
        "lessons": ["Read the small print"],
        "period": "2026-03",
        "session": None,
        "episodes": [1, 2, 3],
    }
    assert agent.call("memory.consolidate")["rows"] == []
    assert agent.recall("lease")["rows"][0]["id"] == 2

    agent.call("memory.update", id=summary["id"], text="We moved office in March.")
    agent.call("memory.add_episode", text="Late news", occurred_at="2026-03-25", lessons=["More"])
    (again,) = agent.call("memory.consolidate")["rows"]
    assert (again["id"], again["text"]) == (summary["id"], "We moved office in March.")
    assert again["details"]["lessons"] == ["Read the small print", "More"]


def test_late_episode_joins_the_summary_of_a_project_with_an_accented_capital(agent):
    def add(day):
        at = f"2026-03-{day:02}"
        agent.call("memory.add_episode", text=f"Day {day}", occurred_at=at, project="Éclair")

    add(3)
    add(9)
    (summary,) = agent.call("memory.consolidate")["rows"]
    add(20)
    assert column(agent.call("memory.consolidate"), "id") == [summary["id"]]


def test_last_accessed_is_recorded_without_making_a_read_wait(agent, sql, clock):
    agent.remember("Sam likes tea")
    sql("begin immediate")
    assert column(agent.recall("tea"), "last_accessed_at") == [None]
    sql("rollback")
    assert agent.call("memory.get", id=1)["last_accessed_at"] == "2026-06-15T12:00:00Z"
    agent.close()
    assert sql("select last_accessed_at from facts") == [("2026-06-15T12:00:00Z",)]


def test_known_name_or_alias_is_never_a_second_one(agent):
    agent.call("memory.add_project", name="Apollo", importance=9)
    agent.call("memory.update", id=1, text="Artemis")
    assert agent.call("memory.add_project", name="Artemis", importance=2)["id"] == 1
    assert agent.call("memory.get", id=1)["importance"] == 2
    robert = agent.call("memory.add_entity", name="Robert", aliases=["Bob"])["id"]
    assert agent.call("memory.add_entity", name="Bob")["id"] == robert
