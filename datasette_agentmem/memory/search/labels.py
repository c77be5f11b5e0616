"""Query words that name a kind, status or speaker. Memories with that label match the word."""

from typing import NamedTuple

from ...core.operations.context import Context
from ...core.text.english import STATES
from ..filters import Selection
from .question import SPEECH_WORDS, Question

_PLURALS = {"entity": "entities"}
KIND_WORDS = {
    word: kind
    for kind in "fact episode procedure insight error project entity message".split()
    for word in (kind, _PLURALS.get(kind, f"{kind}s"))
}
# These kinds are so common that naming one only counts if the query has no other topic.
_ORDINARY = ("fact", "message", "episode")

#: For each kind that has a status: its table, and that status in the terms of `STATES`.
_STATUSES = {
    "project": (
        "memory_projects",
        "case status when 'active' then 'open' when 'dropped' then 'cancelled' else status end",
    ),
    "error": ("memory_errors", "iif(resolved_at is null, 'open', 'done')"),
}


class Labelled(NamedTuple):
    #: The slots that each word stands for.
    slots: dict[str, set[int]]
    #: The slots of memories that are of the requested kind but in a different state.
    excluded: set[int]
    #: True if the query consists only of labels, and some memories have them.
    is_all: bool


def labelled(ctx: Context, question: Question, selection: Selection, most: int) -> Labelled:
    def newest(condition: str, source: str = "_memory_index as i", **params: str) -> set[int]:
        sql = f"select slot from {source} where {condition} and {selection.sql} "
        sql += "order by valid_from desc, i.memory_id desc limit :most"
        return set(ctx.db.column(sql, most=most, **params, **selection.params))

    asked = [term.word for term in question.terms]
    kinds = {word: KIND_WORDS[word] for word in asked if word in KIND_WORDS}
    states = {word: STATES[word] for word in asked if word in STATES}
    is_all = not set(question.topic) - {*kinds, *states}
    slots = {
        word: newest("kind = :kind", kind=kind)
        for word, kind in kinds.items()
        if is_all or kind not in _ORDINARY
    }
    excluded: set[int] = set()
    for word, state in states.items():
        for kind, (table, status) in _STATUSES.items():
            nouns = [noun for noun in kinds if kinds[noun] == kind]
            if nouns or (is_all and not kinds):
                source = f"{table} cross join _memory_index as i using (memory_id)"
                found = newest(f"{status} = :state", source, state=state)
                slots[word] = slots.get(word, set()) | found
                for noun in nouns:
                    excluded |= slots[noun]
                    slots[noun] |= found
    excluded = excluded.difference(*(slots.get(word, ()) for word in states))
    if not question.topic:
        # The speaker index is in insertion order, which for one speaker is also time order.
        spoken = "(select * from _memory_index as i where who = :who and slot > 0 and {} "
        spoken = spoken.format(selection.sql) + "order by slot desc limit :most) as i"
        slots |= {w: newest("true", spoken, who=w) for w in question.names if w in question.who}
        if question.asks_only_for_speech:
            said = set().union(*(newest("true", spoken, who=who) for who in question.who))
            slots |= dict.fromkeys(SPEECH_WORDS.intersection(asked), said)
    return Labelled(slots, excluded, is_all and any(slots.values()))
