"""What every command shares: the common options, the client they select, and exit codes."""

import functools
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

import click

from ..client import AgentMem
from ..core.errors import AgentMemError
from ..transports import agent_variable, refuse_agents
from .output import printable, say

if TYPE_CHECKING:
    from ..core.gate.gate import Gate

EXIT_FAILED, EXIT_WAITING = 1, 3

Reply = dict[str, Any]
Command = Callable[..., Any]


class Session:
    """The state of one command: its shared options, its client, and how it prints replies."""

    def __init__(self, context: click.Context, *, owner: bool) -> None:
        options = context.meta.get("agentmem", {})
        self.home: str | None = options.get("home")
        self.json: bool = options.get("as_json", False)
        self.agent: str | None = options.get("agent")
        self.url: str | None = options.get("url")
        self.owner = owner
        self._context = context

    def become_owner(self) -> None:
        refuse_agents()
        if self.agent or self.url:
            raise click.UsageError("This is for the owner, so it takes no --agent or --url.")
        self.owner = True

    @functools.cached_property
    def client(self) -> AgentMem:
        url = self.url or (None if self.home else os.environ.get("AGENTMEM_URL"))
        if self.owner:
            client = AgentMem(self.home, owner=True)
        elif url:
            client = AgentMem(url=url)
        elif os.environ.get("AGENTMEM_TOKEN") and not (self.agent or os.getenv("AGENTMEM_AGENT")):
            # Falling back to the local files would put the write in another store, as `main`.
            raise click.UsageError(
                "$AGENTMEM_TOKEN is set but no server is. Give --url or set $AGENTMEM_URL; "
                "or, to use the local files, name an agent with --agent."
            )
        else:
            client = AgentMem(self.home, self.agent)
        self.url = None if self.owner else url
        return self._context.with_resource(client)

    @contextmanager
    def open_gate(self) -> Iterator["Gate"]:
        """Open the local store directly, for an owner's command that is not one operation."""
        from ..app import open_gate

        gate = open_gate(self.home)
        with closing(gate.store):
            yield gate

    @property
    def at_terminal(self) -> bool:
        """Whether the owner is at a terminal, and so can be prompted."""
        return sys.stdin.isatty() and sys.stdout.isatty() and not (self.json or agent_variable())

    def run(self, operation: str, show: Callable[[Reply], None], /, **args: Any) -> None:
        """Call an operation with the arguments that were given, and print its reply."""
        given = {name: value for name, value in args.items() if value not in (None, ())}
        self.finish(self.client.call(operation, **given), show)

    def finish(self, reply: Reply, show: Callable[[Reply], None]) -> None:
        """Print a reply. If it is pending, prompt the owner, or else exit with `EXIT_WAITING`."""
        if reply.get("pending") is not True:
            self.show(reply, show)
        elif self.at_terminal and not self.url:
            from .approvals import review

            with AgentMem(self.home, owner=True) as owner:
                self.exit_for([review(owner, reply["proposal_id"])])
        else:
            self.show(reply, _show_pending)
            raise click.exceptions.Exit(EXIT_WAITING)

    def show(self, reply: Reply, show: Callable[[Reply], None]) -> None:
        """Print a reply as JSON if --json was given, and otherwise with `show`."""
        if self.json:
            print_json(reply)
            return
        show(reply)
        times = reply.get("times")
        # Say how each time was interpreted. Use stderr, as a script may be reading stdout.
        for name, at in times.items() if isinstance(times, dict) else ():
            click.echo(printable(f"Read {name} as {at}."), err=True)

    def show_partial(
        self, reply: Reply, show: Callable[[Reply], None], error: AgentMemError | None
    ) -> None:
        """Print what was done, then fail if there is an `error`. JSON has both in one object."""
        if error is None:
            self.show({"ok": True, **reply}, show)
        elif self.json:
            print_json(error.body() | reply)
            raise click.exceptions.Exit(EXIT_FAILED)
        else:
            show(reply)
            raise error

    def exit_for(self, states: list[str]) -> None:
        """Exit with the code for these proposal states, unless they are all `applied`."""
        if any(state not in ("applied", "pending") for state in states):
            raise click.exceptions.Exit(EXIT_FAILED)
        if "pending" in states:
            raise click.exceptions.Exit(EXIT_WAITING)


def print_json(reply: Reply) -> None:
    # ASCII only, so that it survives any terminal encoding and carries no control characters.
    click.echo(json.dumps(reply, indent=2))


def shared_options(*, agent: bool) -> Callable[[Command], Command]:
    """Return a decorator for the options that can go before or after the command's name."""

    def keep(context: click.Context, option: click.Parameter, value: Any) -> None:
        if value:
            context.meta.setdefault("agentmem", {})[option.name] = value

    option = functools.partial(click.option, expose_value=False, callback=keep)
    options = [
        option(
            "--home",
            metavar="PATH",
            help="The folder that holds the data. Default: $AGENTMEM_HOME or ~/.agentmem.",
        ),
        option(
            "--json",
            "as_json",
            is_flag=True,
            help="Print the reply as JSON, as the HTTP API returns it.",
        ),
    ]
    if agent:
        options += [
            option(
                "--agent",
                metavar="NAME",
                help="Run as this agent. Default: $AGENTMEM_AGENT or main.",
            ),
            option(
                "--url",
                metavar="URL",
                help="Use this server instead of local files, with the token in $AGENTMEM_TOKEN. "
                "Default: $AGENTMEM_URL.",
            ),
        ]
    return with_options(*options)


def with_options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Combine several click options into one decorator."""
    return lambda command: functools.reduce(lambda done, add: add(done), options[::-1], command)


def _with_session(function: Command, *, owner: bool) -> Command:
    @functools.wraps(function)
    def command(**params: Any) -> None:
        session = Session(click.get_current_context(), owner=owner)
        try:
            if owner:
                session.become_owner()
            function(session, **params)
        except AgentMemError as error:
            if session.json:
                print_json(error.body())
            else:
                click.echo(printable(f"Error: {error.message}\n{error.hint}".strip()), err=True)
            raise click.exceptions.Exit(EXIT_FAILED) from error

    return shared_options(agent=not owner)(command)


def as_agent(function: Command) -> Command:
    """Decorate a command that runs as an agent. Its first argument is a `Session`."""
    return _with_session(function, owner=False)


def as_owner(function: Command) -> Command:
    """Decorate a command that only the owner can run. Its first argument is a `Session`."""
    return _with_session(function, owner=True)


def _show_pending(reply: Reply) -> None:
    say(f"Waiting for approval: {reply['summary']}.")
    for warning in reply["warnings"]:
        say(f"  ! {warning}")
    say(f"Nothing has changed yet. The owner decides at {reply['url']}")
    revision = f" --revision {reply['revision']}" if "revision" in reply else ""
    say(f"or with `agentmem approvals approve {reply['proposal_id']}{revision}`.")
