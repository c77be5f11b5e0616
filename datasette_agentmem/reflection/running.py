"""`agentmem reflect`: one cycle, with a model at an endpoint doing the thinking."""

import json
from collections import deque
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from ..core.errors import InvalidInput, LimitExceeded, Unavailable
from ..core.gate.agents import ALL_SCOPES, find_caller
from ..core.gate.gate import Gate
from ..core.operations.context import Caller, Context
from ..core.text.jsonable import to_jsonable
from ..core.text.times import format_utc
from ..costs.money import NANOS_PER_DOLLAR
from ..costs.pricing import USAGE, price
from .cursor import Span
from .endpoint import REPLY_TOKENS, BatchFailed, Endpoint, Stopped, TooLong, estimate_tokens
from .gathering import PROMPT, Bundle, make_bundle, related_facts, size
from .sources import Evidence
from .submitting import MAX_CANDIDATES

#: The agent that it acts as. It is shown no private memory, so none leaves the machine.
AGENT = "reflection"
BATCH_CHARS = 8000
BATCHES = 8
MAX_REQUESTS = 40
#: With this many failures and no success, the fault is the endpoint's and not a batch's.
PATIENCE = 5

Messages = list[dict[str, str]]


@dataclass
class _Findings:
    candidates: list[Any] = field(default_factory=list)
    suggestions: list[Any] = field(default_factory=list)
    judged: set[str] = field(default_factory=set)
    failed: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def rehearse(gate: Gate) -> dict[str, Any]:
    """What a cycle would send, with nothing sent and nothing changed."""
    bundle = _gather(gate)
    requests = [_request(gate, bundle, batch) for batch in _batches(bundle["sources"])]
    return {
        "requests": requests,
        "tokens": sum(map(_tokens, requests)),
        "truncated": bundle["truncated"],
        "warnings": bundle["warnings"],
    }


def reflect(gate: Gate) -> dict[str, Any]:
    """The reply of the cycle's submission, if there was one, with `message` and `warnings`."""
    with gate.store.connect() as db:
        waiting = db.value(
            "select id from proposals where state = 'pending' and expires_at > :now "
            "and operation = 'reflection.submit' and json_extract(args, '$.bundle') like '.%'",
            now=format_utc(gate.store.now()),
        )
    if not (gate.store.settings.reflection_url and gate.store.settings.reflection_model):
        raise InvalidInput(
            "No endpoint is configured for reflection.",
            hint=f'Put reflection_url = "http://127.0.0.1:11434/v1" and reflection_model = "NAME" '
            f"in {gate.store.config_path}. `agentmem reflect --dry-run` needs neither.",
        )
    if waiting:
        return {"message": f"The last cycle, {waiting}, is waiting for approval.", "warnings": []}
    # Before anything is paid for: this is refused if the agent may not submit.
    if "reflection.submit" not in gate.call(AGENT, "whoami", {}, enrol=True)["operations"]:
        raise InvalidInput(f"The agent {AGENT} may not submit.", hint="See its scopes and policy.")
    bundle = _gather(gate)
    if bundle["bundle"] is None:
        return {"message": "Nothing new has happened.", "warnings": bundle["warnings"]}
    found = _think(gate, bundle)
    news = {source["id"] for source in bundle["sources"] if source["origin"] != "system"}
    if news and not found.judged & news and not _are_all_retries(bundle, found):
        raise Unavailable(
            f"Reflection got no usable answer: {found.problems[-1].rstrip('.')}.",
            hint="Nothing was stored, and the same messages are tried next time.",
        )
    arguments = {
        "bundle": bundle["bundle"],
        "candidates": found.candidates[:MAX_CANDIDATES],
        "suggestions": found.suggestions[:100],
        "failed": found.failed,
        "unread": sorted(news - found.judged - set(found.failed)),
    }
    reply = gate.call(AGENT, "reflection.submit", arguments)
    if not reply.get("pending"):
        reply["message"] = f"Cycle {reply['id']}: kept {reply['kept']}, dropped {reply['dropped']}."
        reply["candidates"] = found.candidates[:MAX_CANDIDATES]
    left = len(news - found.judged)
    reasons = [f"{left} left for a later cycle: {found.problems[-1]}"] if left else []
    return reply | {"warnings": bundle["warnings"] + reasons, "truncated": bundle["truncated"]}


def _are_all_retries(bundle: Bundle, found: _Findings) -> bool:
    """Messages that failed while others went through are counted as failing even when alone."""
    span = Span.read(str(bundle["bundle"]))
    return span.after == span.until and any(name.startswith("m") for name in found.failed)


def _as_agent(gate: Gate, db: Any) -> Context:
    return gate.context(db, find_caller(db, AGENT) or Caller(AGENT, frozenset(ALL_SCOPES)))


def _gather(gate: Gate) -> Bundle:
    with gate.store.connect() as db:
        return make_bundle(_as_agent(gate, db), BATCH_CHARS * BATCHES)


def _batches(sources: list[Evidence]) -> list[list[Evidence]]:
    batches: list[list[Evidence]] = []
    for source in sources:
        if not batches or size([*batches[-1], source]) > BATCH_CHARS:
            batches.append([])
        batches[-1].append(source)
    return batches


def _request(gate: Gate, bundle: Bundle, batch: list[Evidence]) -> Messages:
    with gate.store.connect() as db, db.reading():
        known = related_facts(_as_agent(gate, db), batch, max(600, size(batch) // 4))
    data = {"known": known, "suggested": bundle["suggested"], "sources": batch}
    # As JSON, so that no text can pose as another source, or as the prompt.
    content = json.dumps(data, ensure_ascii=False).replace('}, {"id"', '},\n{"id"')
    return [{"role": "system", "content": PROMPT}, {"role": "user", "content": content}]


def _tokens(request: Messages) -> int:
    return sum(estimate_tokens(message["content"]) for message in request)


def _think(gate: Gate, bundle: Bundle) -> _Findings:
    """Ask about each batch, halving one that fails until the fault is down to a single source."""

    def log(usage: dict[str, Any]) -> None:
        call = {"model": gate.store.settings.reflection_model, "session_type": "reflection"}
        gate.call(AGENT, "costs.log", call | usage)

    found, queue, failures = _Findings(), deque(_batches(bundle["sources"])), 0
    with closing(Endpoint(gate.store, log)) as endpoint:
        for _ in range(MAX_REQUESTS):
            if not queue or (failures >= PATIENCE and not found.judged):
                return found
            batch = queue.popleft()
            try:
                request = _request(gate, bundle, batch)
                _check_budget(gate, request)
                answer = _plainly(endpoint.ask(request))
            except Stopped as stopped:
                found.problems.append(str(stopped))
                return found
            except BatchFailed as failure:
                found.problems.append(str(failure))
                failures += not isinstance(failure, TooLong)
                if len(batch) == 1:
                    found.failed.append(batch[0]["id"])
                else:
                    queue += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
            else:
                found.judged |= {source["id"] for source in batch}
                found.candidates += answer["candidates"]
                found.suggestions += answer["suggestions"]
    found.problems.append(f"a cycle makes at most {MAX_REQUESTS} requests")
    return found


def _plainly(answer: Any) -> Any:
    try:
        return to_jsonable(answer)
    except (InvalidInput, LimitExceeded):
        raise BatchFailed("the reply holds values that cannot be stored") from None


def _check_budget(gate: Gate, request: Messages) -> None:
    call = dict.fromkeys(USAGE, 0) | {
        "model": gate.store.settings.reflection_model,
        "occurred_at": format_utc(gate.store.now()),
        "input_tokens": _tokens(request),
        "output_tokens": REPLY_TOKENS,
    }
    with gate.store.connect() as db:
        most = price(db, call).cost_nanos
    standing = gate.call(AGENT, "costs.budget", {"planned_usd": (most or 0) / NANOS_PER_DOLLAR})
    if most != 0 and not standing["allowed"]:
        raise Stopped("the budget does not allow another call")
