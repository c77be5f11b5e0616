"""One page for each person."""

from typing import Any

from datasette import Request, Response

from ...core.text.folding import words
from ...crm.fields import FIELDS
from ...crm.names import HONORIFICS
from .memory import highlighter, in_full
from .shell import Call, show

TIMELINE_ROWS = 30


async def person(datasette: Any, request: Request) -> Response:
    def read(call: Call) -> dict[str, Any]:
        contact = call("crm.get_contact", contact=request.url_vars["id"])
        name, who = contact["name"], {"contact": contact["id"]}
        namesakes = call("crm.query", query_type="search", search_term=name[:1000], limit=6)["rows"]
        found = call("memory.recall", query=name, limit=15)["rows"]
        # Recall also brings what was said nearby, or means something like it.
        given = set([word for word in words(name) if word not in {*HONORIFICS, "sir"}][:1])
        about = [row for row in found if given & set(words(f"{row['text']} {row['details']}"))]
        return {
            "contact": contact,
            "fields": FIELDS,
            "timeline": call("crm.query", query_type="contact_history", limit=TIMELINE_ROWS, **who),
            "memories": in_full(call, about[:8]),
            "highlight": highlighter(name),
            "namesakes": [row for row in namesakes if row["id"] != contact["id"]],
            "merged": request.args.get("merged"),
        }

    return await show(datasette, request, "person", read)
