"""The `agentmem` command, also mounted as `datasette agentmem`."""

from importlib import import_module

import click

from .groups import Group
from .session import shared_options

#: The top-level commands that each module adds to `cli` when it is imported.
MODULES = {
    "accounts": ["accounts", "sync"],
    "approvals": ["approvals", "findings"],
    "backup": ["backup", "restore", "export", "litestream"],
    "call": ["call", "operations"],
    "content": ["content"],
    "costs": ["costs"],
    "crm": ["contacts"],
    "heartbeat": ["heartbeat", "agenda", "digest", "health", "journal"],
    "hosts": ["connect", "disconnect", "hook"],
    "importing": ["import", "imports"],
    "mcp": ["mcp", "tools"],
    "memory": ["add", "search", "recent", "delete", "stats", "brief", "memory"],
    "owner": ["agents", "policy", "audit", "shares"],
    "reflection": ["reflect", "reflections"],
    "scratch": ["scratch"],
    "server": ["serve", "demo", "login", "logout", "service"],
    "tasks": ["tasks"],
    "upkeep": ["tick", "doctor", "notify", "embed"],
}
#: The headings of `agentmem --help`, and the modules whose commands are listed under each.
SECTIONS = {
    "Memory": ["memory", "reflection"],
    "Contacts, tasks and other records": [
        "crm",
        "tasks",
        "heartbeat",
        "content",
        "costs",
        "scratch",
    ],
    "Running the server and connecting agents": ["server", "hosts", "mcp", "call"],
    "Approvals and access": ["approvals", "owner"],
    "Imports, backups and upkeep": ["importing", "accounts", "backup", "upkeep"],
}


class LazyGroup(Group):
    """Imports only the module of the command that is run, to keep start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(name for names in MODULES.values() for name in names)

    def sections(self, ctx: click.Context) -> dict[str, list[str]]:
        return {
            heading: [name for module in modules for name in MODULES[module]]
            for heading, modules in SECTIONS.items()
        }

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For an unknown name, load every module so that click can suggest a similar command.
        for module in [m for m, names in MODULES.items() if cmd_name in names] or MODULES:
            import_module(f".{module}", __name__)
        return super().get_command(ctx, cmd_name)


@click.group(
    cls=LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="datasette-agentmem")
@shared_options(agent=True)
def cli() -> None:
    """Memory, contacts, tasks and costs for AI agents, in private SQLite files.

    \b
    Get started:
      agentmem demo                  Explore a server full of sample data
      agentmem add "Sam likes tea"   Store a memory
      agentmem search tea            Find it again
      agentmem connect HOST          Connect an agent such as Claude Code

    Your data lives in one folder, called the home. Commands that accept --agent run as an agent,
    `main` by default, so their writes may need approval. The other commands are for you, the owner,
    and refuse to run if $AGENTMEM_AGENT or $AGENTMEM_TOKEN is set.

    Exit codes: 0 success, 1 failure, 2 usage error, 3 waiting for the owner's approval.
    """
