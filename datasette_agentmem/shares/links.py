"""Signed links that show one canned query, with fixed parameters, to someone with no account."""

import hmac
import json
import re
from ipaddress import ip_address
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field

from ..core.errors import Forbidden, InvalidInput, NotFound, did_you_mean
from ..core.operations.context import Context
from ..core.operations.inputs import MAX_ROWS, Id, Input, Line, Name, NotBoolean, from_json_text
from ..core.operations.operation import READ, WRITE, Audience, operation
from ..core.operations.reports import Report
from ..core.operations.results import Result, Saved, capped
from ..core.text.times import shift

PATH = "-/agentmem/shared"
MAX_OFFSET = 10**12


class Share(Input):
    query: Name = Field(description="A canned query's name, such as cold_contacts.")
    params: Annotated[dict[str, Line], BeforeValidator(from_json_text)] = Field(
        {}, description="Values for the query's parameters. The link's holder cannot change them."
    )
    days: Annotated[int, Field(ge=1, le=366), NotBoolean] = Field(
        7, description="How many days until the link expires."
    )
    note: Line | None = Field(
        None, description="A note to yourself, such as who the link is for. Only you see it."
    )


class OneShare(Input):
    id: Id = Field(description="The link's id, from shares.list.")


class Open(Input):
    key: Line = Field(description="The last segment of the link's URL.")
    offset: Annotated[int, Field(ge=0, le=MAX_OFFSET), NotBoolean] = Field(
        0, description="The `next_offset` of the previous page."
    )


class Link(Saved):
    query: str
    params: dict[str, str]
    note: str | None
    expires_at: str
    url: str
    #: Whether the address works only on the machine that runs the server.
    is_loopback: bool


class Links(Result):
    rows: list[Link]
    truncated: bool


class Opened(Result):
    query: str
    expires_at: str
    columns: list[str]
    rows: list[dict[str, Any]]
    truncated: bool
    params: dict[str, str]
    next_offset: int | None


class Shared(NamedTuple):
    """The query and parameters that a link gives access to, and until when."""

    report: Report
    params: dict[str, str]
    expires_at: str


@operation("shares.add", effect=WRITE, audience=Audience.OWNER, secret=True)
def add(ctx: Context, args: Share) -> Link:
    """Create a link that shows the live results of one canned query, and nothing else."""
    if (report := ctx.registry.reports.get(args.query)) is None:
        hint = (
            did_you_mean(args.query, ctx.registry.reports)
            + f"The queries are: {', '.join(ctx.registry.reports)}."
        )
        raise NotFound(f"There is no canned query {args.query!r}.", hint=hint)
    if unknown := args.params.keys() - set(report.parameters):
        raise InvalidInput(
            f"{args.query} has no parameter {min(unknown)[:100]!r}.",
            hint=f"Its parameters are: {', '.join(report.parameters) or 'none'}.",
        )
    row = ctx.db.one(
        """
        insert into shares (query, params, note, created_at, expires_at)
        values (:query, :params, :note, :now, :expires_at) returning *
        """,
        query=args.query,
        params=json.dumps(report.read(args.params), ensure_ascii=False),
        note=args.note or None,
        now=ctx.now,
        expires_at=shift(ctx.now, days=args.days),
    )
    ctx.wrote("shares", row["id"])
    return _link(ctx, row)


@operation("shares.list", effect=READ, audience=Audience.OWNER)
def list_shares(ctx: Context, args: Input) -> Links:
    """List the links that still work, newest first."""
    rows = ctx.db.rows(
        "select * from shares where revoked_at is null and expires_at > :now "
        "order by id desc limit :most + 1",
        now=ctx.now,
        most=MAX_ROWS,
    )
    return capped([_link(ctx, row) for row in rows], MAX_ROWS)


@operation("shares.revoke", effect=WRITE, audience=Audience.OWNER)
def revoke(ctx: Context, args: OneShare) -> Saved:
    """Revoke a link. It stops working immediately."""
    sql = "update shares set revoked_at = coalesce(revoked_at, :now) where id = :id"
    if not ctx.db.run(sql, id=args.id, now=ctx.now):
        raise NotFound(f"There is no share {args.id}.", hint="`agentmem shares` lists them.")
    ctx.wrote("shares", args.id)
    return {"id": args.id}


@operation("shares.open", effect=READ, audience=Audience.OWNER)
def open_share(ctx: Context, args: Open) -> Opened:
    """Return the rows that a link shows. They never include private memories."""
    report, params, expires_at = allowed_by(ctx, args.key)
    page = report.page(ctx, params, args.offset, MAX_ROWS)
    columns = shared_columns(page.columns)
    found = capped([{name: row[name] for name in columns} for row in page.rows], MAX_ROWS)
    truncated = page.has_next or found["truncated"]
    return {
        "rows": found["rows"],
        "truncated": truncated,
        "next_offset": args.offset + len(found["rows"]) if truncated else None,
        "query": report.name,
        "params": params,
        "expires_at": expires_at,
        "columns": columns,
    }


def shared_columns(columns: list[str]) -> list[str]:
    """Drop the `matched` column, which would reveal how many rows a link's limit leaves out."""
    return [name for name in columns if name != "matched"]


def allowed_by(ctx: Context, key: str) -> Shared:
    """Return what a link's key gives access to. Raise Forbidden if the key is not valid."""
    named = re.fullmatch(r"([0-9]{1,18})-[0-9a-f]{32}", key)
    row = named and ctx.db.one(
        "select * from shares where id = :id and revoked_at is null and expires_at > :now",
        id=int(named[1]),
        now=ctx.now,
    )
    if not (
        row and hmac.compare_digest(_key(ctx, row), key) and row["query"] in ctx.registry.reports
    ):
        raise Forbidden(
            "This link has expired, has been revoked, or is incomplete.", hint="Ask for a new one."
        )
    report = ctx.registry.reports[row["query"]]
    return Shared(report, report.read(json.loads(row["params"])), row["expires_at"])


def is_loopback(url: str) -> bool:
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        address = ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def _key(ctx: Context, row: Any) -> str:
    """Return a link's key: its id and an HMAC.

    The HMAC covers the query, parameters and expiry, so editing the row invalidates the link
    instead of changing what it shows.
    """
    allowed = json.dumps([row[name] for name in ("id", "salt", "query", "params", "expires_at")])
    secret = ctx.store.credentials.secret("sharing_key")
    return f"{row['id']}-{hmac.digest(secret.encode(), allowed.encode(), 'sha256').hex()[:32]}"


def _link(ctx: Context, row: Any) -> Link:
    return {
        "id": row["id"],
        "query": row["query"],
        "params": json.loads(row["params"]),
        "note": row["note"],
        "expires_at": row["expires_at"],
        "url": ctx.store.url(f"{PATH}/{_key(ctx, row)}"),
        "is_loopback": is_loopback(ctx.store.url()),
    }
