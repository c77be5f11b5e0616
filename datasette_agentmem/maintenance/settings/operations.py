"""The operations that read and change settings. Commands and paths cannot be changed here.

The writes run under the store's write lock, so they never overlap. They are declared `secret`,
which keeps their arguments out of the idempotency table. It also keeps them out of batches, because
a rollback could not undo a change to the file.
"""

import re
from functools import cache
from typing import Annotated, Any, Literal
from zoneinfo import available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints
from typing_extensions import TypedDict

from ...core.errors import Conflict, InvalidInput, NotFound, did_you_mean
from ...core.gate import audit
from ...core.operations.context import Context
from ...core.operations.inputs import VERBATIM, Id, Input, Line, NotBoolean, Words
from ...core.operations.operation import READ, WRITE, Audience, operation
from ...core.operations.results import Result
from ...core.storage.settings import read_settings
from ...memory.semantic import Status, availability
from ..alerts import Delivery, send_test
from .alert_urls import check_url, service_of

Hour = Annotated[int, Field(ge=0, le=23), NotBoolean]


@cache
def zone_names() -> dict[str, str]:
    """Return every IANA time zone name, keyed by its lower-case form."""
    return {name.lower(): name for name in sorted(available_timezones() - {"localtime"})}


def _zone(name: str) -> str:
    if found := zone_names().get(name.replace(" ", "_").lower()):
        return found
    guess = did_you_mean(name, zone_names().values())
    raise ValueError(f"there is no time zone {name[:100]!r}. {guess}".rstrip(". "))


def _address(text: str) -> str:
    if not (re.fullmatch(r"[^@\s<>]+@[^@\s<>]+", text) and text.isprintable()):
        raise ValueError(f"{text[:100]!r} is not an email address")
    return text


def _with_commas(value: Any) -> Any:
    is_plain = isinstance(value, str) and not value.lstrip().startswith("[")
    return re.sub(r"[\s;]+", ",", value) if is_plain else value


#: A list of email addresses; also taken as text with commas, spaces or lines between them.
Addresses = Annotated[
    Words[Annotated[Line, AfterValidator(_address)]], BeforeValidator(_with_commas)
]


class ChangeSettings(Input):
    timezone: Annotated[Line, AfterValidator(_zone)] | None = Field(
        None, description="An IANA name, such as Europe/Lisbon."
    )
    owner_emails: Addresses | None = Field(None, description="All of your own email addresses.")
    digest_hour: Hour | Literal["off"] | None = Field(
        None, description="The hour of the morning digest, from 0 to 23, or `off`."
    )
    semantic_search: bool | None = Field(
        None, description="Whether search uses the optional embedding model."
    )


class NewAlertAddress(Input):
    secret_url: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000), VERBATIM
    ] = Field(description="An apprise URL. It is never shown again.")


class OneAlertAddress(Input):
    number: Id = Field(description="The address's `number` in settings.get, starting at 1.")
    revision: Line = Field(description="The `revision` from the same reply of settings.get.")


class AlertAddress(TypedDict):
    number: int
    service: str


class OwnersSettings(Result):
    timezone: str
    owner_emails: list[str]
    #: The URLs themselves contain secrets, and are never returned.
    alerts: list[AlertAddress]
    digest_hour: int | None
    semantic_search: bool
    semantic: Status
    #: Changes whenever config.toml changes.
    revision: str


class SettingsChanged(Result):
    #: The names of the settings whose values changed.
    changed: list[str]


class AlertsTested(Result):
    #: One for each address, in order.
    rows: list[Delivery]


@operation("settings.get", effect=READ, audience=Audience.OWNER)
def get(ctx: Context, args: Input) -> OwnersSettings:
    """Show the settings that can be changed through operations, without their secrets."""
    # The revision is read first, so that it is never newer than the values.
    revision, now = _revision(ctx), read_settings(ctx.store.config_path)
    return {
        "timezone": now.timezone or str(ctx.zone),
        "owner_emails": list(now.owner_emails),
        "alerts": [
            {"number": number, "service": service_of(url) or "Another service"}
            for number, url in enumerate(now.notify_urls, 1)
        ],
        "digest_hour": now.digest_hour,
        "semantic_search": now.semantic_search and now.semantic_model != "off",
        "semantic": availability(ctx.store),
        "revision": revision,
    }


@operation("settings.update", effect=WRITE, audience=Audience.OWNER, secret=True)
def update(ctx: Context, args: ChangeSettings) -> SettingsChanged:
    """Change settings in config.toml, keeping its comments. Omitted settings are unchanged."""
    from .editing import editing

    wanted, changed = args.model_dump(exclude_none=True), []
    if args.owner_emails is not None:
        wanted["owner_emails"] = list(dict.fromkeys(args.owner_emails))
    with editing(ctx.store.config_path) as draft:
        now = read_settings(ctx.store.config_path)
        if args.semantic_search and now.semantic_model == "off":
            draft.unset("semantic_model")
            changed.append("semantic_model")
        for name, value in wanted.items():
            before = draft.text
            if value == "off":
                draft.unset(name)
            elif getattr(now, name) != (tuple(value) if isinstance(value, list) else value):
                draft.set(name, value)
            changed += [name] * (draft.text != before)
    return _changed(ctx, changed)


def _check(ctx: Context, args: NewAlertAddress) -> None:
    check_url(args.secret_url)


@operation("settings.add_alert", effect=WRITE, audience=Audience.OWNER, secret=True, prepare=_check)
def add_alert(ctx: Context, args: NewAlertAddress) -> SettingsChanged:
    """Add an apprise URL for alerts. A URL that could run a program or read a file is refused."""
    from .editing import editing

    with editing(ctx.store.config_path) as draft:
        urls = read_settings(ctx.store.config_path).notify_urls
        if is_new := args.secret_url not in urls:
            draft.set("notify_urls", [*urls, args.secret_url])
    return _changed(ctx, ["notify_urls"] * is_new)


@operation("settings.remove_alert", effect=WRITE, audience=Audience.OWNER, secret=True)
def remove_alert(ctx: Context, args: OneAlertAddress) -> SettingsChanged:
    """Stop sending alerts to an address, and remove it from config.toml."""
    from .editing import editing

    with editing(ctx.store.config_path) as draft:
        if args.revision != _revision(ctx):
            raise Conflict(
                "The settings have changed since that address was listed.",
                hint="Look at the list again.",
            )
        urls = read_settings(ctx.store.config_path).notify_urls
        if args.number > len(urls):
            raise NotFound(f"There is no alert address {args.number}.")
        draft.set("notify_urls", [url for url in urls if url != urls[args.number - 1]])
    return _changed(ctx, ["notify_urls"])


@operation(
    "settings.test_alerts", effect=WRITE, audience=Audience.OWNER, standalone=True, slow=True
)
def send_test_alerts(ctx: Context, args: Input) -> AlertsTested:
    """Send a test message to every alert address."""
    if not ctx.store.settings.notify_urls:
        raise InvalidInput("There is nowhere to send alerts.", hint="Add an address first.")
    with ctx.db.writing():
        audit.record(ctx, "settings.test_alerts")
    return {"rows": send_test(ctx.store)}


def _changed(ctx: Context, names: list[str]) -> SettingsChanged:
    ctx.wrote("settings", *names)
    return {"changed": names}


def _revision(ctx: Context) -> str:
    if not ctx.store.config_path.exists():
        return "none"
    status = ctx.store.config_path.stat()
    return f"{status.st_ino}-{status.st_mtime_ns}"
