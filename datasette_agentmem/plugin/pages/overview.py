"""The Today page: the agenda, what needs the owner's attention, and the state of the store."""

from typing import Any

from datasette import Request, Response

from ...core.text.times import format_utc, shift
from ...crm.queries import COLD_STRENGTH
from ...maintenance.doctor.checks import STALE_DAYS
from ..instance import instance
from .cards import card, load_proposal
from .excerpts import PAGE_CHARS
from .forms import Button
from .shell import ROOT, Call, caller, owners_only, render

ROWS = 5
AGENDA_ROWS, WHOLE_AGENDA_ROWS = 8, 200


async def overview(datasette: Any, request: Request) -> Response:
    if instance(datasette).is_viewer(request.actor):
        return Response.redirect(datasette.urls.path(f"{ROOT}/queries"))
    plugin = owners_only(datasette, request)

    def read(call: Call) -> dict[str, Any]:
        figures, stale = call("overview"), shift(format_utc(plugin.store.now()), days=-STALE_DAYS)
        cold = call("crm.query", query_type="cold_contacts", limit=ROWS)
        return figures | {
            **_agenda(call, is_whole=request.args.get("agenda") == "all"),
            "backup_is_old": (figures["backed_up_at"] or "") < stale,
            "approvals": call("approvals.list", limit=ROWS),
            "cold": cold,
            "cold_people": [call("crm.get_contact", contact=row["id"]) for row in cold["rows"]],
            "close": COLD_STRENGTH,
            "unhealthy": [row for row in call("health.list")["rows"] if row["status"] != "ok"],
            "budgets": call("costs.budget")["rows"],
            "findings": call("findings.list", limit=ROWS + 1)["rows"],
            "most_rows": ROWS,
            "scratch": plugin.databases[1:],
            "has_agent": bool(call("agents.list")["rows"]),
            "has_data": bool(figures["growth"] or cold["rows"] or call("imports.list")["rows"]),
            "has_alerts": bool(plugin.store.settings.notify_urls),
        }

    context = await plugin.in_thread(lambda: read(caller(plugin)))
    # Only a proposal whose effect is on the page has an Approve button.
    for row in context["approvals"]["rows"][:1]:
        proposal = await load_proposal(plugin, row["id"])
        context["oldest"] = card(plugin, proposal, PAGE_CHARS // 20, first_step=None)
    return await render(datasette, request, "overview", **context)


def _agenda(call: Call, *, is_whole: bool) -> dict[str, Any]:
    """Return the agenda from today on. Tasks left from earlier days go with the stuck tasks."""
    agenda = call("agenda", limit=WHOLE_AGENDA_ROWS)
    ahead = [item for item in agenda["rows"] if item["local"] >= agenda["today"]]
    shown = ahead if is_whole else ahead[:AGENDA_ROWS]
    ids = [item["id"] for item in shown if item["type"] in ("reminder", "task")]
    board = call("tasks.board", sections=["stuck", "overdue", "reminders"], limit=ROWS, ids=ids)
    return {
        "today": agenda["today"],
        "agenda": shown,
        "agenda_left": len(ahead) - len(shown),
        "agenda_is_cut": agenda["truncated"],
        "agenda_tasks": {task["id"]: task for task in board["named"]},
        "board": board,
    }


BUTTONS = {"findings.dismiss": Button("Dismissed.")}
