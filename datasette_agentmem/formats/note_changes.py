"""Comparing notes with their last import, to find lines that were moved, edited or removed."""

import os
import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from ..core.operations.ledger import ALREADY
from ..core.text.folding import text_key, words
from .records import Bookmark, NoteFile, Record, Skipped

DOUBTED = "empty or cut short, so left until it is found the same again"
#: A line that reappears within this time was being moved, and keeps its original row.
GRACE = timedelta(days=1)

#: A word that occurs in more of the missing lines than this is too common to match on.
_COMMON = 25
_COMPARED_WORDS = 200
_MAX_HEADINGS = 8
_MARKS = re.compile(r"\A\[[ xX-]\] |~~|\*\*")


def plain(line: str) -> str:
    """Return a line without its checkbox, bold or strikethrough, which matching ignores."""
    return _MARKS.sub("", line)


def line_key(line: str) -> str:
    return text_key(plain(line))


def readings(text: str) -> list[str]:
    """Return the lines that a stored text may have come from, allowing for "Heading: " prefixes."""
    colons = list(re.finditer(": ", text.partition("\n")[0]))[:_MAX_HEADINGS]
    return [text, *(text[colon.end() :] for colon in colons)]


@dataclass(eq=False)
class Line:
    """A line as a file has it now, or as it was when the file was last read."""

    file: NoteFile
    #: The record that was read, or the row that was stored.
    item: Any
    text: str
    #: Its `line_key`. For an old row that has none stored, the keys of all its `readings`.
    keys: Sequence[str]
    #: The `text_key` of the line with its headings.
    wording: str
    #: A line can only move to another file that has the same scope.
    scope: Hashable = None
    about: str | None = None
    #: It is struck through or ticked off.
    is_over: bool = False

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words(self.text)[:_COMPARED_WORDS])

    def may_become(self, new: "Line") -> bool:
        is_same_subject = not (self.about and new.about) or self.about == new.about
        is_alike = self.scope == new.scope and (is_same_subject or self.file.is_gone)
        return self.file is new.file or is_alike


@dataclass(kw_only=True)
class Change(Record):
    """A line that is new, has changed or has gone."""

    new: Line | None = None
    old: Line | None = None
    is_edit: bool = False
    #: Another file still has the old line.
    is_shared: bool = False


@dataclass
class Changes:
    #: Maps each unchanged line to its old version, which may have been under another heading.
    same: dict[Line, Line] = field(default_factory=dict)
    edited: dict[Line, Line] = field(default_factory=dict)
    removed: list[Line] = field(default_factory=list)


def compare(old: Sequence[Line], new: Sequence[Line], *, likeness: float) -> Changes:
    """Match new lines to old ones, and return which are the same, edited or removed.

    `likeness` is the fraction of their words that a line and its edit must share. A file that looks
    half-written is marked as doubted, and no line is added to it or removed from it.
    """
    changes, left = Changes(), dict.fromkeys(old)

    def match(keys: Callable[[Line], Iterable[Hashable]]) -> None:
        waiting: dict[Hashable, deque[Line]] = defaultdict(deque)
        for line in left:
            for key in keys(line):
                waiting[key].append(line)
        for line in (line for line in new if line not in changes.same):
            queue = waiting[next(iter(keys(line)))]
            while queue and queue[0] not in left:
                queue.popleft()
            if queue and queue[0].may_become(line):
                changes.same[line] = queue.popleft()
                del left[changes.same[line]]

    match(lambda line: [(line.file.path, line.wording)])
    match(lambda line: [(line.file.path, key) for key in line.keys])
    match(lambda line: [(line.scope, line.wording)])
    match(lambda line: [(line.scope, line.about, key) for key in line.keys])
    match(lambda line: [(line.scope, key) for key in line.keys])
    before, lost, now = _by_file(old), _by_file(left), _by_file(new)
    for path, lines in lost.items():
        if (file := lines[0].file).is_gone:
            continue
        unknown = [line for line in now[path] if line not in changes.same]
        if file.doubted != file.digest and _is_cut_short(before[path], lines, now[path], unknown):
            file.state["doubted"] = file.digest
    added = [line for line in new if line not in changes.same and not line.file.is_doubted]
    gone = [line for line in left if line.file.is_gone]
    for path, lines in _by_file(added).items():
        changes.edited |= _edits(lost[path], lines, likeness)
    # A file may have been renamed and edited at once.
    changes.edited |= _edits(gone, [line for line in added if line not in changes.edited], likeness)
    replaced = set(changes.edited.values())
    # People delete notes once they are imported, so a missing file's lines are kept.
    changes.removed = [
        line for line in left if not (line in replaced or line.file.is_doubted or line.file.is_gone)
    ]
    return changes


def _by_file(lines: Iterable[Line]) -> dict[str, list[Line]]:
    found = defaultdict(list)
    for line in lines:
        found[line.file.path].append(line)
    return found


def _is_cut_short(
    before: list[Line], lost: list[Line], now: list[Line], unknown: list[Line]
) -> bool:
    """Return whether a file looks half-written: blank, cut off mid-line, or mostly missing."""
    file = lost[0].file
    if file.is_blank:
        return True
    last = now[-1] if now and now[-1] in unknown and not file.ends_a_line else None
    if last and any(plain(line.text).startswith(plain(last.text)) for line in lost):
        return True
    is_only_shorter = len(unknown) <= bool(last)
    return is_only_shorter and len(lost) > max(3, len(before) / 2)


def _edits(old: list[Line], new: list[Line], likeness: float) -> dict[Line, Line]:
    """Pair new lines with the old lines that they are edits of, the most similar first.

    Only lines that share an uncommon word are compared.
    """
    having: dict[str, list[int]] = defaultdict(list)
    for number, line in enumerate(old):
        for word in line.words:
            having[word].append(number)
    scored = []
    for place, line in enumerate(new if old else ()):
        lists = sorted(filter(None, map(having.get, sorted(line.words))), key=len)[:8]
        for number in {number for found in lists if len(found) <= _COMMON for number in found}:
            other = old[number]
            shared, sizes = len(line.words & other.words), (len(line.words), len(other.words))
            # A line that only gained words, or only lost words, always counts as an edit.
            share = max(2 * shared / sum(sizes), likeness * (shared == min(sizes) > 1))
            if share >= likeness and other.may_become(line):
                scored.append((share, -place, number))
    pairs: dict[Line, Line] = {}
    taken = set()
    for _, place, number in sorted(scored, reverse=True):
        if new[-place] not in pairs and number not in taken:
            pairs[new[-place]] = old[number]
            taken.add(number)
    return pairs


@dataclass(frozen=True)
class Follower:
    """The callbacks with which one subject (memory or tasks) keeps its rows in step with notes."""

    change: type[Change]
    likeness: float
    #: Returns a record's line, or None if the record belongs to another subject.
    read: Callable[[Record], Line | None]
    stored: Callable[[NoteFile], Iterable[Line]]
    #: Returns the columns to store for a line. If its row already has these, it is unchanged.
    columns: Callable[[Line], dict[str, Any]]
    #: Returns the rows of every line that is stored as the same memory or task as the given row.
    holders: Callable[[Any], Iterable[Any]]

    def plan(self, records: list[Record]) -> list[Record]:
        """Return the records, with each of this subject's lines replaced by a change or a skip."""
        lines = list(map(self.read, records))
        distinct: dict[tuple[str, str], Line] = {}
        # If a file has a line twice, prefer the copy that is not struck out or ticked off.
        for one in filter(None, lines):
            name = one.file.path, one.wording
            if name not in distinct or (distinct[name].is_over and not one.is_over):
                distinct[name] = one
        files = {one.path: one for one in records if isinstance(one, NoteFile)}
        old = [line for file in files.values() for line in self.stored(file)]
        changes = compare(old, list(distinct.values()), likeness=self.likeness)
        leaving = {line.item["id"] for line in (*changes.removed, *changes.edited.values())}
        words_of = cache(_words_of)

        def is_said_by(row: Any, was: Line, *, is_here: bool) -> bool:
            if row["id"] == was.item["id"] or row["id"] in leaving:
                return False
            if row["key"] or was.item["key"]:
                return bool(row["key"]) and os.path.exists(row["file"])  # noqa: PTH110
            # An earlier release did not keep which of these files the line came from.
            said = words_of(row["file"])
            return not is_here if said is None else was.words <= said

        def change(new: Line | None, was: Line | None, record: Record) -> Record:
            return self.change(
                file=record.file,
                line=record.line,
                new=new,
                old=was,
                is_edit=new in changes.edited,
                is_shared=was is not None
                and any(is_said_by(row, was, is_here=bool(new)) for row in self.holders(was.item)),
            )

        # Removals go first, so that an old value does not conflict with its replacement.
        planned = [change(None, line, line.file) for line in changes.removed]
        for record, line in zip(records, lines, strict=True):
            if line is None:
                planned.append(record)
                continue
            was = changes.same.get(line) or changes.edited.get(line)
            is_repeat = distinct[line.file.path, line.wording] is not line
            if is_repeat or (was and self.columns(line).items() <= was.item.items()):
                planned.append(Skipped(file=record.file, line=record.line, reason=ALREADY.reason))
            elif was or not line.file.is_doubted:
                planned.append(change(line, was, record))
        return planned


def _words_of(path: str) -> set[str] | None:
    try:
        return set(words(Path(path).read_text(encoding="utf-8", errors="replace")))
    except OSError:
        return None


def followed(
    records: Iterable[Record], plan: Callable[[list[Record]], Iterable[Record]]
) -> Iterator[Record]:
    """Yield an import's records, passing those that come from notes through `plan`.

    A line may move between files, so they are planned together. Their bookmarks come last, so that
    an interrupted import reads them all again.
    """
    stream = iter(records)
    for record in stream:
        if not isinstance(record, NoteFile):
            yield record
            continue
        rest = list(chain([record], stream))
        yield from plan([one for one in rest if not isinstance(one, Bookmark)])
        for mark in (one for one in rest if isinstance(one, Bookmark)):
            yield replace(mark, version="") if "doubted" in mark.state else mark
