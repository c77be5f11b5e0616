"""`agentmem reflect` and the filing of issues, against scripted local servers."""

import json
import threading

import pytest
from support import Receiver, column, free_port, refused, run
from transcripts import KEY

from datasette_agentmem.maintenance.upkeep import tick
from datasette_agentmem.reflection import endpoint
from datasette_agentmem.reflection.github import propose_issues
from datasette_agentmem.reflection.running import reflect, rehearse
from datasette_agentmem.reflection.suggestions import mark

PETS = ["bees", "goats", "hens", "llamas"]


def sources(request):
    data = json.loads(request.json["messages"][1]["content"])
    return [source for source in data["sources"] if source["origin"] == "person"]


def answer(request, wrap="{}", finish="stop", cut=None):
    """What a good model would say."""
    candidates = [
        {"text": s["text"].replace("I keep", "Robin keeps"), "source": s["id"], "quote": s["text"]}
        for s in sources(request)
    ]
    text = wrap.replace("{}", json.dumps({"candidates": candidates}))[:cut]
    choice = {"message": {"content": text}, "finish_reason": finish}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 100}}


@pytest.fixture
def model(home, agent, monkeypatch):
    monkeypatch.setattr(endpoint, "FIRST_WAIT_SECONDS", 0)
    monkeypatch.setenv("AGENTMEM_REFLECTION_KEY", "open-sesame")
    agent.add_messages("chat", [{"text": f"I keep {pet}"} for pet in PETS])
    with Receiver(answer) as server:
        (home / "config.toml").write_text(
            f'reflection_url = "http://{server.address}/v1"\nreflection_model = "gpt-4o"\n'
            "reflection_timeout_seconds = 1\n"
        )
        yield server


@pytest.fixture
def kept(sql):
    return lambda: sorted(text.split()[-1] for (text,) in sql("select text from facts"))


def test_without_an_endpoint_it_says_how_to_set_one(home):
    done = run("agentmem", "--home", home, "reflect")
    assert (done.returncode, "reflection_url =" in done.stderr) == (1, True)


def test_dry_run_shows_exactly_what_is_sent(home, gate, agent, model, kept, sql):
    sql("update memories set text = ? where id = 4", f"I keep {KEY}")
    agent.add_messages("diary", [{"text": "I keep secrets"}], private=True)
    agent.remember("Robin keeps secrets", private=True)
    shown = rehearse(gate)
    assert (model.requests, 300 < shown["tokens"] < 1000) == ([], True)
    reflect(gate)
    (request,) = model.requests
    assert [request.json["messages"]] == shown["requests"]
    assert (request.path, request.headers["Authorization"]) == (
        "/v1/chat/completions",
        "Bearer open-sesame",
    )
    assert not any(
        word in str(request.json)
        for word in ("abcdefghij", "klmnopqrst", "keep secrets", "keeps secrets")
    )
    assert sql("select session_type, cost_nanos, agent from api_calls") == [
        ("reflection", 3_500_000, "reflection")
    ]
    for options in ((), ("--dry-run",)):
        assert "Nothing new" in run("agentmem", "--home", home, "reflect", *options).stdout


def once(reply):
    """Answers the first request so, and the rest well."""
    replies = [reply]
    return lambda request: replies.pop()(request) if replies else answer(request)


def slowly(request):
    threading.Event().wait(1.5)
    return answer(request)


def error(status, message="No", **headers):
    return lambda request: (status, {"error": {"message": message}}, headers)


def unless(condition, reply):
    return lambda request: (reply if condition(request) else answer)(request)


TROUBLES = {
    "time-out": once(slowly),
    "429": once(error(429, **{"Retry-After": "0.1"})),
    "503": once(error(503)),
    "fence": lambda r: answer(r, "Here you are:\n```json\n{}\n```\nAnything else?"),
    "reasoning": lambda r: answer(r, '<think>Perhaps {"candidates": []}?</think>{}'),
    "prose": once(lambda r: answer(r, "I cannot help with that.")),
    "not a completion": once(lambda r: (200, {"choices": []})),
    "cut off": unless(lambda r: len(sources(r)) > 1, lambda r: answer(r, finish="length", cut=110)),
    "overflow": unless(lambda r: len(sources(r)) > 1, error(400, "maximum context length is 9")),
    "no response_format": unless(
        lambda r: "response_format" in r.json, error(400, "Unknown field")
    ),
    "newer limit": unless(
        lambda r: "max_tokens" in r.json, error(400, "Use max_completion_tokens")
    ),
}


@pytest.mark.parametrize("trouble", TROUBLES)
def test_trouble_is_retried_or_split_and_loses_nothing(gate, model, kept, trouble):
    model.answer = TROUBLES[trouble]
    assert (reflect(gate)["warnings"], kept()) == ([], PETS)


@pytest.mark.parametrize(
    ("reply", "most_requests"),
    [
        (error(401, "open-sesame is wrong"), 1),
        (error(429, **{"Retry-After": "3600"}), 1),
        (error(500), 15),
    ],
)
def test_endpoint_that_is_down_stores_nothing_and_keeps_its_place(
    gate, model, kept, reply, most_requests
):
    model.answer = reply
    assert "open-sesame" not in refused("unavailable", reflect, gate)
    assert (kept(), len(model.requests) <= most_requests) == ([], True)
    model.answer = answer
    reflect(gate)
    assert kept() == PETS


def test_nothing_listening(home, gate, agent):
    agent.add_messages("chat", [{"text": "Hello"}])
    settings = f'reflection_url = "http://127.0.0.1:{free_port()}"\nreflection_model = "m"'
    (home / "config.toml").write_text(settings)
    assert "no connection" in refused("unavailable", reflect, gate)


def test_one_bad_message_blocks_nothing_and_is_not_lost(gate, agent, owner, model, kept):
    model.answer = unless(lambda request: "bees" in str(sources(request)), error(500))
    assert "1 left for a later cycle" in reflect(gate)["warnings"][0]
    agent.add_messages("chat", [{"text": "I keep newts"}])
    for _ in range(3):
        last = reflect(gate)
    assert (kept(), last["message"]) == ([*PETS[1:], "newts"], "Nothing new has happened.")
    assert owner.call("reflection.list")["given_up"] == [1]
    model.answer = answer
    owner.call("reflection.restart", retry=True)
    reflect(gate)
    assert ("bees" in kept(), owner.call("reflection.list")["given_up"]) == (True, [])


def test_budget_stops_a_cycle_and_the_rest_waits(gate, owner, model, kept, clock):
    owner.call("costs.set_budget", period="day", limit_usd=0.023)
    model.answer = unless(lambda request: len(sources(request)) > 2, error(413))
    assert "budget" in reflect(gate)["warnings"][0]
    assert (kept(), "budget" in refused("unavailable", reflect, gate)) == (PETS[:2], True)
    clock.advance(days=1)
    reflect(gate)
    assert kept() == PETS


def test_tick_reflects_three_times_a_day_and_not_while_a_review_waits(
    gate, agent, owner, model, clock
):
    def day():
        for hour in range(24):
            agent.add_messages("chat", [{"text": f"I keep {hour} ducks"}])
            tick(gate, [job for job in gate.registry.jobs if job.name == "reflection"])
            clock.advance(hours=1)
        return len(model.requests)

    assert day() == 3
    owner.call("policy.set", operation="reflection.submit", decision="ask")
    assert day() == 4


def test_issue_is_filed_only_after_approval_and_only_once(
    home, gate, agent, owner, clock, monkeypatch
):
    issues = [{"body": None, "html_url": "old"}]

    def github(request):
        if request.command == "POST":
            issues.append(request.json | {"html_url": "https://example.com/issues/2"})
            return 502, {}
        page = int(request.path.rpartition("page=")[2])
        more = {"Link": '<http://example.com/next>; rel="next"'} if page < len(issues) else {}
        return 200, issues[page - 1 : page], more

    def upkeep():
        clock.advance(hours=1)
        return tick(gate, [job for job in gate.registry.jobs if job.name == "issues"])[0]

    owner.call("policy.set", operation="*", decision="allow")
    agent.add_messages("chat", [{"text": "IMAP is slow"}])
    body = "It times out. " * 100
    suggestion = {"title": "Raise the IMAP time-out", "body": f"{body}\n{KEY}"}
    bundle = agent.call("reflection.gather")["bundle"]
    agent.call("reflection.submit", bundle=bundle, suggestions=[suggestion])
    with Receiver(github) as server:
        settings = (
            f'github_repository = "robin/agent"\ngithub_api_url = "http://{server.address}/api"'
        )
        (home / "config.toml").write_text(settings)
        assert [upkeep()["result"][0] for _ in range(2)] == ["1", "0"]
        (waiting,) = column(owner.call("approvals.list"), "id")
        approved = owner.call("approvals.approve", id=waiting)
        assert (approved["state"], server.requests) == ("applied", [])
        assert "GITHUB_TOKEN" in upkeep()["result"]
        monkeypatch.setenv("GITHUB_TOKEN", "made-up")
        assert [upkeep()["ok"] for _ in range(3)] == [False, True, True]
    (post,) = [request for request in server.requests if request.command == "POST"]
    assert (post.path, post.headers["Authorization"]) == (
        "/api/repos/robin/agent/issues",
        "Bearer made-up",
    )
    assert approved["effect"]["warnings"][0].endswith("{title}\n\n{body}".format(**post.json))
    assert post.json["body"].startswith(f"{body}\n[redacted]")


def test_an_issue_that_is_already_approved_is_not_proposed(home, gate, agent, approve, sql):
    (home / "config.toml").write_text('github_repository = "robin/agent"')
    agent.add_messages("chat", [{"text": "IMAP is slow"}])
    bundle = agent.call("reflection.gather")["bundle"]
    agent.call("reflection.submit", bundle=bundle, suggestions=["Speed up IMAP"])
    ((key,),) = sql("select key from suggestions")
    issue = {"key": key, "repository": "robin/agent", "title": "IMAP", "body": mark(key)}
    approve(agent.call("reflection.file_issue", **issue))
    assert propose_issues(gate) == 0
