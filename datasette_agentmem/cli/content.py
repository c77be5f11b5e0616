"""Everyday commands for the content pipeline."""

from typing import Any

import click

from . import cli
from .output import fields, say, table
from .session import Reply, Session, as_agent, with_options

_channel = click.option("--channel")
_limit = click.option("-n", "--limit", type=int)
_status = click.option("--status", help="planned, scripted, rendered or uploaded.")
_details = with_options(
    _channel,
    click.option("--topic"),
    _status,
    click.option("--at", "occurred_at", help="When it reached that status. Default: now."),
    click.option("--external-id", help="Its id where it is published."),
    click.option("--script", "script_path", metavar="PATH"),
    click.option("--media", "media_paths", metavar="PATH", multiple=True),
    click.option("--notes"),
)


def _saved(reply: Reply) -> None:
    say(f"Item {reply['id']} is {reply['status']}.")


@cli.group()
def content() -> None:
    """Track videos and posts from planned to uploaded."""


@content.command()
@click.argument("title")
@_details
@as_agent
def add(session: Session, **args: Any) -> None:
    """Add an item."""
    session.run("content.add", _saved, **args)


@content.command()
@click.argument("id", type=int)
@click.option("--title")
@_details
@as_agent
def update(session: Session, **args: Any) -> None:
    """Move an item on, or change it."""
    session.run("content.update", _saved, **args)


@content.command()
@click.argument("id", type=int)
@as_agent
def show(session: Session, **args: Any) -> None:
    """Show one item."""
    session.run("content.get", fields, **args)


@content.command()
@click.argument("id", type=int)
@click.option("--reason", help="For the owner to read.")
@as_agent
def delete(session: Session, **args: Any) -> None:
    """Remove an item for good. Its files are left alone."""
    session.run("content.delete", lambda reply: say(f"Item {reply['id']} deleted."), **args)


@content.command("list")
@with_options(_channel, _status, _limit)
@as_agent
def list_(session: Session, **args: Any) -> None:
    """List items, newest first."""
    columns = ["id", "channel", "status", "title", "topic", "external_id"]
    session.run("content.list", lambda reply: table(reply, columns, empty="No such items."), **args)


@content.command()
@click.argument("month", required=False)
@as_agent
def published(session: Session, **args: Any) -> None:
    """Count what went out per channel, this month or in one written as 2026-03."""
    columns = ["month", "channel", "uploaded", "in_progress"]
    session.run("content.published", lambda r: table(r, columns, empty="No items yet."), **args)


@content.command()
@click.option("--days", type=int, help="Default: 7.")
@with_options(_channel, _limit)
@as_agent
def stuck(session: Session, **args: Any) -> None:
    """List items that have not moved for some days."""
    columns = ["id", "channel", "status", "days", "title"]
    session.run("content.stuck", lambda r: table(r, columns, empty="Nothing is stuck."), **args)


@content.command()
@click.argument("topics", nargs=-1, required=True)
@_channel
@as_agent
def topics(session: Session, **args: Any) -> None:
    """Note TOPICS that should be covered."""
    session.run("content.add_topics", lambda reply: say(f"{reply['topics']} added."), **args)


@content.command()
@click.argument("topics", nargs=-1)
@with_options(_channel, _limit)
@as_agent
def uncovered(session: Session, **args: Any) -> None:
    """List the noted topics, or those of TOPICS, on which nothing has gone out."""
    columns, empty = ["topic", "channel", "progress"], "No topic is left to cover."
    session.run("content.uncovered", lambda reply: table(reply, columns, empty=empty), **args)
