"""`agentmem reflect` and the filing of issues, against scripted local servers."""

import json
import threading

import pytest
from support import Receiver, column, free_port, refused, run
from transcripts import KEY

from datasette_agentmem.maintenance.upkeep import tick
from datasette_agentmem.reflection import endpoint
from datasette_agentmem.reflection.github import file_issues, propose_issues
from datasette_agentmem.reflection.running import reflect, rehearse
from datasette_agentmem.reflection.suggestions import mark
from datasette_agentmem.reflection.tokens import estimate_tokens, request_tokens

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


def stall_until_retried():
    """Leaves the first request unanswered until the client gives up and sends another."""
    stalled, retried = threading.Event(), threading.Event()

    def reply(request):
        if stalled.is_set():
            retried.set()
            return answer(request)
        stalled.set()
        retried.wait(60)
        return 401, {"error": {"message": "The client did not time out"}}

    return reply


def error(status, message="No", **headers):
    return lambda request: (status, {"error": {"message": message}}, headers)


def unless(condition, reply):
    return lambda request: (reply if condition(request) else answer)(request)


TROUBLES = {
    "time-out": stall_until_retried(),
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
        (error(403, "This key may not use that model"), 1),
        (lambda request: (200, {"error": {"code": 402, "message": "No credits"}}), 1),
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


def configure(home, **settings):
    with (home / "config.toml").open("a") as file:
        file.writelines(f"{name} = {value}\n" for name, value in settings.items())


def caps(model):
    return [request.json["max_tokens"] for request in model.requests]


def thinker(needs, content="", *, only_in_total=False):
    """A model that answers only if the cap leaves room for this much thinking."""

    def reply(request):
        cap = request.json["max_tokens"]
        if cap > needs:
            return answer(request)
        usage = {"prompt_tokens": 1000, "completion_tokens": 5 if only_in_total else cap}
        choice = {"message": {"content": content}, "finish_reason": "length"}
        return 200, {"choices": [choice], "usage": usage | {"total_tokens": 1000 + cap}}

    return reply


@pytest.fixture
def backlog(agent, model):
    lines = [f"I keep {n} ducks. " + "They swim about all day. " * 30 for n in range(12)]
    agent.add_messages("pond", [{"text": line} for line in lines])


@pytest.mark.parametrize(
    "reply",
    [
        thinker(5000, None),
        thinker(5000, "<think>Let me see"),
        thinker(5000, '{"candidates": [{"te', only_in_total=True),
    ],
    ids=["hidden", "in tags", "with the answer begun"],
)
def test_thinking_gets_a_higher_cap_and_the_same_batch(gate, model, backlog, kept, reply):
    model.answer = reply
    batches = len(rehearse(gate)["requests"])
    assert (reflect(gate)["warnings"], set(PETS) <= set(kept())) == ([], True)
    assert caps(model) == [2000, *[16_000] * batches]
    assert sources(model.requests[0]) == sources(model.requests[1])


def test_cycle_that_only_thinks_spends_a_bounded_amount(gate, model, backlog, kept, sql):
    model.answer = thinker(10**6)
    assert "reflection_max_reply_tokens" in refused("unavailable", reflect, gate)
    assert (caps(model), kept()) == ([2000, 16_000, 6000], [])
    assert sql("select sum(output_tokens), sum(cost_nanos) from api_calls") == [
        (24_000, 247_500_000)
    ]


def test_replies_that_time_out_count_towards_the_bound(gate, model, backlog):
    model.answer = error(408)
    refused("unavailable", reflect, gate)
    assert sum(caps(model)) == 24_000


def test_endless_thought_on_one_batch_does_not_block_the_others(gate, model, backlog):
    model.answer = unless(lambda request: "bees" in str(sources(request)), thinker(10**6))
    done = reflect(gate)
    assert (done["kept"] > 0, "still thinking" in done["warnings"][0]) == (True, True)


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "max_tokens is too large: this model supports at most 8192"),
        error(400, "The maximum context length is 10000"),
        error(402, "More credits are needed, or fewer max_tokens"),
    ],
)
def test_cap_that_the_server_refuses_is_lowered(gate, model, kept, refusal):
    model.answer = lambda r: (refusal if r.json["max_tokens"] > 8192 else thinker(5000))(r)
    reflect(gate)
    assert (caps(model), kept()) == ([2000, 16_000, 8000], PETS)
    assert "response_format" in model.requests[-1].json


def test_higher_cap_stays_within_the_setting_and_the_budget(home, gate, owner, model, kept):
    configure(home, reflection_max_reply_tokens=12_000)
    owner.call("costs.set_budget", period="day", limit_usd=0.1)
    model.answer = thinker(5000)
    reflect(gate)
    assert (caps(model), kept()) == ([2000, 6000], PETS)


def moderation(status):
    details = {"reasons": ["violence"], "flagged_input": "I keep bees for too long"}
    body = {"error": {"code": 403, "message": "Input was flagged", "metadata": details}}
    return lambda request: (status, body)


@pytest.mark.parametrize(
    "refusal",
    [
        moderation(403),
        moderation(200),
        error(400, "content_filter"),
        lambda request: answer(request, "", finish="content_filter"),
    ],
)
def test_flagged_message_is_set_aside_and_the_rest_go_on(
    gate, owner, model, backlog, kept, refusal
):
    model.answer = unless(lambda request: "bees" in str(sources(request)), refusal)
    (warning,) = reflect(gate)["warnings"]
    assert ("1 left" in warning, "moderation" in warning, "bees" in warning) == (True, True, False)
    assert set(PETS) & set(kept()) == set(PETS[1:])
    for _ in range(2):
        reflect(gate)
    assert owner.call("reflection.list")["given_up"] == [1]


def test_flagged_message_that_comes_alone_does_not_fail_the_cycle(gate, agent, model):
    reflect(gate)
    agent.add_messages("chat", [{"text": "I keep wasps"}])
    model.answer = unless(lambda request: "wasps" in str(request.json), moderation(403))
    assert "1 left" in reflect(gate)["warnings"][0]


def test_flagged_fact_that_is_already_known_blocks_nothing(gate, agent, model, kept):
    agent.remember("Robin keeps wasps")
    model.answer = unless(lambda request: "wasps" in str(request.json), moderation(403))
    assert (reflect(gate)["warnings"], kept(), len(model.requests)) == ([], [*PETS, "wasps"], 2)


FAILED = {"code": 502, "message": "The provider is down"}


@pytest.mark.parametrize(
    "body",
    [
        {"error": FAILED},
        {"error": {"code": "server_error"}},
        {"error": {"code": 429, "message": "Slow down"}},
        {"choices": [{"message": {"content": "{"}, "finish_reason": "error", "error": FAILED}]},
    ],
)
def test_error_inside_a_200_is_waited_out(gate, model, kept, monkeypatch, body):
    waits = []
    monkeypatch.setattr(endpoint, "FIRST_WAIT_SECONDS", 1)
    monkeypatch.setattr(gate.store.closed, "wait", waits.append)
    model.answer = unless(lambda request: len(model.requests) < 3, lambda request: (200, body))
    reflect(gate)
    assert (waits, kept(), [len(sources(one)) for one in model.requests]) == ([1, 2], PETS, [4] * 3)


@pytest.mark.parametrize(
    ("usage", "output_tokens", "cost_nanos"),
    [
        ({"total_tokens": 1100}, 100, 3_500_000),
        ({"total_tokens": 2000}, 1000, 12_500_000),
        ({"cost": 0.02, "cost_details": {"upstream_inference_cost": 0.02}}, 100, 20_000_000),
        ({"cost": 0}, 100, 0),
        ({"cost": 1, "is_byok": True, "cost_details": {"upstream_inference_cost": 2}}, 100, 3e9),
        ({"cost": 0, "is_byok": True}, 100, 3_500_000),
        ({"cost": -1, "total_tokens": "many"}, 100, 3_500_000),
    ],
)
def test_call_is_logged_as_the_provider_bills_it(
    gate, model, sql, usage, output_tokens, cost_nanos
):
    def reply(request):
        body = answer(request)[1]
        return 200, body | {"usage": body["usage"] | usage}

    model.answer = reply
    reflect(gate)
    assert sql("select output_tokens, cost_nanos from api_calls") == [(output_tokens, cost_nanos)]


@pytest.mark.parametrize(
    "filler", ["蜜蜂は庭の奥にいます。", "3f9a-77c1-0b2e ", "They hum all day. ", "🐝"]
)
def test_requests_fit_a_small_context_and_leave_nothing_out(gate, agent, model, filler):
    texts = [f"{n} {filler * (3000 // len(filler))}".strip() for n in range(3)]
    agent.add_messages("hives", [{"text": text} for text in texts])
    while reflect(gate).get("truncated"):
        pass
    assert max(request_tokens(one.json["messages"]) for one in model.requests) + 2000 <= 4096
    sent = "".join(source["text"] for one in model.requests for source in sources(one))
    assert sent.endswith("".join(texts))


def test_estimate_counts_ids_and_other_scripts_as_more_than_english():
    assert estimate_tokens("They hum all day") == 4
    assert min(map(estimate_tokens, ["3f9a77c10b2e55d8", "蜜蜂は庭の奥にいます"])) >= 14


def test_longer_context_takes_fewer_requests(home, gate, backlog):
    before = len(rehearse(gate)["requests"])
    configure(home, reflection_context_tokens=32_768)
    assert (before > 2, len(rehearse(gate)["requests"])) == (True, 1)


def test_request_that_the_server_cut_in_silence_is_halved(home, gate, model, backlog, kept):
    def ollama(request):
        empty = {"message": {"content": '{"candidates": []}'}, "finish_reason": "stop"}
        return 200, {"choices": [empty], "usage": {"prompt_tokens": 2050, "completion_tokens": 6}}

    configure(home, reflection_context_tokens=32_768)
    model.answer = unless(lambda request: request_tokens(request.json["messages"]) > 2500, ollama)
    assert (reflect(gate)["warnings"], set(PETS) <= set(kept())) == ([], True)


@pytest.mark.slow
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
        start = int(request.path.partition("after=")[2] or 0)
        link = f'<http://{server.address}/api/repositories/7/issues?after={start + 1}>; rel="next"'
        return 200, issues[start : start + 1], {"Link": link} if issues[start + 1 :] else {}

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


def test_token_does_not_follow_a_link_to_another_server(home, gate, agent, approve, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "made-up")
    with Receiver() as other, Receiver() as github:
        github.answer = lambda request: (200, [], {"Link": f'<http://{other.address}>; rel="next"'})
        (home / "config.toml").write_text(
            f'github_repository = "robin/agent"\ngithub_api_url = "http://{github.address}"'
        )
        agent.add_messages("chat", [{"text": "IMAP is slow"}])
        bundle = agent.call("reflection.gather")["bundle"]
        agent.call("reflection.submit", bundle=bundle, suggestions=["Speed up IMAP"])
        propose_issues(gate)
        with gate.store.connect() as db:
            approve({"proposal_id": db.value("select id from proposals")})
        assert other.address in refused("unavailable", file_issues, gate)
    assert (other.requests, [request.command for request in github.requests]) == ([], ["GET"])
