"""Describing a contact to the other subjects: which names can only mean this person."""

from ..core.operations.context import Context
from ..core.operations.subject import Person
from .known_names import name_words, names_of, own_words
from .lookup import with_words
from .names import GENERATIONS, given_name_first

_MOST_NAMES = 10
#: At most this many contacts are read for each name or word. One is enough to show that it is
#: shared.
_MOST_NAMESAKES = 200


def as_person(ctx: Context, contact_id: int) -> Person:
    row = ctx.db.one(
        """
        select name, nickname, extra, company
        from contacts where id = :id
        """,
        id=contact_id,
    )
    whole, nicknames = names_of(row["name"], row["nickname"], row["extra"])
    whole, nicknames = list(map(given_name_first, whole[:_MOST_NAMES])), nicknames[:_MOST_NAMES]
    stated = [" ".join(name_words(name)) for name in (*whole, *nicknames)]
    derived = []
    for name in whole:
        parts = [word for word in own_words(name) if word not in GENERATIONS]
        # A firm has no surname, and "Ana's mum" and "Ana (plumber)" have none that we know.
        is_personal = name != row["company"] and not any(sign in name for sign in "(&")
        if is_personal and parts[1:] and own_words(name) == name_words(name):
            given = [parts[0], *(" ".join(name_words(one)) for one in nicknames)]
            derived += [f"{first} {parts[-1]}" for first in given] + [parts[0], parts[-1]]
    every = list(dict.fromkeys(filter(None, stated + derived)))
    namesakes = {
        other["id"]: other
        for name in dict.fromkeys(every + " ".join(every).split())
        for other in with_words(ctx, name.split(), "AND", _MOST_NAMESAKES)
    }
    others = [
        given_name_first(name)
        for other in namesakes.values()
        if other["id"] != contact_id
        for names in names_of(other["name"], other["nickname"], other["extra"])
        for name in names
    ]
    taken = [set(own_words(name)) for name in others]
    names = [
        name
        for name in every
        if (" " in name and name in stated)
        or (len(name) > 1 and not any(one.issuperset(name.split()) for one in taken))
    ]
    return Person(
        contact_id, tuple(names), frozenset(" ".join(name_words(name)) for name in others)
    )
