"""Commands for the content pipeline."""

from typing import Any

from . import cli
from .output import as_table, fields, table
from .passthrough import passthrough
from .session import Reply

_FLAGS: dict[str, Any] = {"script_path": "--script PATH", "media_paths": "--media PATH"}


@cli.group()
def content() -> None:
    """Track videos and posts from planned to uploaded."""


def _show_list(reply: Reply) -> None:
    columns = ["id", "channel", "status", "title", "topic", "external_id"]
    table(reply, columns, empty="No such items.")


passthrough(content, "add TITLE", "content.add", "Item {id} is {status}.", **_FLAGS)
passthrough(content, "update ID", "content.update", "Item {id} is {status}.", **_FLAGS)
passthrough(content, "show ID", "content.get", fields)
passthrough(content, "delete ID", "content.delete", "Item {id} deleted.")
passthrough(content, "list", "content.list", _show_list)
passthrough(
    content,
    "published [MONTH]",
    "content.published",
    as_table(["month", "channel", "uploaded", "in_progress"], empty="No items yet."),
    help="Count the items uploaded to each channel in a month.",
)
passthrough(
    content,
    "stuck",
    "content.stuck",
    as_table(["id", "channel", "status", "days", "title"], empty="Nothing is stuck."),
)
passthrough(content, "topics TOPICS...", "content.add_topics", "{topics} added.")
passthrough(
    content,
    "uncovered [TOPICS]...",
    "content.uncovered",
    as_table(["topic", "channel", "progress"], empty="No topic is left to cover."),
    help="List the topics that no uploaded item covers.\n\n"
    "Without TOPICS, check the topics added with `agentmem content topics`.",
)
