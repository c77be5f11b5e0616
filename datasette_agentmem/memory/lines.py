"""Formatting a memory as one dated line of a prompt, with its text safely quoted."""

from ..core.operations.context import Context
from ..core.operations.subject import PromptLine
from ..core.text.quoting import quote
from ..core.text.times import age, local_day
from .rows import Memory


def line(ctx: Context, memory: Memory, *, may_replace: int | None = None) -> PromptLine:
    details, kind = memory["details"], memory["kind"]
    day = str(local_day(memory["occurred_at"], ctx.zone))
    said = []
    if kind == "project":
        said.append(f"project, {details.get('status')}, priority {details.get('priority')}")
    elif kind == "error" and details:
        said.append(f"{quote(details['error_type'], 60)} {details['count']} times")
        said.append(f"last {age(details['last_seen'], ctx.now)} ago")
    elif kind == "message":
        said.append(f"{day}, said by {quote(details.get('speaker') or 'someone', 40)}")
    elif kind == "fact" and memory["occurred_at"] > ctx.now:
        said.append(f"not until {day}")
    else:
        said.append(day if kind in ("fact", "episode") else f"{kind}, {day}")
    if memory["confidence"] < 0.7:
        said.append(f"confidence {memory['confidence']:.1f}")
    for name in ("description", "resolution"):
        if details.get(name):
            said.append(quote(details[name], 160))
    for name in ("blockers", "decisions", "lessons"):
        if points := details.get(name):
            said.append(f"{name}: {', '.join(quote(str(point), 120) for point in points[:3])}")
    if may_replace:
        said.append(f"may replace [{may_replace}]")
    text = f"- [{memory['id']}] {quote(memory['text'])} ({'; '.join(said)})"
    # A snippet depends on the query, so a long memory's key leaves out its text.
    is_whole = not memory["shortened"] and len(memory["text"]) <= 300
    return PromptLine.of(
        text, "memory", memory["id"], memory["text"] * is_whole + details.get("status", "")
    )
