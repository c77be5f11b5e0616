"""Drawing forms and reading them back, with a check that the page was not out of date.

A form carries digests of the stored fields that it was drawn from. The gate reads those fields
again inside the write's transaction, and refuses the write if they differ. A form that edits a
record sends only the fields that the owner changed, so it is stale only if somebody else changed
one of the same fields.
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

#: The query parameter that identifies a failed submission, which is kept in memory.
RETRY = "_retry"

Args = dict[str, Any]
#: Calls an operation as the owner, from the event loop.
AsyncCall = Callable[..., Awaitable[Args]]

_INITIAL = "_initial."
_NAMES_CODE = re.compile(r"\b[a-z]+\.[a-z]+(_[a-z]+)*\b(?![.@/]\w)|`")


class Done(NamedTuple):
    """The messages to show after a form succeeds, and the next page. It never contains a secret."""

    message: str = ""
    warning: str = ""
    #: A path below /-/agentmem/. By default, the page that the form was on.
    page: str | None = None


class Button(NamedTuple):
    """An operation that a form may call. A page's module lists its own in `BUTTONS`."""

    #: The message to show, or a function that takes the reply and the path of the form's page.
    done: str | Callable[[Args, str], Done]
    #: Turns the form's values into the operation's arguments. Its second argument is a function
    #: that calls read operations.
    prepare: Callable[[Args, Callable[..., Args]], Args] = lambda args, call: args
    #: Runs after the operation, to finish a job that takes several transactions or to read more for
    #: the message. It takes the reply, and returns the reply that `done` is given.
    finish: Callable[[Args, AsyncCall], Awaitable[Args]] | None = None


@dataclass
class Submitted:
    """A posted form."""

    args: Args
    #: The path of the form's page, below /-/agentmem/.
    back: str
    key: str | None
    #: Distinguishes this form from the others on that page.
    identity: str
    #: The stored values that the form relies on, each as `Forms.shown` encoded it.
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
        """Raise `Conflict` if a stored value that the form relies on has changed."""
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
                _describe_change(path, _value_at(record, path))
                for path, was in digests.items()
                if path.rpartition(".")[2] not in self.untouched
                and _digest(_value_at(record, path)) != was
            ]
            if changes:
                raise Conflict(
                    f"This has changed since you opened the page: {'; '.join(changes)}.",
                    hint="The page now shows the current values.",
                )


@dataclass
class Forms:
    """Tracks the forms of one page while its template draws them in order."""

    failed: Submitted | None = None
    identity: str = ""
    _is_edit: bool = False
    _labels: dict[str, str] = field(default_factory=dict)

    def begin(self, called: str, hidden: Mapping[str, Any], *, is_edit: bool = False) -> str:
        """Start a form for the operation `called`, and return the form's identity."""
        self.identity, self._is_edit, self._labels = _identity(called, hidden), is_edit, {}
        return self.identity

    def end(self) -> str:
        """End the current form, and return its error message if it is the one that failed."""
        failed, self.identity, self._is_edit = self._this_failed(), "", False
        if failed is None or failed.error is None or failed.is_redrawn:
            return ""
        failed.is_redrawn = True
        return in_plain_words(failed.error, self._labels)

    def has_failed(self, called: str, **hidden: Any) -> bool:
        """Return whether this form has just failed, so that a collapsed section can be opened."""
        return self.failed is not None and self.failed.identity == _identity(called, hidden)

    def value(self, name: str, label: str, stored: Any) -> Any:
        """Return a field's value: what was typed if the form has just failed, or else `stored`."""
        self._labels[name.removesuffix("[]")] = label
        failed = self._this_failed()
        is_kept = failed is not None and not name.startswith("secret")
        typed = _value_at(failed.args, name.removesuffix("[]")) if failed and is_kept else None
        return typed if typed is not None else "" if stored is None else stored

    def initial(self, stored: Any) -> str:
        """Return the digest of a field's starting value in an edit form, to detect a change."""
        return _digest(_text(["" if stored is None else str(stored)])) if self._is_edit else ""

    @staticmethod
    def shown(record: Mapping[str, Any], read_by: str, *paths: str, **args: Any) -> str:
        """Encode the fields of a record that a form relies on, for `require_fresh` to check.

        The record is read again by calling the operation `read_by` with `args`.
        """
        return json.dumps(
            [read_by, args, {path: _digest(_value_at(record, path)) for path in paths}]
        )

    def _this_failed(self) -> Submitted | None:
        is_this = self.failed and self.identity and self.failed.identity == self.identity
        return self.failed if is_this else None


def in_plain_words(error: AgentMemError, labels: Mapping[str, str]) -> str:
    """Reword an error for the owner: use the form's labels, and drop hints that name code."""

    def label(found: re.Match[str]) -> str:
        return f"{found[1]}{labels.get(found[2]) or found[2].replace('_', ' ').capitalize()}"

    message = re.sub(r"^[a-z]+(\.[a-z_]+)?: (?=[a-z_.0-9]+(:| is required))", "", error.message)
    message = re.sub(r"^[a-z]+\.[a-z_]+: ", "", message)
    message = re.sub(r"(^|; )([a-z_]+)(?:\.\w+)*(?=: | is required)", label, message)
    advice = [one for one in re.split(r"(?<=\.) ", error.hint) if not _NAMES_CODE.search(one)]
    return " ".join([message[:1].upper() + message[1:], *advice]).strip()


def page_path(text: str) -> str:
    """Make a path from a request safe to redirect to, once it is put after /-/agentmem/."""
    path, mark, query = re.sub(r"[^!-~]|[\\#]", "", text).partition("?")
    return re.sub(r"\.\.+", "", path).lstrip("/") + mark + query


def _identity(called: str, hidden: Mapping[str, Any]) -> str:
    return _digest([called, {name: str(value) for name, value in hidden.items()}])


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _value_at(record: Any, path: str) -> Any:
    def step(value: Any, name: str) -> Any:
        return value.get(name) if isinstance(value, Mapping) else None

    return reduce(step, path.split("."), record)


def _describe_change(path: str, value: Any) -> str:
    name = path.rpartition(".")[2].removesuffix("_value_at").replace("_", " ")
    if (
        isinstance(value, str | float | int)
        and not path.endswith("_value_at")
        and value is not True
    ):
        return f"its {name} is now “{shorten(str(value), 300)}”" if value else f"it has no {name}"
    return f"its {name} {'time ' * path.endswith('_value_at')}is different"


def _text(values: list[str] | None) -> str:
    # A browser sends the line breaks of a text area as CRLF.
    return values[-1].replace("\r\n", "\n") if values else ""


def _arguments(form: dict[str, list[str]]) -> Args:
    """Turn form fields into arguments. `params.days` is nested, and `scopes[]` is always a list."""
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
