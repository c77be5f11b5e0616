"""What the data exports of ChatGPT and Claude.ai have in common: a list of conversations."""

import codecs
import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...core.operations.inputs import MAX_LINE_CHARS
from ..lenient_json import time_of
from ..reader import File, Reader
from ..records import Ended, Progress, Record, Skipped, Source, listed
from .json_stream import objects
from .replays import digest
from .speech import label, text_of, turns

_WRAPPED = re.compile(r'\s*\{[^\[{]*"conversations"\s*:\s*\[')


@dataclass
class Message:
    id: str
    speaker: str
    #: Empty for whatever is not speech.
    texts: list[str]
    time: Any


@dataclass
class Conversation:
    id: Any
    title: Any
    project: Any
    time: Any
    #: The branch that the app shows, from its start.
    messages: list[Message]
    #: How many messages were replaced by an edit or another try.
    replaced: int


@dataclass(frozen=True)
class Export:
    name: str
    #: Regular expressions that must all match near the start of a file of conversations.
    signs: tuple[str, ...]
    #: Gives None for an object that is not a conversation.
    conversation: Callable[[dict[str, Any]], Conversation | None]
    #: The export's other files, which are skipped: maps a path pattern to a pattern for the text.
    others: Mapping[str, str]

    def reader(self) -> Reader:
        return Reader(self.name, self._recognise, ("*.json",), agent=self.name)

    def _recognise(self, file: File) -> Source | None:
        try:
            encoding = file.options.encoding or json.detect_encoding(file.head)
            head = file.head.decode(encoding, "replace")
        except (LookupError, UnicodeError):
            return None
        if not re.match(r"\ufeff?\s*(\[\s*)?(\{|null)", head):
            return None
        if all(re.search(sign, head) for sign in self.signs):
            encoding = "utf-8-sig" if file.head.startswith(codecs.BOM_UTF8) else encoding
            found = partial(objects, file.path, encoding, is_wrapped=bool(_WRAPPED.match(head)))
            return Source("history", self.name, partial(self._read, found))
        if not file.options.mapping and any(
            file.path.match(name) and re.search(sign, head) for name, sign in self.others.items()
        ):
            reason = "the account's own details or settings, which --map can read"
            return Source("history", self.name, listed([Skipped(line=1, reason=reason)]))
        return None

    def _read(
        self, found: Callable[[Progress], Iterator[Any]], progress: Progress
    ) -> Iterator[Record]:
        # An export is one long line, so reports use the conversation's number as the line number.
        for number, one in enumerate(found(progress), 1):
            if conversation := self.conversation(one):
                yield from _records(conversation, number)
            else:
                yield Skipped(line=number, reason="not a conversation")


def shown_branch(parents: dict[str, Any], last: Any, times: Mapping[str, Any]) -> list[str]:
    """Return the ids of the messages that the app shows, from the root of the tree to `last`.

    If `last` is not in the tree, the branch ends at the leaf that was written most recently.
    """
    if not (isinstance(last, str) and last in parents):
        inner = {parent for parent in parents.values() if isinstance(parent, str)}
        leaves = (name for name in reversed(parents) if name not in inner)
        last = max(leaves, key=lambda name: time_of(times.get(name)) or "", default=None)
    found: dict[str, None] = {}
    while isinstance(last, str) and last in parents and last not in found:
        found[last], last = None, parents[last]
    return list(reversed(found))


def _records(conversation: Conversation, number: int) -> Iterator[Record]:
    messages, at = conversation.messages, time_of(conversation.time or None)
    session = label(conversation.id) or digest(at, [(m.id, m.texts) for m in messages[:1]])
    at = at or next(filter(None, (time_of(message.time or None) for message in messages)), None)
    for message in messages:
        own_time, text = time_of(message.time or None), text_of(message.texts)
        at = own_time or at
        yield from turns(
            text,
            source=label(message.id) or digest(text),
            # A conversation that branches into a new one is copied there, ids and all.
            key=own_time and digest(message.id, own_time, text),
            line=number,
            session=session,
            speaker=message.speaker,
            occurred_at=at,
            project=label(conversation.project),
        )
    for _ in range(conversation.replaced):
        yield Skipped(line=number, reason="a turn that was edited or tried again")
    yield Ended(line=number, session=session, title=label(conversation.title, MAX_LINE_CHARS))
