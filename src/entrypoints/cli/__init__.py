"""The `bi-comercial` command. `cli/X.py` holds the command `X`, and is imported only when it is needed."""

from importlib import import_module

import click

COMMANDS = ("up", "send", "samples", "serve", "worker", "migrate", "keys", "nuke")


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="bi-comercial-xls")
def main() -> None:
    """Loads a fuel distributor's spreadsheets into PostgreSQL."""
