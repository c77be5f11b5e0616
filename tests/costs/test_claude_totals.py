"""Claude Code's transcripts cost what its own `cost-state` lines say, however they are read."""

import itertools
import json
from collections import Counter
from copy import deepcopy
from pathlib import Path

import pytest
from transcripts import append, claude

from datasette_agentmem.formats.records import Options
from datasette_agentmem.hosts import sending
from datasette_agentmem.transfer.importing.run import import_files

CASES = Path(__file__).parents[1] / "cases"
UNLISTED, LISTED = "claude-imaginary-9", "claude-sonnet-4-5-20250929"

_numbers = itertools.count()


class Session:
    """Writes what Claude Code 2.1.358 was seen to write."""

    def __init__(self, path):
        self.path, self.lines, self.totals, self.saved = path, [], {}, {}

    def write(self, line, path=None):
        self.lines += [] if path else [line]
        append(path or self.path, line | {"sessionId": self.path.stem})

    def spend(self, dollars=0.25, model=UNLISTED, **more):
        counts = {"inputTokens": 1000, "outputTokens": 50, "costUSD": dollars, **more}
        self.totals.setdefault(model, Counter()).update(counts)

    def turn(self, dollars=0.25, model=UNLISTED, *, asked=None, subagent=False, **more):
        self.spend(dollars, asked or model)
        path = subagent and self.path.with_suffix("") / "subagents/agent-a.jsonl"
        number, usage = next(_numbers), {"input_tokens": 1000, "output_tokens": 50}
        message = {"id": f"msg_{number}", "model": model, "usage": usage}
        self.write(claude("user", f"Question {number}", **more), path)
        self.write(claude("assistant", "Noted.", message=message, **more), path)

    def compact(self):
        self.spend()
        self.lines = []
        self.write(claude("user", "A summary", isCompactSummary=True))

    def leave(self, **more):
        self.saved = deepcopy(self.totals)
        state = {"type": "cost-state", "startTime": 1, "modelUsage": self.totals, **more}
        self.write(state, self.path)

    def fork(self, name, marked=True):
        fork = Session(self.path.with_stem(name))
        fork.totals = deepcopy(self.saved)
        for line in self.lines:
            is_marked = marked and line["type"] == "assistant"
            fork.write(line | ({"requestSessionId": self.path.stem} if is_marked else {}))
        return fork


@pytest.fixture
def session(tmp_path):
    return Session(tmp_path / "shop/m.jsonl")


@pytest.fixture
def load(gate):
    return lambda path: import_files(gate, [path], Options())


@pytest.fixture
def hook(connect, tmp_path, monkeypatch):
    monkeypatch.setattr(sending, "SETTLE_SECONDS", 0)
    (spool := tmp_path / "spool").mkdir()
    client = connect("claude-code")

    def send(path):
        (spool / "a.todo").write_text(str(path))
        assert list(sending.send_waiting(client, spool)) == []

    return send


@pytest.fixture
def spent(sql):
    """Dollars, calls, and how many of those are unpriced."""
    query = "select total(cost_nanos) / 1e9, count(*), total(cost_nanos is null) from api_calls"
    return lambda: sql(query)[0]


@pytest.mark.parametrize("case", ["advisor-cost", "search-cost"])
def test_what_is_billed_beside_the_tokens_is_counted(load, hook, spent, case):
    want = json.loads((CASES / case / "want.json").read_text())
    for read in (load, hook):
        read(CASES / case / "in/s.jsonl")
        assert want["at_least_usd"] <= spent()[0] <= want["at_most_usd"]


def test_total_is_claude_codes_own_and_stays_so(session, hook, load, spent, owner):
    for dollars in (0.1, 0.316):
        session.turn(dollars, subagent=True)
        session.turn(0.125)
        hook(session.path)
    assert spent() == (0, 4, 4)
    session.compact()
    session.leave()
    hook(session.path)
    assert spent() == (0.916, 5, 0)
    load(session.path.parent)
    owner.call("costs.set_price", model="*", input_usd=9, output_usd=9, reprice=True)
    assert spent() == (0.916, 5, 0)

    session.turn(0.084)
    load(session.path)
    session.leave()
    session.leave()
    for read in (load, hook):
        read(session.path)
        assert spent() == (1, 6, 0)


def test_each_day_and_budget_gets_its_share(session, load, owner):
    session.turn(timestamp="2026-06-14T23:00:00.000Z")
    session.turn(timestamp="2026-06-15T01:00:00.000Z")
    session.leave()
    load(session.path)
    assert [row["total_cost"] for row in owner.daily_costs()["rows"]] == [0.25, 0.25]
    assert owner.call("costs.set_budget", period="day", limit_usd=0.2)["status"] == "exceeded"


@pytest.mark.parametrize("name", ["a", "z"], ids=["fork first", "parent first"])
@pytest.mark.parametrize("how", ["marked", "unmarked", "compacted", "idle"])
def test_fork_adds_only_its_own_turns_and_costs(session, hook, load, spent, sql, name, how):
    session.turn(subagent=True)
    session.turn()
    session.compact() if how == "compacted" else session.spend()
    session.leave()
    fork = session.fork(name, marked=how != "unmarked")
    own = 0 if how == "idle" else 1
    for one in [session] + [fork] * own:
        one.turn()
        one.spend()
    for one in (session, fork):
        one.leave()
    first, second = sorted([session.path, fork.path])
    for read, path in [(hook, first), (load, second), (hook, second), (load, first.parent)]:
        read(path)
    assert spent() == (1.25 + own / 2, 5 + 2 * own, 0)
    assert sql("select count(*) from messages") == [(4 + 2 * own,)]


def test_fork_whose_parent_has_been_deleted_counts_nothing_again(session, hook, spent):
    session.turn()
    session.spend()
    session.leave()
    hook(session.path)
    fork = session.fork("f")
    session.path.unlink()
    fork.turn()
    fork.leave()
    hook(fork.path)
    assert spent() == (0.75, 3, 0)


def test_turn_that_was_forgotten_does_not_return_with_a_fork(session, hook, owner, sql):
    session.turn()
    hook(session.path)
    owner.forget(sql("select id from messages where text = 'Noted.'")[0][0])
    hook(session.fork("f").path)
    assert sql("select speaker from messages") == [("user",)]


@pytest.mark.parametrize(
    ("asked", "model"),
    [
        ("claude-sonnet-4-5[1m]", LISTED),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", LISTED),
        ("the-gateways-name", LISTED),
    ],
)
def test_total_replaces_the_list_price_under_any_name(session, hook, sql, asked, model):
    session.turn(0.003, model, asked=asked)
    session.spend(0.04, "claude-haiku-4-5", inputTokens=5000, webSearchRequests=3)
    hook(session.path)
    session.leave()
    hook(session.path)
    assert sql("select model, cost_nanos / 1e9, web_searches from api_calls order by id") == [
        (model, 0.003, None),
        ("claude-haiku-4-5", 0.04, 3),
    ]


def test_calls_of_a_killed_process_are_priced_though_its_total_was_lost(session, load, spent):
    session.turn()
    session.leave()
    session.turn()
    session.totals = deepcopy(session.saved)
    session.turn()
    session.leave()
    load(session.path)
    assert spent() == (0.75, 3, 0)


def test_count_that_begins_again_is_added(session, load, spent):
    for start in (1, 2):
        session.totals = {}
        session.turn()
        session.leave(startTime=start)
    load(session.path)
    assert spent() == (0.5, 2, 0)


def test_its_guess_at_a_local_models_price_is_not_believed(session, load, spent):
    session.turn(model="qwen3-coder:30b")
    session.turn()
    session.leave(hasUnknownModelCost=True)
    load(session.path)
    assert spent() == (0.25, 2, 1)


@pytest.mark.parametrize("used", [7, {"costUSD": "x"}, {"costUSD": -1}, {"costUSD": float("nan")}])
def test_total_that_makes_no_sense_is_passed_over(session, load, spent, used):
    session.turn(model=LISTED)
    session.leave(modelUsage={LISTED: used})
    load(session.path)
    assert spent() == (0.00375, 1, 0)
