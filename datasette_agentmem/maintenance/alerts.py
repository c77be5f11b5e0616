"""Alerts to the owner, using an outbox table.

An alert is queued once, inside a transaction. It is sent later through apprise, outside any
transaction, and retried with exponential backoff.
"""

import hashlib
import json
import logging
import os
import re
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import unquote

from typing_extensions import TypedDict

from ..core.errors import AgentMemError, InvalidInput
from ..core.gate.gate import Gate
from ..core.operations.context import Context
from ..core.operations.subject import Alert
from ..core.storage import inventory, locks
from ..core.storage.integrity import unreadable
from ..core.storage.settings import read_settings
from ..core.storage.store import Store
from ..core.text.quoting import count, visible
from ..core.text.times import format_utc, shift
from .backup.snapshot import LEFT_OUT, MAIN, databases

KEEP_TRYING_DAYS = 7
#: An alert is dropped only after both limits, so that a wrong clock cannot drop it early.
KEEP_TRYING_TIMES = 50
FIRST_RETRY_SECONDS = 60
LONGEST_RETRY_SECONDS = 3600
ALARM_SECONDS = 86_400
_MAX_LINES = 10


class Delivery(TypedDict):
    #: The URL's position in notify_urls and its scheme. The URL itself contains a secret.
    destination: str
    ok: bool
    problem: str | None


def about_backup(ctx: Context) -> Alert:
    """Return the alert for a daily backup that failed or left out a damaged file."""
    error = ctx.db.value("select error from _jobs where name = 'backup'") or ""
    # Use separate keys, so that a total failure is still announced after a partial one.
    is_partial = LEFT_OUT in error
    holding = {"partial" if is_partial else "failed": error} if error else {}
    title = "The daily backup lacks a damaged file" if is_partial else "The daily backup failed"
    return Alert("backup", holding, lambda _: title, "-/agentmem")


def about_files(ctx: Context) -> Alert:
    """Return the alert for databases that are damaged or lost."""
    home = ctx.store.home
    damaged = {
        name: f"{name} cannot be read"
        for name in databases(home)
        if name != MAIN and unreadable(home / name)
    }
    holding = {
        name: f"{problem}. Run `agentmem doctor`."
        for name, problem in (damaged | inventory.losses(home)).items()
    }
    return Alert(
        "files", holding, lambda new: f"{count(new, 'database')} damaged or lost", "-/agentmem"
    )


def queue_new_alerts(ctx: Context) -> None:
    """Queue a message for each subject's alert conditions that have not been announced yet."""
    _redirect_undelivered(ctx)
    for alert in (alert for one in ctx.registry.subjects.values() for alert in one.alerts(ctx)):
        if keys := _mark_announced(ctx, alert.topic, alert.holding):
            queue(ctx, alert.title(len(keys)), _body(ctx.store, alert, keys))


def queue(ctx: Context, title: str, body: str) -> None:
    """Add a message to the outbox, once for each destination."""
    ctx.db.run_many(
        """
        insert into _outbox (destination, title, body, created_at, next_attempt_at)
        values (:destination, :title, :body, :now, :now)
        """,
        [
            {"destination": destination, "now": ctx.now, "title": title, "body": body}
            for destination in _destinations(ctx.store)
        ],
    )


def _mark_announced(ctx: Context, topic: str, holding: Collection[str]) -> list[str]:
    """Return the keys in `holding` that have not been announced, and mark them as announced.

    A key that is no longer in `holding` is forgotten, so it is announced again if it returns.
    """
    keys = {"topic": topic, "keys": json.dumps(list(holding))}
    ctx.db.run(
        "delete from _announced "
        "where topic = :topic and key not in (select value from json_each(:keys))",
        **keys,
    )
    new = ctx.db.column(
        """
        insert into _announced (topic, key) select :topic, value from json_each(:keys) where true
        on conflict do nothing returning key
        """,
        **keys,
    )
    return list(filter(set(new).__contains__, holding))


def _body(store: Store, alert: Alert, keys: list[str]) -> str:
    lines = [visible(" ".join(alert.holding[key].split()))[:200] for key in keys]
    lines = [line for line in lines if line]
    more = [f"and {len(lines) - _MAX_LINES} more"] * (len(lines) > _MAX_LINES)
    return "\n".join([*lines[:_MAX_LINES], *more, store.url(alert.path)])


def _redirect_undelivered(ctx: Context) -> None:
    """Copy undelivered messages for URLs that were removed to any URLs that were just added."""
    current = list(_destinations(ctx.store))
    new = _mark_announced(ctx, "destinations", current)
    ctx.db.run(
        """
        insert into _outbox (destination, title, body, created_at, next_attempt_at)
        select new.value, title, body, created_at, :now from _outbox, json_each(:new) as new
        where destination not in (select value from json_each(:current))
        group by new.value, title, body, created_at order by min(_outbox.id)
        """,
        new=json.dumps(new),
        current=json.dumps(current),
        now=ctx.now,
    )


def raise_alarm(store: Store, problem: str) -> None:
    """Tell the owner, at most once a day, that alerts cannot be queued.

    This bypasses the outbox, so it works without a database or free disk space.
    """
    # If the settings cannot be read, use the last ones that were loaded.
    with suppress(AgentMemError):
        store.settings = read_settings(store.config_path)
    body = f"{problem[:300]}\nBackups and other alerts may have stopped. Run `agentmem doctor`."
    title = "agentmem cannot use its store"
    # If the marker file cannot be written, send nothing: the alarm would repeat at every tick.
    with suppress(OSError), locks.if_free(store.lock_path("alerts")) as free:
        marker, now = store.lock_path("alarm"), store.now().timestamp()
        if not free or (marker.exists() and 0 <= now - marker.stat().st_mtime < ALARM_SECONDS):
            return
        marker.touch(0o600)
        os.utime(marker, (0, 0))
        sent = [_send(store, url, title, body)["ok"] for url in store.settings.notify_urls]
        if any(sent):
            os.utime(marker, (int(now), int(now)))


def deliver(gate: Gate) -> tuple[int, list[Delivery]]:
    """Send the due messages, oldest first. Return the number sent and the failed deliveries."""
    urls, sent, failures = _destinations(gate.store), 0, dict[str, Delivery]()
    with gate.store.connect() as db:
        waiting = db.rows("select * from _outbox order by id")
    for alert in waiting:
        now, url = format_utc(gate.store.now()), urls.get(alert["destination"])
        is_recent = now < shift(alert["created_at"], days=KEEP_TRYING_DAYS)
        is_wanted = url and (is_recent or alert["attempts"] < KEEP_TRYING_TIMES)
        # A wait longer than the maximum backoff means that the clock was set back, so ignore it.
        is_backing_off = now < alert["next_attempt_at"] <= shift(now, seconds=LONGEST_RETRY_SECONDS)
        # Do not wait again for a destination that has already failed in this run.
        if is_wanted and (is_backing_off or url in failures):
            continue
        if url and is_wanted:
            delivery = _send(gate.store, url, alert["title"], alert["body"])
            if not delivery["ok"]:
                failures[url] = delivery
                _schedule_retry(gate, alert["id"], alert["attempts"])
                continue
            sent += 1
        with gate.owners_transaction() as ctx:
            ctx.db.run("delete from _outbox where id = :id", id=alert["id"])
    return sent, list(failures.values())


def send_test(store: Store) -> list[Delivery]:
    """Send a test message straight to every destination, bypassing the outbox."""
    with store.connect():
        urls = store.settings.notify_urls
    if not urls:
        raise InvalidInput(
            "There is nowhere to send alerts.",
            hint=f'Put notify_urls = ["ntfy://your-secret-topic"] in {store.config_path}.',
        )
    body = f"Alerts will arrive here, with links like this one.\n{store.url('-/agentmem')}"
    return [_send(store, url, "A test from agentmem", body) for url in urls]


def _schedule_retry(gate: Gate, alert_id: int, attempts: int) -> None:
    wait = min(FIRST_RETRY_SECONDS * 2 ** min(attempts, 20), LONGEST_RETRY_SECONDS)
    with gate.owners_transaction() as ctx:
        ctx.db.run(
            "update _outbox set attempts = attempts + 1, next_attempt_at = :at where id = :id",
            id=alert_id,
            at=shift(ctx.now, seconds=wait),
        )


def _destinations(store: Store) -> dict[str, str]:
    """Return each notify URL by a hash, so that the outbox stores no secrets."""
    return {
        hashlib.sha256(url.encode()).hexdigest()[:16]: url for url in store.settings.notify_urls
    }


def _send(store: Store, url: str, title: str, body: str) -> Delivery:
    import apprise

    scheme = re.match(r"(\w{1,20})://", url)
    number = store.settings.notify_urls.index(url) + 1 if url in store.settings.notify_urls else 0
    name = f"notify_urls {number} ({scheme[1] if scheme else 'no service'})"
    service = apprise.Apprise()
    if not service.add(url):
        return {
            "destination": name,
            "ok": False,
            "problem": "This is not a URL that apprise recognises. Check it in config.toml.",
        }
    with apprise.LogCapture(level=logging.WARNING, fmt="%(message)s") as log:
        ok = bool(service.notify(title=title, body=body, body_format=apprise.NotifyFormat.TEXT))
        problem = "It could not be sent."
        with suppress(IndexError):
            problem = _mask_url(url, log.getvalue().splitlines()[0])[:200]
    return {"destination": name, "ok": ok, "problem": None if ok else problem}


def _mask_url(url: str, text: str) -> str:
    """Mask every part of `url` in an error message.

    Services quote the topic or token that failed, and agents can read a job's error.
    """
    rest = url.partition("://")[2]
    parts = {*re.split(r"[/:@?&=,#]", unquote(rest)), *map(unquote, re.split(r"[/:@?&=,#]", rest))}
    for part in sorted(filter(None, parts), key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(part)}(?!\w)", "***", text, flags=re.IGNORECASE)
    return text
