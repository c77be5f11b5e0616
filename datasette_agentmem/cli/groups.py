"""A click group whose help lists each command's whole summary."""

from collections.abc import Mapping, Sequence

import click


class Group(click.Group):
    """Wraps long summaries onto a second line, where click would cut them off."""

    def sections(self, ctx: click.Context) -> Mapping[str, Sequence[str]]:
        """Return the names of the commands to list under each heading."""
        return {"Commands": self.list_commands(ctx)}

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in self.sections(ctx).items():
            commands = {name: self.get_command(ctx, name) for name in names}
            rows = [(name, one.get_short_help_str(200)) for name, one in commands.items() if one]
            with formatter.section(heading):
                formatter.write_dl(rows)


# So that `@group.group()` makes one of these too, at any depth.
Group.group_class = Group
