"""One question reaches contacts, interactions, tasks and content, and asks by kind or status."""

import pytest
from support import column, run


@pytest.fixture
def week(agent, clock):
    """Ends on Monday 22 June."""
    ana = agent.add_contact("Ana Silva", company="Acme")["id"]
    other = agent.add_contact("Ana Berg")["id"]
    bo = agent.add_contact("Bo Lund", notes="Restores sailing boats")["id"]

    def log(contact, **args):
        agent.call("crm.log_interaction", contact=contact, type="call", **args)

    log(bo, subject="Lunch", summary="He promised to return the ladder")
    log(other, subject="School run")
    agent.remember("Ana Silva is training for a marathon")
    clock.advance(days=1)
    log(ana, subject="Catch-up", summary="Promised to send her the pitch deck")
    agent.call("memory.add_episode", text="Fixed the fence")
    agent.call("tasks.complete", id=agent.call("tasks.add", title="Renew the passport")["id"])
    clock.advance(days=6)
    agent.call("tasks.add", title="Send Ana the pitch deck")
    agent.call("tasks.add", title="Book the dentist", due_at="2026-06-20", project="home")
    agent.call("tasks.add", title="Print the slides", depends_on=[2])
    agent.call("content.add", title="Sourdough for beginners", topic="baking")
    return agent


def related(agent, query, **args):
    return [(row["type"], row["id"]) for row in agent.recall(query, **args)["related"]]


def test_a_promise_is_found_in_a_call_and_a_task(week):
    reply = week.recall("What did I promise Ana?")
    assert reply["related"][0] == {
        "type": "interaction",
        "id": 3,
        "text": "Call with Ana Silva: Catch-up. Promised to send her the pitch deck",
        "occurred_at": "2026-06-16T12:00:00Z",
    }
    assert ("task", 2) in related(week, "What did I promise Ana?")
    assert ("interaction", 1) not in related(week, "What did I promise Ana?")
    assert reply["unmatched"] == []


def test_a_day_gives_its_episode_call_and_finished_task(week):
    question = "what happened last Tuesday?"
    assert column(week.recall(question), "text") == ["Fixed the fence"]
    assert set(related(week, question)) == {("interaction", 3), ("task", 1)}


@pytest.mark.parametrize("question", ["what do I know about Ana Silva?", "ana silva"])
def test_a_name_gives_facts_history_and_open_tasks(week, question):
    assert column(week.recall(question), "text") == ["Ana Silva is training for a marathon"]
    found = related(week, question)
    assert (found[0], set(found[1:])) == (("contact", 1), {("interaction", 3), ("task", 2)})


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("who restores boats?", [("contact", 3)]),
        ("teeth", [("task", 3)]),
        ("baking", [("content", 1)]),
        ("which tasks are overdue?", [("task", 3)]),
        ("what is blocked?", [("task", 4)]),
        ("which tasks are done?", [("task", 1)]),
        ("what did I finish last week?", [("task", 1)]),
        ("open tasks", [("task", 4), ("task", 2), ("task", 3)]),
        ("calls with Bo", [("interaction", 1)]),
        ("planned videos", [("content", 1)]),
        ("quantum chromodynamics", []),
    ],
)
def test_topics_types_and_states(week, question, expected):
    assert sorted(related(week, question)) == sorted(expected)


def test_filters_narrow_what_is_related(week):
    assert related(week, "open tasks", project="Home") == [("task", 3)]
    assert related(week, "pitch deck", until="2026-06-17") == [("interaction", 3)]
    assert related(week, "pitch deck", kinds=["fact"]) == []


def test_scopes_and_the_policy_decide_what_is_related(week, owner, connect):
    owner.call("agents.add", name="narrow", scopes=["memory:read", "tasks:read"])
    narrow = connect("narrow")
    assert related(narrow, "promised pitch deck") == [("task", 2)]
    assert narrow.recall("promised pitch deck")["unmatched"] == ["promised"]
    owner.call("policy.set", agent="narrow", operation="tasks.*", decision="deny")
    assert related(narrow, "pitch deck") == []


def test_shell_edits_keep_it_right(week, sql):
    sql("update interactions set summary = 'Spoke of kayaks' where id = 3")
    sql("update tasks set title = 'Wax the kayak' where id = 1")
    sql("update content_items set notes = 'Film from a kayak'")
    assert set(related(week, "kayak")) >= {("interaction", 3), ("task", 1), ("content", 1)}
    sql("delete from contacts where id = 1")
    assert sql("select rowid from interactions_fts order by 1") == [(1,), (2,)]


def test_an_old_interaction_is_reached_past_many_newer(agent):
    ana, bo = (agent.add_contact(name)["id"] for name in ("Ana Silva", "Bo Lund"))
    calls = [{"contact": ana, "subject": "The invoice", "occurred_at": "2020-01-01"}]
    calls += [{"contact": ana, "subject": "Hello"}, {"contact": bo, "subject": "Invoice"}] * 100
    agent.batch([{"operation": "crm.log_interaction", "args": c | {"type": "call"}} for c in calls])
    assert related(agent, "Ana's invoice")[0] == ("interaction", 1)


def test_a_question_may_name_only_a_kind_or_a_status(agent):
    for name, status in {"Loft": "blocked", "Garden": "active", "Shed": "done"}.items():
        agent.call("memory.add_project", name=name, status=status)
    agent.call("memory.log_error", error_type="Timeout", text="The NAS did not answer")
    fixed = agent.call("memory.log_error", error_type="Quota", text="No room left")["id"]
    agent.call("memory.resolve_error", id=fixed)
    agent.remember("Bo likes tea")
    for question, expected in {
        "which projects are blocked?": {"Loft"},
        "what is stuck?": {"Loft"},
        "finished projects": {"Shed"},
        "list my projects": {"Loft", "Garden", "Shed"},
        "any open errors?": {"The NAS did not answer"},
    }.items():
        reply = agent.recall(question)
        assert (set(column(reply, "text")), reply["unmatched"]) == (expected, []), question


def test_a_question_may_name_only_a_speaker(agent):
    turns = [
        ("Ana", "Morning, Bo"),
        ("Bo", "The van is booked"),
        ("Ana", "Good"),
        ("Bo", "Ten sharp"),
    ]
    agent.add_messages("s", [{"speaker": who, "text": text} for who, text in turns])
    assert column(agent.recall("what did Bo say?"), "text")[:2] == [
        "Ten sharp",
        "The van is booked",
    ]


@pytest.mark.parametrize(
    ("question", "due"),
    [
        ("tasks due tomorrow", ["16"]),
        ("what's due on Thursday?", ["18"]),
        ("what is due this weekend?", ["20"]),
        ("what's due next Monday?", ["22"]),
        ("tasks due next week", ["22"]),
        ("tasks due in the next 3 days", ["16", "18"]),
        ("which tasks were due on Thursday?", ["11"]),
    ],
)
def test_days_to_come(agent, question, due):
    for day in ("11", "16", "18", "20", "22"):
        agent.call("tasks.add", title=f"Chore {day}", due_at=f"2026-06-{day}T12:00:00Z")
    found = sorted(row["text"] for row in agent.recall(question)["related"])
    assert found == [f"Chore {day} (open, due)" for day in due]


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("what did I say?", "Porto, then"),
        ("what did the user say?", "Porto, then"),
        ("what did the assistant say?", "I will look for hotels"),
        ("what did you tell me?", "I will look for hotels"),
        ("what did Tom say?", "Can we take the train?"),
    ],
)
def test_what_a_speaker_said_comes_before_facts_about_them(agent, question, first):
    agent.remember("Tom plays the cello")
    said = {"user": "Porto, then", "assistant": "I will look for hotels"}
    said["Tom"] = "Can we take the train?"
    agent.add_messages("trip", [{"speaker": who, "text": text} for who, text in said.items()])
    assert agent.recall(question)["rows"][0]["text"] == first


def test_a_name_that_is_also_a_word_must_be_written_as_a_name(agent):
    agent.add_contact("Will Turner")
    for title in ("Send Will the receipts", "Ask when the parcel will come"):
        agent.add_task(title)
    assert related(agent, "what about Will?") == [("contact", 1), ("task", 1)]


def test_the_command_shows_them(home, agent):
    agent.add_task("Wax the kayak")
    assert "task 1  Wax the kayak" in run("agentmem", "--home", home, "search", "kayak").stdout
