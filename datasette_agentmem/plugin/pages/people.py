"""The list of people: searching, filtering, tagging in bulk, and adding somebody."""

from typing import Any
from urllib.parse import urlencode

from datasette import Request, Response

from ...core.errors import Conflict, InvalidInput
from ...core.operations.inputs import MAX_ROWS
from ...core.text.quoting import count
from ...crm.browsing import starting_at
from .contact_fields import LABELS, as_new_contact
from .forms import Args, Button, Done
from .shell import Call, show

PAGE_SIZE = 30
_FILTERS = ("q", "tag", "place", "cold")


async def people(datasette: Any, request: Request) -> Response:
    given = {name: request.args.get(name, "").strip() for name in _FILTERS}
    given["cold"] = "" if given["cold"].lower() in ("", "0", "false", "off", "no") else "1"
    filters = {name: value for name, value in given.items() if value}

    def read(call: Call) -> dict[str, Any]:
        accounts = call("accounts.list")["rows"] if "cold" in filters else []
        return {
            "found": call("crm.browse", page=request.args.get("page"), limit=PAGE_SIZE, **filters),
            "tags": sorted((row["name"] for row in call("crm.list_tags")["rows"]), key=str.lower),
            "filters": filters,
            "stale_accounts": [one for one in accounts if one["stale"]],
            "link": lambda **changed: urlencode(filters | changed),
            "starting_at": starting_at,
            "most": MAX_ROWS,
        }

    return await show(datasette, request, "people", read)


async def new_person(datasette: Any, request: Request) -> Response:
    context = {"contact": None, "labels": LABELS, "values": {"name": request.args.get("name")}}
    return await show(datasette, request, "person_edit", lambda call: context)


def _tagging(args: Args, call: Call) -> Args:
    """Turn the bulk tagging form into the arguments of `crm.tag_contacts`."""
    whom, tags = args.get("whom"), args.get("tags", "")
    if whom == "page":
        contacts = str(args.get("listed", "")).split()
    elif whom == "all":
        filters = {name: args[name] for name in _FILTERS if name in args}
        found = call("crm.browse", limit=MAX_ROWS, **filters)
        if found["next"]:
            raise InvalidInput(
                f"Over {MAX_ROWS:,} people match.", hint="Narrow the list, and tag each part."
            )
        if str(found["matched"]) != args.get("matched"):
            raise Conflict(
                "The list has changed since you opened the page.",
                hint="Check the list, and try again.",
            )
        contacts = [row["id"] for row in found["rows"]]
    else:
        contacts = args.get("contacts", [])
    if not contacts:
        raise InvalidInput("Nobody is ticked.", hint="Tick some people first.")
    if not str(tags).replace(",", "").strip():
        raise InvalidInput("The tag is blank.", hint="Type one, such as family.")
    return {"contacts": contacts, "remove_tags" if args.get("action") == "remove" else "tags": tags}


def _tagged(reply: Args, back: str) -> Done:
    for verb in ("added", "removed"):
        if reply[verb]:
            return Done(f"{count(reply[verb], 'tag was', 'tags were')} {verb}.")
    return Done("No tags needed changing.")


def _added(reply: Args, back: str) -> Done:
    page = f"contacts/{reply['id']}"
    if reply["outcome"] != "created":
        return Done(warning="Somebody already had that address. This is their page.", page=page)
    if reply["possible_duplicates"]:
        return Done("Added. They may be somebody you already have: see below.", page=page)
    return Done("Added.", page=page)


BUTTONS = {
    "crm.add_contact": Button(_added, as_new_contact),
    "crm.tag_contacts": Button(_tagged, _tagging),
}
