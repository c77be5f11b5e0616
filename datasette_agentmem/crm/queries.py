"""`crm.query`: the questions people ask of a CRM, each answered by a shared report."""

from pathlib import Path
from typing import Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from ..core.errors import InvalidInput
from ..core.operations.context import Context
from ..core.operations.inputs import Days, Input, Limit, Line, Name, Words
from ..core.operations.operation import READ, operation
from ..core.operations.reports import Report
from ..core.operations.results import Result
from ..core.text.folding import every_prefix, fold
from ..core.text.quoting import count
from ..core.text.tags import has_tags
from ..core.text.times import local_day, shift
from .contacts import ContactRow, with_lists
from .interactions import InteractionType
from .known_names import name_fit
from .lookup import ContactRef, find_contact
from .phones import has_digits, is_phone
from .places import in_place

QueryType = Literal["cold_contacts", "contact_history", "search", "tag_filter", "recent_contacts"]

#: The owner is alerted when someone at least this close goes cold.
COLD_STRENGTH = 8
#: With fewer matches than this, a reply says how many contacts the filter could not have matched.
FEW = 10
#: An account is stale if its last sync failed, or none has succeeded for this long.
STALE_HOURS = 24
_WITHOUT_TAGS = "select count(*) from _contact_summaries where tags = '[]'"
_WITHOUT_PLACE = "select count(*) from contacts where printf('%s%s', location, address) = ''"
_FOLDER = Path(__file__).parent / "reports"
_FILTERS = (has_tags, in_place)
_NUMBERS = ("days_threshold", "limit")


def stale_notice(ctx: Context) -> str:
    """Return a warning if accounts are not synced. It names none, as shared links show it too."""
    if not (stale := stale_accounts(ctx)):
        return ""
    last = min(account["synced_at"] or "" for account in stale)
    since = f"since {local_day(last, ctx.zone)}" if last else "yet"
    lagging = count(len(stale), "account has", "accounts have")
    return f"This may be out of date: {lagging} not been synced {since}."


COLD_CONTACTS = Report(_FOLDER / "cold_contacts.sql", _FILTERS, _NUMBERS, notice=stale_notice)
_PARTS = {"narrowed": Report(_FOLDER / "narrowed.sql")}
CONTACTS_BY_TAGS = Report(_FOLDER / "contacts_by_tags.sql", _FILTERS, _NUMBERS, parts=_PARTS)
#: These two ways of matching :search_term are shared with crm.browse. Each selects contacts' ids.
BY_PHONE = """select distinct contact_id as id from contact_phones
  where is_phone(:search_term) and has_digits(:search_term, original, number)"""
INSIDE_WORDS = """
    select id from contacts join _contact_summaries on contact_id = id
    where instr(fold(printf(
      '%s %s %s %s %s', name, nickname, replace(trim(emails, '[]'), '"', ''), company, notes
    )), fold(:search_term))
  """
CONTACT_SEARCH = Report(
    _FOLDER / "contact_search.sql",
    (*_FILTERS, every_prefix, fold, is_phone, has_digits),
    _NUMBERS,
    parts={"by_phone": BY_PHONE, "inside_words": INSIDE_WORDS},
)
CONTACT_HISTORY = Report(
    _FOLDER / "contact_history.sql",
    (name_fit,),
    numbers=("contact_id", "limit"),
    has_default_limit=True,
)
RECENT_CONTACTS = Report(_FOLDER / "recent_contacts.sql", _FILTERS, _NUMBERS, parts=_PARTS)
REPORTS = (RECENT_CONTACTS, COLD_CONTACTS, CONTACTS_BY_TAGS, CONTACT_SEARCH, CONTACT_HISTORY)

#: For Datasette's jump menu. :words is an FTS query, and :url is what a contact's id follows.
JUMP_SQL = """
    select 'contact' as type, contacts.name as label, contacts_fts.company as description,
      :url || id as url, :typed as search_text, null as display_name
    from contacts_fts cross join contacts on id = contacts_fts.rowid
    where contacts_fts match :words limit 10
"""
_REPORT_FOR = {
    "cold_contacts": COLD_CONTACTS,
    "tag_filter": CONTACTS_BY_TAGS,
    "search": CONTACT_SEARCH,
    "recent_contacts": RECENT_CONTACTS,
}
_NARROWING = ("days_threshold", "tags", "location")
_ARGUMENTS: dict[QueryType, tuple[str, ...]] = {
    "cold_contacts": _NARROWING,
    "tag_filter": _NARROWING,
    "recent_contacts": _NARROWING,
    "search": ("search_term", *_NARROWING),
    "contact_history": ("contact_email", "contact"),
}


class CrmQuery(Input):
    query_type: QueryType = Field(
        description="cold_contacts: not in touch lately, closest first. contact_history: one "
        "person's interactions. search: by name, nickname, address, phone, company or notes. "
        "tag_filter: by tags. "
        "recent_contacts: in touch lately, latest first."
    )
    days_threshold: Days | None = Field(
        None,
        description="Only people with no past interaction within this many days. "
        "For cold_contacts the default is each person's own interval, or 60. "
        "For recent_contacts it is those who do have one, and the default is 30.",
    )
    contact_email: Line | None = Field(
        None, description="For contact_history: an address or a name."
    )
    contact: ContactRef | None = None
    search_term: Line | None = Field(None, description="For search: the words to look for.")
    tags: Words[Name] = Field(default=[], description="Only people who have all of these tags.")
    location: Line | None = Field(None, description="Only people in this place.")
    limit: Limit = 20


class FoundContact(ContactRow):
    days_since_contact: int | None


class Interaction(TypedDict):
    id: int
    occurred_at: str
    type: InteractionType
    name: str
    subject: str | None
    summary: str | None
    contact_id: int


class StaleAccount(TypedDict):
    name: str
    #: When it was last synced, or null if it never has been.
    synced_at: str | None


class Answer(Result):
    rows: list[FoundContact] | list[Interaction]
    #: True when more rows matched than the limit.
    truncated: bool
    #: How many matched in all. Cold contacts are counted only up to 100, or the limit.
    matched: int
    #: The date of the newest imported mail: anything since then is unknown. Null if none is.
    mail_until: str | None
    #: Where few matched the `tags`: how many contacts have no tag at all, and so never could.
    contacts_without_tags: NotRequired[int]
    #: Where few matched the `location`: how many have neither a location nor a postal address.
    contacts_without_place: NotRequired[int]
    #: Where the answer rests on who has been in touch: the accounts that are not up to date.
    stale_accounts: NotRequired[list[StaleAccount]]


@operation("crm.query", effect=READ)
def query(ctx: Context, args: CrmQuery) -> Answer:
    """Find who has gone cold, one person's history, or contacts by words, tags and place."""
    for name in args.model_fields_set.difference(_ARGUMENTS[args.query_type]):
        if name not in ("query_type", "limit") and getattr(args, name):
            raise InvalidInput(
                f"{name} does not apply to {args.query_type}.",
                hint=f"It takes: {', '.join(_ARGUMENTS[args.query_type])}, limit.",
            )
    if args.query_type == "contact_history":
        contact_id = find_contact(ctx, _needed(args.contact or args.contact_email, "contact_email"))
        rows = CONTACT_HISTORY.rows(
            ctx, contact_id=contact_id, contact=None, contact_email=None, limit=args.limit + 1
        )
    else:
        report = _REPORT_FOR[args.query_type]
        if args.query_type == "search":
            _needed(args.search_term, "search_term")
        rows = with_lists(
            report.rows(
                ctx,
                days_threshold=args.days_threshold,
                tags=",".join(args.tags),
                location=args.location,
                search_term=args.search_term,
                limit=args.limit + 1,
            )
        )
    matched = max([row.pop("matched") for row in rows], default=0)
    newest = "select max(newest_at) from imports where kind = 'mail' and state != 'undone'"
    answer: Answer = {
        "rows": rows[: args.limit],
        "truncated": len(rows) > args.limit,
        "matched": matched,
        "mail_until": ctx.db.value(newest),
    }
    is_about_silence = (
        args.query_type in ("cold_contacts", "recent_contacts") or args.days_threshold
    )
    if is_about_silence and (stale := stale_accounts(ctx)):
        answer["stale_accounts"] = stale
    if matched < FEW:
        if args.tags and (untagged := ctx.db.value(_WITHOUT_TAGS)):
            answer["contacts_without_tags"] = untagged
        if args.location and (unplaced := ctx.db.value(_WITHOUT_PLACE)):
            answer["contacts_without_place"] = unplaced
    return answer


def stale_accounts(ctx: Context) -> list[StaleAccount]:
    return ctx.db.rows(
        "select name, synced_at from _accounts "
        "where error is not null or coalesce(synced_at, '') < :since order by id",
        since=shift(ctx.now, hours=-STALE_HOURS),
    )


def _needed(value: str | None, name: str) -> str:
    if not value:
        raise InvalidInput(f"This query_type needs {name}.", hint=f"Add {name} and try again.")
    return value
