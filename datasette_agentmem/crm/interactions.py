"""Logging and deleting interactions."""

from typing import Literal

from pydantic import Field

from ..core.errors import NotFound
from ..core.operations.context import Context
from ..core.operations.inputs import Id, Input, Line, Reasoned, Text, Time
from ..core.operations.operation import DESTRUCTIVE, WRITE, operation
from ..core.operations.results import Saved
from .lookup import ContactRef, find_contact

InteractionType = Literal["email_sent", "email_received", "meeting", "call", "message"]


class LogInteraction(Input):
    contact: ContactRef
    type: InteractionType = "message"
    occurred_at: Time = Field(None, description="When it happened, or will. The default is now.")
    subject: Line | None = None
    summary: Text | None = None


class DeleteInteraction(Reasoned):
    id: Id


@operation("crm.log_interaction", effect=WRITE)
def log_interaction(ctx: Context, args: LogInteraction) -> Saved:
    """Record an email, meeting, call or message. One in the future counts once its time comes."""
    interaction_id = ctx.db.value(
        """
        insert into interactions
          (contact_id, type, occurred_at, subject, summary, agent, created_at)
        values (:contact_id, :type, :occurred_at, :subject, :summary, :agent, :now)
        returning id
        """,
        contact_id=find_contact(ctx, args.contact),
        type=args.type,
        occurred_at=args.occurred_at or ctx.asked_at,
        subject=args.subject or None,
        summary=args.summary or None,
        agent=ctx.caller.name,
        now=ctx.now,
    )
    # Reports are correct without this, but they are faster when the summaries are up to date.
    ctx.db.run(
        """
        insert into _recount_contact
        select contact_id, :now from _contact_summaries where next_at <= :now limit 20
        """,
        now=ctx.now,
    )
    ctx.wrote("interactions", interaction_id)
    return {"id": interaction_id}


@operation("crm.delete_interaction", effect=DESTRUCTIVE)
def delete_interaction(ctx: Context, args: DeleteInteraction) -> Saved:
    """Delete an interaction that was logged by mistake."""
    if not ctx.db.run("delete from interactions where id = :id", id=args.id):
        raise NotFound(
            f"There is no interaction {args.id}.",
            hint="crm.query with query_type contact_history gives their ids.",
        )
    ctx.wrote("interactions", args.id)
    ctx.erases("interactions", args.id, [])
    return {"id": args.id}
