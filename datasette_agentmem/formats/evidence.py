"""Deciding whether a file found in a folder or an archive really is contacts or memories.

A file that the owner names is trusted. A file that was only found needs evidence, because data
exports are full of unrelated tables with a name column and JSON with a text field.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ..core.text.folding import fold
from .headers import field_of, header_key
from .reader import File
from .records import Options, Person, Record

_PEOPLE = re.compile(
    r"\b(contacts|people|persons|address ?book|phone ?book|rolodex|crm|connections|friends|clients"
    r"|customers|leads|investors|colleagues|guests|birthdays|kontakte|adressbuch|personen|contactos"
    r"|contatti|contatos|contacten)\b"
)
_MEMORIES = re.compile(r"\b(facts|memory|memories)\b")
#: Generic keys under which an API returns any list.
_ANY_LIST = {"data", "results", "records", "items", "rows", "value", "entries"}
_ONLY_OF_PEOPLE = {"birthday", "last_contact", "relationship_strength", "keep_in_touch_days"}
_SECRET = re.compile(r"\b(password|passwort|totp)\b")
_SPOKEN = {"role", "speaker", "author", "sender", "creator", "from", "prompt"}
_MEM0 = {"hash", "user_id", "agent_id", "run_id", "created_at", "categories", "metadata"}
_KEY = re.compile(r'"([^"\\\n]{1,60})"\s*:\s*([\[{]?)')


def _keys_in(file: File) -> dict[str, bool]:
    """Return the keys near the start of a JSON file, and whether each has a list or an object.

    An export has thousands of JSON files, some of them huge. This rules out most without parsing
    them.
    """
    found: dict[str, bool] = {}
    for key, opening in _KEY.findall(file.head.replace(b"\0", b"").decode(errors="replace")):
        found[key] = found.get(key, False) or bool(opening)
    return found


def _says_people(name: str) -> bool:
    return bool(_PEOPLE.search(header_key(name)))


def _is_mapped(headers: Collection[str], options: Options) -> bool:
    """Return whether the owner has mapped any of these columns with --map."""
    mapped = {name.strip().casefold() for name in options.mapping}
    return any(header.strip().casefold() in mapped for header in headers)


def is_contact_list(
    title: str, columns: Mapping[str, str], records: Sequence[Record], options: Options
) -> bool:
    """Return whether a table lists contacts.

    `title` is the name of the file or sheet, and `columns` maps each header to its field.
    """
    if _is_mapped(columns, options):
        return True
    if any(_SECRET.search(header_key(header)) for header in columns):
        return False
    people = [record for record in records if isinstance(record, Person)]
    if _says_people(title) or any(person.is_ours for person in people):
        return True
    named = [person for person in people if "name" in person.fields]
    count = len({fold(str(person.fields["name"])) for person in named})
    reached = [ways for person in named if (ways := _ways_to_reach(person))]
    fields = set(columns.values())
    known = sum(field not in ("extra", "ignore") for field in columns.values())
    other = {label for person in people for label in person.extra if columns.get(label) == "extra"}
    is_mostly_known = known > 2 * len(other)
    if count < 2:
        # A table with one person and many unknown columns is usually the owner's own profile.
        return bool(reached) and is_mostly_known
    # A log names the same few people again and again.
    if len(named) > 5 * count:
        return False
    # If every row has the same address, it is the account's own and not a contact's.
    if len(set(reached)) > 1 or len(reached) == 1 or fields & _ONLY_OF_PEOPLE:
        return True
    return (
        is_mostly_known and not reached and ("company" in fields or {"given", "family"} <= fields)
    )


def _ways_to_reach(person: Person) -> tuple[str, ...]:
    profile = [person.uid] if person.uid and "/in/" in person.uid else []
    return (*person.emails, *person.phones, *profile)


def may_hold_people(file: File) -> bool:
    """Return whether a JSON file could be contacts, judging quickly by its name and first keys."""
    fields = {field_of(key, file.options) for key in _keys_in(file)}
    telling = {"emails", "phones", "given", "family", "company", *_ONLY_OF_PEOPLE}
    return bool(fields & telling or file.options.mapping or _says_people(file.path.stem))


def is_json_contact_list(
    file: File, is_wrapped: bool, columns: Mapping[str, str], records: Sequence[Record]
) -> bool:
    """Return whether JSON lists contacts, and is not just a document with authors or members."""
    lists = [key for key, is_nested in _keys_in(file).items() if is_nested] if is_wrapped else []
    names = (file.path.stem, file.path.absolute().parent.name, *lists)
    is_list = len(records) > 1 and (not is_wrapped or not _ANY_LIST.isdisjoint(lists))
    return (
        is_list or any(map(_says_people, names)) or _is_mapped(columns, file.options)
    ) and is_contact_list(file.path.stem, columns, records, file.options)


def may_hold_memories(file: File) -> bool:
    """Return whether a JSON file could be memories, judging quickly by its name and first keys."""
    keys = {header_key(key) for key in _keys_in(file)}
    telling = {"fact", "facts", "memory", "memories", "object", "entity type", "relation type"}
    return bool(keys & telling or file.options.mapping or _says_memories(file.path.stem))


def is_memory_list(file: File, rows: Sequence[Mapping[str, Any]]) -> bool:
    """Return whether rows are memories: the file must call them that, and name no speaker."""
    keys = {key for row in rows for key in row}
    names = set(map(header_key, keys))
    has_memory = any(isinstance(row.get("memory"), str) for row in rows)
    # A container's config also has a "memory" key, but its value ("512m") has no spaces.
    is_mem0 = has_memory and (keys & _MEM0 or any(" " in str(r.get("memory")) for r in rows))
    if is_mem0 or _is_mapped(keys, file.options):
        return True
    if names & _SPOKEN or "memory" in keys:
        return False
    lists = [key for key, is_nested in _keys_in(file).items() if is_nested and key not in keys]
    is_triple = {"subject", "object"} <= names and bool({"predicate", "relation"} & names)
    return "fact" in names or is_triple or any(map(_says_memories, (file.path.stem, *lists)))


def _says_memories(name: str) -> bool:
    return bool(_MEMORIES.search(header_key(name)))
