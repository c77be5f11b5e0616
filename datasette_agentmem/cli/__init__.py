"""The `agentmem` command, also mounted as `datasette agentmem`."""

import click

from . import (
    approvals,
    backup,
    call,
    content,
    costs,
    crm,
    heartbeat,
    hosts,
    importing,
    memory,
    owner,
    reflection,
    scratch,
    server,
    tasks,
    upkeep,
)
from .session import shared_options


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="datasette-agentmem")
@shared_options(agent=True)
def cli() -> None:
    """Memory, contacts, tasks and costs for AI agents, in private SQLite files.

    Exit codes: 0 done, 1 failed, 2 wrong usage, 3 waiting for the owner's approval.
    """


for _module in (
    memory,
    crm,
    tasks,
    heartbeat,
    content,
    costs,
    scratch,
    call,
    hosts,
    server,
    importing,
    owner,
    approvals,
    upkeep,
    reflection,
    backup,
):
    for _command in _module.COMMANDS:
        cli.add_command(_command)
