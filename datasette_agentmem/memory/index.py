"""Filling in what SQL cannot work out about a memory: its keys, terms, traits, slot and meaning.

A thread is a conversation, or the other memories that an agent stored in one sitting. Its
members have consecutive slots, starting at the first one's id shifted left by `THREAD_BITS`, so
search finds neighbours by arithmetic. Messages' slots are positive, and all others' negative.
"""

import json
import re
from datetime import datetime
from functools import lru_cache
from typing import Any

from ..core.storage.database import Database
from ..core.text.english import RELATIONS
from ..core.text.folding import extra_terms, text_key, words
from ..core.text.meaning import best_pairs
from ..core.text.word_table import health_words, word_id
from . import meanings, summaries

THREAD_BITS = 20
#: The word that the index adds to every memory that is not a message.
CURATED = "0curated0"

ENDS_ASKING, TELLS_TIME, HAS_NAME, HAS_NUMBER, OF_HEALTH, OF_A_RELATION = (1 << n for n in range(6))

_CONVERSATION_GAP_SECONDS = 6 * 3600
_SITTING_GAP_SECONDS = 600
# Signs that tell names apart: $500 and €500, -18 and 18, A+ and A-, 1.5 and 1/5, <5 and >5.
_SIGNS = re.compile(
    r"[$¢-¥\u20a0-\u20bf%°<>≤≥]|(?<![\w)])[-−](?=\d)|(?<=\d)[./:](?=\d)"
    r"|(?<=[^\W_])[-−+*](?![\w+])"
)
#: A short unit after a number, or a code with digits in it.
_CASED = re.compile(r"\d ?([A-Za-z]{1,4}\b|[A-Za-z]+(?=\d))|([A-Za-z]+)(?=\d)")
_TRAITS = {
    ENDS_ASKING: re.compile(r"[?？]\s*$"),
    TELLS_TIME: re.compile(
        r"\b(yesterday|today|tonight|tomorrow|ago|recently|last|next|since|weekend|weeks?|months?"
        r"|years?|(mon|tues|wednes|thurs|fri|satur|sun)day|(19|20)\d\d)\b",
        re.IGNORECASE,
    ),
    # A capital inside a sentence, other than in a greeting such as "Thanks, Sam!".
    HAS_NAME: re.compile(r'\b(?!Hey|Hi|Hello|Thanks|Dear)\w+ "?[A-Z][a-z]'),
    HAS_NUMBER: re.compile(r"\d|\b(two|three|four|five|six|seven|eight|nine|ten|twice|third)\b"),
    OF_A_RELATION: re.compile(rf"^(My|[\w ]{{1,30}}['’]s) (\w+ )?({'|'.join(RELATIONS)})\b"),
}
_DOSE = re.compile(r"\d ?(mg|mcg|[µμ]g|IU)\b")


def name_key(name: str) -> str:
    """The same for names that differ only in case, accents and punctuation that means nothing."""
    spelled = _SIGNS.sub(lambda sign: f" u{ord(sign[0].replace('−', '-')):x}u ", name)
    return (
        " ".join([*words(spelled), *(cased.encode().hex() for cased in _units(name))])
        or name.strip()
    )


def series_key(subject_key: str, predicate: str) -> str:
    return f"{subject_key} {predicate}"


def differ_in_case(first: str, second: str) -> bool:
    """Whether case distinguishes two texts, as in 10 Mb and 10 MB.

    Texts that are all in lower case or all in capitals are assumed to be typed carelessly, and
    never differ.
    """
    is_careless = any(
        text.islower() or (text.isupper() and len(text.split()) > 2) for text in (first, second)
    )
    return not is_careless and _CASED.findall(first) != _CASED.findall(second)


def _units(name: str) -> list[str]:
    """Find units such as Mb and mW, whose case matters.

    The common spellings are not returned, so that 10 MB and 10 mb get the same key.
    """
    return re.findall(r"(?<=\d) ?([KMGT]b|m[A-Z][a-z]?)(?:ps|/s)?\b", name)


def refresh(db: Database) -> None:
    """Index the memories that triggers have marked, whoever changed them."""
    summaries.refresh(db)
    marked = """
        select id, memories.kind, memories.text, details, labels, agent, occurred_at, private_to,
          slot, words, session, speaker, subject, predicate, object, aliases
        from _memory_index as i
        cross join memories on id = i.memory_id
        cross join memories_fts on memories_fts.rowid = id
        left join memory_messages on memory_messages.memory_id = id
        left join memory_triples on memory_triples.memory_id = id
        left join memory_entities on memory_entities.memory_id = id
        where text_key is null order by i.memory_id limit 500
    """
    while rows := db.rows(marked):
        for row in rows:
            _index(db, row)


def _index(db: Database, row: dict[str, Any]) -> None:
    text = row["text"]
    if terms := extra_terms(f"{text} {row['details'] or ''} {row['labels']}"):
        db.run(
            "update memories_fts set extra_terms = :terms where rowid = :id",
            id=row["id"],
            terms=terms,
        )
    # A message is by its speaker; anything else is about its subject, or else how it begins.
    who = row["speaker"] if row["kind"] == "message" else row["subject"] or text[:100]
    slot = row["slot"] if row["words"] else _slot(db, row)
    meanings.save(db, row["id"], slot, f"{text} {row['details'] or ''}")
    db.run(
        """
        update _memory_index
        set text_key = :key, slot = :slot, who = :who, traits = :traits, words = :words,
          series = :series, value_key = :value_key
        where memory_id = :id
        """,
        id=row["id"],
        key=text_key(text),
        slot=slot,
        who=next(iter(words(who or "")), None),
        traits=_traits(row["kind"], text),
        words=max(1, len(text.split())),
        series=row["subject"] and series_key(name_key(row["subject"]), row["predicate"]),
        value_key=row["object"] and text_key(row["object"]),
    )
    if row["kind"] != "message":
        names = [("subject", row["subject"]), ("object", row["object"])]
        if row["kind"] == "entity":
            names += [("entity", str(name)) for name in (text, *json.loads(row["aliases"] or "[]"))]
        db.run("delete from _memory_names where memory_id = :id", id=row["id"])
        db.run_many(
            "insert into _memory_names values (:key, :role, :id) on conflict do nothing",
            [
                {"key": name_key(name), "role": role, "id": row["id"]}
                for role, name in names
                if name
            ],
        )


def _traits(kind: str, text: str) -> int:
    is_health = kind == "fact" and (
        bool(_DOSE.search(text)) or any(map(_is_of_health, words(text[:300])))
    )
    found = (trait for trait, pattern in _TRAITS.items() if pattern.search(text))
    return sum(found) | OF_HEALTH * is_health


@lru_cache(maxsize=1 << 12)
def _is_of_health(word: str) -> bool:
    """Whether a word names an illness or a medicine, or is very near to a word that does."""
    kinds = [word_id(kind) for kind in ("allergy", "disability", "disease", "medication")]
    return word in health_words() or best_pairs(kinds, [[word_id(word)]])[0] >= 0.45


def _slot(db: Database, row: dict[str, Any]) -> int:
    """The slot after the previous member of its thread, or its own if it starts one."""
    if row["kind"] == "message":
        gap = _CONVERSATION_GAP_SECONDS
        before = "select max(memory_id) from memory_messages where session = :session and "
        before += "memory_id < :id"
    else:
        gap, before = _SITTING_GAP_SECONDS, ":id - 1"
    previous = db.one(
        f"""
        select slot, valid_from from _memory_index as i join memories on id = memory_id
        where memory_id = ({before}) and (slot > 0) = (:slot > 0) and private_to is :private_to
          and (slot > 0 or agent = :agent)
          and not exists (select 1 from _memory_index where slot = i.slot + 1)
        """,
        **{name: row[name] for name in ("id", "session", "slot", "private_to", "agent")},
    )
    if previous is None or previous["slot"] % (1 << THREAD_BITS) > (1 << THREAD_BITS) - 10:
        return int(row["slot"])
    apart = datetime.fromisoformat(row["occurred_at"]) - datetime.fromisoformat(
        previous["valid_from"]
    )
    return int(previous["slot"] + 1 if abs(apart.total_seconds()) <= gap else row["slot"])


def rebuild(db: Database) -> None:
    """Mark every memory to be indexed afresh. Access times and embeddings are kept."""
    db.define(text_key)
    for statement in _REBUILD:
        db.run(statement)


_REBUILD = (
    """
    create temp table kept as select id, accessed_at, vector
    from memories
    left join _memory_index as i on i.memory_id = id
    left join _memory_vectors as v on v.memory_id = id and i.text_key = text_key(text)
    """,
    "delete from _memory_index",
    "delete from _memory_names",
    "delete from _memory_vectors",
    "delete from _memory_meanings",
    f"""
    insert into _memory_index (
      memory_id, slot, kind, private_to, valid_from, valid_until, project, accessed_at
    )
    select id, iif(kind = 'message', 1, -1) * (id << {THREAD_BITS}), kind,
      iif(private, agent, null), occurred_at,
      min(coalesce(expires_at, '~'), coalesce(superseded_at, '~')), project, accessed_at
    from kept join memories using (id)
    """,
    "insert into _reindex_memory select id from memories",
    "update _memory_vectors set vector = kept.vector from kept where kept.id = memory_id",
    "drop table kept",
    "insert into _outdate_summary select memory_id from memory_episodes "
    "where period is not null or session is not null",
)
