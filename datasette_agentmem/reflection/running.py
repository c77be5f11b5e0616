"""`agentmem reflect`: running one cycle against the configured model endpoint."""

from collections import deque
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..core.errors import InvalidInput, Unavailable
from ..core.gate.agents import ALL_SCOPES, find_caller
from ..core.gate.gate import Gate
from ..core.operations.context import Caller, Context
from ..core.text.times import format_utc
from .allowance import Allowance
from .batches import Batch, bare_request, request_for, split
from .cursor import Span
from .endpoint import Endpoint
from .failures import BatchFailed, Flagged, ReasoningTooLong, Stopped, TooLong
from .gathering import Bundle, make_bundle, related_facts, size
from .sources import SOURCE_CHARS
from .submitting import MAX_CANDIDATES
from .tokens import Messages, request_tokens

#: The agent that reflection runs as. It sees no private memories, so none leave the machine.
AGENT = "reflection"
BUNDLE_CHARS = 64_000
BATCHES = 16
MAX_REQUESTS = 40
#: After this many failures and no success, assume that the endpoint is at fault, and stop.
MAX_INITIAL_FAILURES = 5


class _Attempt(NamedTuple):
    batch: Batch
    #: Whether to leave out the known facts and earlier suggestions.
    is_bare: bool = False


@dataclass
class _Findings:
    candidates: list[Any] = field(default_factory=list)
    suggestions: list[Any] = field(default_factory=list)
    judged: set[str] = field(default_factory=set)
    failed: set[str] = field(default_factory=set)
    flagged: set[str] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)


def rehearse(gate: Gate) -> dict[str, Any]:
    """Return the requests that a cycle would send, without sending or changing anything."""
    bundle, batches = _gather(gate)
    requests = [_request(gate, bundle, batch) for batch in batches]
    return {
        "requests": requests,
        "tokens": sum(map(request_tokens, requests)),
        "truncated": bundle["truncated"],
        "warnings": bundle["warnings"],
    }


def reflect(gate: Gate) -> dict[str, Any]:
    """Run one cycle. Return `message`, `warnings`, and the reply of reflection.submit if it ran."""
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
    # Check that the agent may submit before paying for any model calls.
    if "reflection.submit" not in gate.call(AGENT, "whoami", {}, enrol=True)["operations"]:
        raise InvalidInput(
            f"The agent {AGENT} may not submit.", hint="Check its scopes and the policy."
        )
    bundle, batches = _gather(gate)
    if bundle["bundle"] is None:
        return {"message": "Nothing new has happened.", "warnings": bundle["warnings"]}
    found = _send_batches(gate, bundle, batches)
    news = {source["id"] for source in bundle["sources"] if source["origin"] != "system"}
    # If another source got an answer, the endpoint works and has refused only these sources.
    are_all_flagged = bool(found.judged) and news <= found.flagged
    if news and not (found.judged & news or are_all_flagged or _are_all_retries(bundle, found)):
        raise Unavailable(
            f"Reflection got no usable answer: {found.problems[-1].rstrip('.')}.",
            hint="Nothing was stored, and the same messages are tried next time.",
        )
    arguments = {
        "bundle": bundle["bundle"],
        "candidates": found.candidates[:MAX_CANDIDATES],
        "suggestions": found.suggestions[:100],
        "failed": sorted(found.failed),
        "unread": sorted(news - found.judged - found.failed),
    }
    reply = gate.call(AGENT, "reflection.submit", arguments)
    if not reply.get("pending"):
        reply["message"] = f"Cycle {reply['id']}: kept {reply['kept']}, dropped {reply['dropped']}."
        reply["candidates"] = found.candidates[:MAX_CANDIDATES]
    left = len(news - found.judged)
    reasons = [f"{left} left for a later cycle: {found.problems[-1]}"] if left else []
    return reply | {"warnings": bundle["warnings"] + reasons, "truncated": bundle["truncated"]}


def _are_all_retries(bundle: Bundle, found: _Findings) -> bool:
    """Return whether the bundle has no new messages, and a retried message failed again.

    That failure is recorded against the message, even though nothing else got an answer.
    """
    span = Span.read(str(bundle["bundle"]))
    return span.after == span.until and any(name.startswith("m") for name in found.failed)


def _as_agent(gate: Gate, db: Any) -> Context:
    return gate.context(db, find_caller(db, AGENT) or Caller(AGENT, frozenset(ALL_SCOPES)))


def _gather(gate: Gate) -> tuple[Bundle, list[Batch]]:
    """Return a bundle and its batches, small enough to leave most requests for retries."""
    chars = BUNDLE_CHARS
    while True:
        with gate.store.connect() as db:
            bundle = make_bundle(_as_agent(gate, db), chars)
        batches = split(bundle, gate.store.settings.reflection_context_tokens)
        if len(batches) <= BATCHES or chars <= SOURCE_CHARS:
            return bundle, batches
        chars = chars * BATCHES // (len(batches) + 1)


def _request(gate: Gate, bundle: Bundle, batch: Batch) -> Messages:
    with gate.store.connect() as db, db.reading():
        known = related_facts(_as_agent(gate, db), batch, max(600, size(batch) // 4))
    context = gate.store.settings.reflection_context_tokens
    return request_for(batch, known, bundle["suggested"], context)


def _send_batches(gate: Gate, bundle: Bundle, batches: list[Batch]) -> _Findings:
    """Send each batch to the model, halving a failed batch until one source is isolated."""
    found, failures = _Findings(), 0
    queue = deque(_Attempt(batch) for batch in batches)
    with closing(Endpoint(gate.store, Allowance(gate, AGENT))) as endpoint:
        for _ in range(MAX_REQUESTS):
            if not queue or (failures >= MAX_INITIAL_FAILURES and not found.judged):
                break
            batch, is_bare = attempt = queue.popleft()
            request = bare_request(batch) if is_bare else _request(gate, bundle, batch)
            try:
                answer = endpoint.ask(request)
            except Stopped as stopped:
                found.problems.append(str(stopped))
                queue.appendleft(attempt)
                break
            except BatchFailed as failure:
                found.problems.append(str(failure))
                failures += not isinstance(failure, TooLong | Flagged)
                if isinstance(failure, Flagged) and request != bare_request(batch):
                    # A stored fact that is flagged would otherwise fail every batch.
                    queue.appendleft(_Attempt(batch, is_bare=True))
                elif len(batch) == 1 or isinstance(failure, ReasoningTooLong):
                    found.failed |= _ids(batch)
                    found.flagged |= _ids(batch) if isinstance(failure, Flagged) else set()
                else:
                    half = len(batch) // 2
                    queue += [_Attempt(batch[:half], is_bare), _Attempt(batch[half:], is_bare)]
            else:
                found.judged |= _ids(batch)
                found.candidates += answer["candidates"]
                found.suggestions += answer["suggestions"]
        else:
            if queue:
                found.problems.append(f"a cycle makes at most {MAX_REQUESTS} requests")
    # A source that was split counts as judged only if all of its parts were.
    found.judged -= found.failed.union(*(_ids(attempt.batch) for attempt in queue))
    return found


def _ids(batch: Batch) -> set[str]:
    return {source["id"] for source in batch}
