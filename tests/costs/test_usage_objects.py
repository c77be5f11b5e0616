"""`costs.log` with a provider's own usage object."""

from dataclasses import dataclass
from decimal import Decimal

import pytest
from support import refused

MODEL = "claude-sonnet-4-5"
COUNTS = "select input_tokens, output_tokens, cached_tokens, cache_write_tokens from api_calls"
CHAT = {"prompt_tokens": 1000, "completion_tokens": 300, "total_tokens": 1300}
RESPONSES = {
    "input_tokens": 1000,
    "input_tokens_details": {"cached_tokens": 600},
    "output_tokens": 300,
    "output_tokens_details": {"reasoning_tokens": 200},
    "total_tokens": 1300,
}
ANTHROPIC = {"input_tokens": 400, "cache_read_input_tokens": 600, "output_tokens": 300}


@dataclass
class RunUsage:
    input_tokens: int = 1000
    cache_read_tokens: int = 600
    cache_write_tokens: int = 0
    output_tokens: int = 300
    cost: Decimal | None = None


SHAPES = {
    "chat": CHAT
    | {"prompt_tokens_details": {"cached_tokens": 600, "audio_tokens": None}}
    | {"completion_tokens_details": {"reasoning_tokens": 200}},
    "thinking only in the total": CHAT
    | {"completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 600}},
    "responses": RESPONSES,
    "anthropic": ANTHROPIC,
    "anthropic's sdk": ANTHROPIC
    | dict.fromkeys(("cache_creation", "cache_creation_input_tokens", "server_tool_use"))
    | {"service_tier": "standard", "output_tokens_details": {"thinking_tokens": 200}},
    "gemini": {
        "promptTokenCount": 1000,
        "cachedContentTokenCount": 600,
        "candidatesTokenCount": 100,
        "thoughtsTokenCount": 200,
        "totalTokenCount": 1300,
    },
    "gemini's sdk": {
        "prompt_token_count": 900,
        "prompt_tokens_details": [{"modality": "TEXT", "token_count": 900}],
        "tool_use_prompt_token_count": 100,
        "cached_content_token_count": 600,
        "candidates_token_count": 100,
        "thoughts_token_count": 200,
        "traffic_type": None,
    },
    "pydantic-ai": RunUsage(),
    "agents sdk": RESPONSES | {"requests": 1, "request_usage_entries": []},
    "langchain": {"input_tokens": 1000, "output_tokens": 300}
    | {"input_token_details": {"cache_read": 600}},
}


def log(agent, usage, model=MODEL, **args):
    return agent.call("costs.log", model=model, usage=usage, **args)


@pytest.mark.parametrize("usage", SHAPES.values(), ids=SHAPES)
def test_every_shape_of_one_call_counts_the_same(agent, sql, usage):
    reply = log(agent, usage)
    assert sql(COUNTS) == [(1000, 300, 600, 0)]
    assert (reply["cost_usd"], reply["warnings"]) == (0.00588, [])


def test_cache_writes_and_searches_are_paid_for(agent):
    usage = ANTHROPIC | {
        "cache_creation_input_tokens": 3000,
        "cache_creation": {"ephemeral_5m_input_tokens": 2000, "ephemeral_1h_input_tokens": 1000},
    }
    assert log(agent, usage, call_id="a")["cost_usd"] == 0.01938
    usage["server_tool_use"] = {"web_search_requests": 2}
    assert log(agent, usage, call_id="a")["cost_usd"] == 0.03938


def test_advisor_and_compaction_are_calls_of_their_own(agent, sql):
    advice = {"type": "advisor_message", "model": "claude-opus-4-5"}
    counts = {"input_tokens": 1000, "output_tokens": 100}
    iterations = [ANTHROPIC | {"type": "message"}, advice | counts, {"type": "compaction"} | counts]
    for outcome in ("created", "duplicate"):
        reply = log(agent, ANTHROPIC | {"iterations": iterations}, call_id="a")
        assert (reply["outcome"], reply["cost_usd"]) == (outcome, 0.01788)
    assert sql("select model from api_calls order by id") == [
        (model,) for model in (MODEL, "claude-opus-4-5", MODEL)
    ]
    assert log(agent, ANTHROPIC | {"iterations": iterations}, cost_usd=2)["cost_usd"] == 2


def test_a_run_of_short_requests_is_not_priced_as_one_long_one(agent):
    one = {"input_tokens": 150_000, "output_tokens": 0, "input_tokens_details": {}}
    run = one | {"input_tokens": 300_000, "requests": 2, "request_usage_entries": [one, one]}
    assert log(agent, run)["cost_usd"] == 0.9


@pytest.mark.parametrize(
    ("usage", "cost"),
    [
        (CHAT | {"cost": 0.25, "cost_details": {"upstream_inference_cost": 0.25}}, 0.25),
        (CHAT | {"cost": 0}, 0),
        (
            CHAT | {"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 5}},
            5.25,
        ),
        (CHAT | {"cost": 0, "is_byok": True}, 0.0075),
        (RunUsage(cost=Decimal("0.5")), 0.5),
    ],
)
def test_reported_cost_stands(agent, usage, cost):
    assert log(agent, usage)["cost_usd"] == cost


def test_embedding_has_no_output(agent, sql):
    log(agent, {"prompt_tokens": 8, "total_tokens": 8}, "text-embedding-3-small")
    assert sql(COUNTS) == [(8, 0, 0, 0)]


def test_usage_waits_for_approval_whole(agent, owner, approve, sql):
    owner.call("policy.set", operation="costs.log", decision="ask")
    assert approve(log(agent, ANTHROPIC))["state"] == "applied"
    assert sql(COUNTS) == [(1000, 300, 600, 0)]


@pytest.mark.parametrize(
    "usage",
    [
        {},
        {"id": "a whole response", "usage": CHAT},
        CHAT | {"prompt_tokens": -1},
        CHAT | {"prompt_tokens": "many"},
        CHAT | {"completion_tokens": 10**30},
        CHAT | {"total_tokens": []},
        CHAT | {"cost": -1},
        {"promptTokenCount": 1.5},
        {"cache_read_tokens": "x"},
        [CHAT],
    ],
)
def test_unreadable_usage_is_refused(agent, sql, usage):
    assert "usage" in refused("invalid_input", log, agent, usage)
    assert sql(COUNTS) == []


def test_usage_and_counts_are_not_mixed(agent):
    assert "not both" in refused("invalid_input", log, agent, CHAT, input_tokens=5)


def test_searches_are_paid_for_when_a_call_is_priced_later(agent, owner, sql):
    log(agent, ANTHROPIC | {"server_tool_use": {"web_search_requests": 2}}, "unlisted")
    sql("update api_calls set model = ?", MODEL)
    owner.call("costs.price_unpriced")
    assert sql("select cost_nanos / 1e9 from api_calls") == [(0.02588,)]
