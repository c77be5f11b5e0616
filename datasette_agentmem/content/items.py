"""Content items, and moving them from planned to uploaded."""

import json
from typing import Annotated, Any, Literal, NotRequired, get_args

from pydantic import Field, StringConstraints

from ..core.errors import Conflict, InvalidInput, NotFound
from ..core.operations.context import Context
from ..core.operations.inputs import (
    VERBATIM,
    Id,
    Input,
    Line,
    Many,
    Name,
    Page,
    Reasoned,
    Text,
    Time,
    Title,
    synonyms,
)
from ..core.operations.operation import DESTRUCTIVE, READ, WRITE, operation
from ..core.operations.results import Result, Saved
from ..core.operations.revisions import Revision, history

Status = Literal["planned", "scripted", "rendered", "uploaded"]
STAGES: tuple[Status, ...] = get_args(Status)


GivenStatus = Annotated[Status, synonyms({"published": "uploaded", "posted": "uploaded"})]
FilePath = Annotated[str, StringConstraints(strip_whitespace=True, max_length=4096)]

_COLUMNS = """
  id, title, channel, status, topic, external_id, script_path, media_paths, notes,
  planned_at, scripted_at, rendered_at, uploaded_at, agent
"""
_FIELDS = ("title", "channel", "topic", "external_id", "script_path", "media_paths", "notes")


class OneItem(Input):
    id: Id = Field(description="The item's id.")


class ItemDetails(Input):
    channel: Name = Field("main", description="The channel on which the item is published.")
    topic: Line | None = Field(
        None, description="The topic that the item covers. content.uncovered matches on it."
    )
    status: GivenStatus = Field(
        "planned", description="The item's stage in the pipeline. Stages can be skipped."
    )
    occurred_at: Time = Field(
        None, description="When the item reached that status. The default is now."
    )
    external_id: Annotated[Line | None, VERBATIM] = Field(
        None,
        description="The item's id on the site where it is published, such as a YouTube id. It "
        "must be unique.",
    )
    script_path: FilePath | None = Field(None, description="The path of the item's script.")
    media_paths: Many[FilePath] = Field(
        [], max_length=100, description="The paths of the item's media files."
    )
    notes: Text | None = Field(None, description="Free-form notes.")


class _Titled(Input):
    title: Title = Field(description="The item's title.")


class AddItem(ItemDetails, _Titled):
    pass


class UpdateItem(Reasoned, ItemDetails, OneItem):
    title: Title | None = Field(None, description="A new title.")


class DeleteItem(Reasoned, OneItem):
    pass


class ListItems(Page):
    channel: Name | None = Field(None, description="Only items on this channel.")
    status: GivenStatus | None = Field(None, description="Only items with this status.")
    external_id: Line | None = Field(None, description="Only the item with this external id.")


class ContentItem(Result):
    id: int
    title: str
    channel: str
    status: Status
    topic: str | None
    external_id: str | None
    script_path: str | None
    media_paths: list[str]
    notes: str | None
    planned_at: str
    #: A stage's time is null if the item skipped that stage or has not reached it.
    scripted_at: str | None
    rendered_at: str | None
    uploaded_at: str | None
    agent: str
    #: The latest 50 earlier values, newest first. Only content.get returns this.
    history: NotRequired[list[Revision]]


class Items(Result):
    rows: list[ContentItem]
    next: str | None


@operation("content.add", effect=WRITE)
def add(ctx: Context, args: AddItem) -> ContentItem:
    """Add a video, post or other item to the content pipeline."""
    item_id = ctx.db.value(
        "insert into content_items (title, channel, agent, planned_at) "
        "values (:title, :channel, :agent, :at) returning id",
        title=args.title,
        channel=args.channel,
        agent=ctx.caller.name,
        at=min(args.occurred_at or ctx.asked_at, ctx.asked_at),
    )
    return _apply_changes(ctx, _load(ctx, item_id), args)


@operation("content.update", effect=WRITE)
def update(ctx: Context, args: UpdateItem) -> ContentItem:
    """Change an item's status or other fields.

    Only the fields that you pass change, and an empty string clears a field. The earlier values are
    kept as history. Moving an item back a stage, replacing its external id or changing what the
    owner wrote needs the owner's approval.
    """
    return _apply_changes(ctx, _load(ctx, args.id), args)


@operation("content.get", effect=READ)
def get(ctx: Context, args: OneItem) -> ContentItem:
    """Show one item, with its earlier values."""
    earlier = history(ctx, "content_items", args.id, nested=("media_paths",))
    return {**_load(ctx, args.id), "history": earlier}


@operation("content.list", effect=READ)
def list_items(ctx: Context, args: ListItems) -> Items:
    """List items, newest first."""
    rows = ctx.db.rows(
        f"""
        select {_COLUMNS} from content_items
        where id < coalesce(:after, 1 << 62) and (:channel is null or channel = :channel)
          and (:status is null or status = :status)
          and (:external_id is null or external_id = :external_id)
        order by id desc limit :limit + 1
        """,
        after=args.after(),
        channel=args.channel,
        status=args.status,
        external_id=args.external_id or None,
        limit=args.limit,
    )
    page: Items = args.cut([_decoded(row) for row in rows])
    return page


@operation("content.delete", effect=DESTRUCTIVE)
def delete(ctx: Context, args: DeleteItem) -> Saved:
    """Delete an item permanently. Its script and media files are not touched."""
    _load(ctx, args.id)
    ctx.db.run("delete from content_items where id = :id", id=args.id)
    ctx.wrote("content_items", args.id)
    return {"id": args.id}


def _apply_changes(ctx: Context, item: ContentItem, args: ItemDetails) -> ContentItem:
    """Apply the fields that the caller passed, and return the updated item."""
    changes = {
        name: getattr(args, name) or None for name in _FIELDS if name in args.model_fields_set
    }
    if "media_paths" in changes:
        changes["media_paths"] = json.dumps([path for path in args.media_paths if path])
    if "external_id" in changes:
        _check_external_id(ctx, item, changes["external_id"])
    changes |= _status_changes(ctx, item, args)
    if changes:
        assignments = ", ".join(f"{name} = :{name}" for name in changes)
        ctx.db.run(
            f"update content_items set {assignments} where id = :id", id=item["id"], **changes
        )
    ctx.wrote("content_items", item["id"])
    return _load(ctx, item["id"])


def _status_changes(ctx: Context, item: ContentItem, args: ItemDetails) -> dict[str, str | None]:
    """Return the changes to the status and stage times. Moving back clears the later times."""
    status = args.status if "status" in args.model_fields_set else item["status"]
    if args.occurred_at and args.occurred_at > ctx.now:
        raise InvalidInput(
            f"An item cannot have been {status} at {args.occurred_at}, which is in the future.",
            hint="Record each status once it is reached. For a planned date, add a task.",
        )
    if status == item["status"]:
        return {f"{status}_at": args.occurred_at} if args.occurred_at else {}
    later = STAGES[STAGES.index(status) + 1 :]
    if item["status"] in later:
        ctx.destroys(f"Item {item['id']} would go back from {item['status']} to {status}.")
    changes: dict[str, str | None] = {f"{stage}_at": None for stage in later}
    return changes | {"status": status, f"{status}_at": args.occurred_at or ctx.asked_at}


def _check_external_id(ctx: Context, item: ContentItem, external_id: str | None) -> None:
    sql = "select id from content_items where external_id = :external_id and id != :id"
    if other := ctx.db.value(sql, external_id=external_id, id=item["id"]):
        raise Conflict(
            f"Item {other} already has the external id {external_id!r}.",
            hint="If it is the same piece, change that item with content.update.",
        )
    if item["external_id"] not in (None, external_id):
        ctx.destroys(f"Item {item['id']} would lose its external id.")


def _load(ctx: Context, item_id: int) -> ContentItem:
    row = ctx.db.one(f"select {_COLUMNS} from content_items where id = :id", id=item_id)
    if row is None:
        raise NotFound(f"There is no content item {item_id}.", hint="content.list shows the ids.")
    return _decoded(row)


def _decoded(row: Any) -> ContentItem:
    item: ContentItem = row | {
        "media_paths": [str(path) for path in json.loads(row["media_paths"])]
    }
    return item
