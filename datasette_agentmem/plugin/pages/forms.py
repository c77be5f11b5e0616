"""What a form says besides its values, and reading that back when it is submitted.

A form names the fields of the records that it was drawn from. The gate reads those again in the
write's own transaction, and refuses the write if they differ. A form that edits a record sends only
the fields that the owner changed, so it is stale only if somebody else changed one of those.
"""

import hashlib
import json
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from textwrap import shorten
from typing import Any, NamedTuple
from urllib.parse import parse_qs

from ...core.errors import AgentMemError, Conflict, InvalidInput
from ...core.gate.dispatch import call
from ...core.operations.context import Context
from ...core.operations.operation import READ
from ..submissions import KEY_FIELD

#: In a page's address, the name under which a failed submission is held.
RETRY = "_retry"

Args = dict[str, Any]
#: Calls an operation as the owner, from the event loop.
AsyncCall = Callable[..., Awaitable[Args]]

_INITIAL = "_initial."
_FOR_PROGRAMS = re.compile(r"\b[a-z]+\.[a-z]+(_[a-z]+)*\b(?![.@/]\w)|`")


class Done(NamedTuple):
    """What is said when a form has run, and where it leads. It holds nothing secret."""

    message: str = ""
    warning: str = ""
    #: A path below /-/agentmem/. By default, the page that the form was on.
    page: str | None = None


class Button(NamedTuple):
    """An operation that a form may call. A page's module lists its own in `BUTTONS`."""

    #: Words, or a function of the reply and of the page that the form was on.
    done: str | Callable[[Args, str], Done]
    #: The operation's arguments for what the form sent, where they differ. It is also given a
    #: function that calls read operations.
    prepare: Callable[[Args, Callable[..., Args]], Args] = lambda args, call: args
    #: For a job that takes several transactions: does the rest, given the first reply and a
    #: function that calls operations, and returns the reply for the whole.
    finish: Callable[[Args, AsyncCall], Awaitable[Args]] | None = None


@dataclass
class Submitted:
    """A posted form."""

    args: Args
    #: The page that it was on, below /-/agentmem/.
    back: str
    key: str | None
    #: Tells this form from the others on that page.
    identity: str
    shown: list[str]
    #: The fields of an edit that the owner left alone. They are not in `args`.
    untouched: set[str]
    error: AgentMemError | None = None
    #: Whether its page has been drawn again with what was typed.
    is_redrawn: bool = False

    @classmethod
    def read(cls, body: bytes) -> "Submitted":
        form = parse_qs(body.decode(errors="replace"), keep_blank_values=True)
        back = page_path(form.pop("back", [""])[0])
        key, identity = form.pop(KEY_FIELD, [""])[0], form.pop("_form", [""])[0]
        shown = form.pop("_shown", [])
        initial = {n.removeprefix(_INITIAL): form.pop(n)[0] for n in [*form] if _INITIAL in n}
        untouched = {n for n, was in initial.items() if _digest(_text(form.get(n))) == was}
        args = _arguments({name: form[name] for name in form if name not in untouched})
        return cls(args, back, key or None, identity, shown, untouched)

    def require_fresh(self, ctx: Context) -> None:
        for token in self.shown:
            try:
                name, args, digests = json.loads(token)
                is_valid = ctx.registry.get(name).effect is READ and isinstance(digests, dict)
            except (ValueError, TypeError):
                is_valid = False
            if not (is_valid and isinstance(args, dict)):
                raise InvalidInput("This form is damaged.", hint="Load the page again.")
            record = call(ctx, name, **args)
            changes = [
                _now(path, _at(record, path))
                for path, was in digests.items()
                if path.rpartition(".")[2] not in self.untouched
                and _digest(_at(record, path)) != was
            ]
            if changes:
                raise Conflict(
                    f"This has changed since you opened the page: {'; '.join(changes)}.",
                    hint="The page now shows it as it is.",
                )


@dataclass
class Forms:
    """The forms of one page, as its template draws them in order."""

    failed: Submitted | None = None
    identity: str = ""
    _is_edit: bool = False
    _labels: dict[str, str] = field(default_factory=dict)

    def begin(self, called: str, hidden: Mapping[str, Any], *, is_edit: bool = False) -> str:
        self.identity, self._is_edit, self._labels = _identity(called, hidden), is_edit, {}
        return self.identity

    def end(self) -> str:
        """What went wrong with the form that has just been drawn, if anything."""
        failed, self.identity, self._is_edit = self._this_failed(), "", False
        if failed is None or failed.error is None or failed.is_redrawn:
            return ""
        failed.is_redrawn = True
        return in_plain_words(failed.error, self._labels)

    def has_failed(self, called: str, **hidden: Any) -> bool:
        """For opening the part of a page in which a form is folded away."""
        return self.failed is not None and self.failed.identity == _identity(called, hidden)

    def value(self, name: str, label: str, stored: Any) -> Any:
        """What a field starts with: what was typed in it, if the form has just failed."""
        self._labels[name.removesuffix("[]")] = label
        failed = self._this_failed()
        is_kept = failed is not None and not name.startswith("secret")
        typed = _at(failed.args, name.removesuffix("[]")) if failed and is_kept else None
        return typed if typed is not None else "" if stored is None else stored

    def initial(self, stored: Any) -> str:
        """In an edit, the digest by which to tell that a field was left alone."""
        return _digest(_text(["" if stored is None else str(stored)])) if self._is_edit else ""

    @staticmethod
    def shown(record: Mapping[str, Any], read_by: str, *paths: str, **args: Any) -> str:
        """Says that a form relies on these fields of a record, which `read_by(**args)` gives."""
        return json.dumps([read_by, args, {path: _digest(_at(record, path)) for path in paths}])

    def _this_failed(self) -> Submitted | None:
        is_this = self.failed and self.identity and self.failed.identity == self.identity
        return self.failed if is_this else None


def in_plain_words(error: AgentMemError, labels: Mapping[str, str]) -> str:
    """An error as the owner should read it: of the form's fields, and of no operation."""

    def label(found: re.Match[str]) -> str:
        return f"{found[1]}{labels.get(found[2]) or found[2].replace('_', ' ').capitalize()}"

    message = re.sub(r"^[a-z]+(\.[a-z_]+)?: (?=[a-z_.0-9]+(:| is required))", "", error.message)
    message = re.sub(r"^[a-z]+\.[a-z_]+: ", "", message)
    message = re.sub(r"(^|; )([a-z_]+)(?:\.\w+)*(?=: | is required)", label, message)
    advice = [one for one in re.split(r"(?<=\.) ", error.hint) if not _FOR_PROGRAMS.search(one)]
    return " ".join([message[:1].upper() + message[1:], *advice]).strip()


def page_path(text: str) -> str:
    """Make a path from a request safe to redirect to, once it is put after /-/agentmem/."""
    path, mark, query = re.sub(r"[^!-~]|[\\#]", "", text).partition("?")
    return re.sub(r"\.\.+", "", path).lstrip("/") + mark + query


def _identity(called: str, hidden: Mapping[str, Any]) -> str:
    return _digest([called, {name: str(value) for name, value in hidden.items()}])


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _at(record: Any, path: str) -> Any:
    def step(value: Any, name: str) -> Any:
        return value.get(name) if isinstance(value, Mapping) else None

    return reduce(step, path.split("."), record)


def _now(path: str, value: Any) -> str:
    name = path.rpartition(".")[2].removesuffix("_at").replace("_", " ")
    if isinstance(value, str | float | int) and not path.endswith("_at") and value is not True:
        return f"its {name} is now “{shorten(str(value), 300)}”" if value else f"it has no {name}"
    return f"its {name} {'time ' * path.endswith('_at')}is different"


def _text(values: list[str] | None) -> str:
    # A browser ends each line of a text area with both characters.
    return values[-1].replace("\r\n", "\n") if values else ""


def _arguments(form: dict[str, list[str]]) -> Args:
    """`params.days` goes into the object `params`, and `scopes[]` is a list however short."""
    args: Args = {}
    for name, values in form.items():
        if name.startswith("params."):
            args.setdefault("params", {})[name.removeprefix("params.")] = _text(values)
        elif name in ("params", "params[]"):
            continue
        elif name.endswith("[]"):
            args[name[:-2]] = list(filter(None, values))
        else:
            args[name] = _text(values)
    return args
