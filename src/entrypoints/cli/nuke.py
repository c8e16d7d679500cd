"""`bi-comercial nuke`."""

from contextlib import closing

import click

lazy from application.nuke import Nuke
lazy from domain.errors import Unavailable
lazy from entrypoints.container import build
lazy from entrypoints.settings import Settings


@click.command()
def nuke() -> None:
    """Erase all data. Only with APP_ENV=dev, and after the database's name is typed."""
    settings = Settings.from_env()
    if not settings.dev:
        raise click.ClickException("nuke runs only with APP_ENV=dev")
    with closing(build(settings)) as container:
        erase = container.get(Nuke)
        try:
            name = erase.database_name()
            click.echo(f'This erases every upload, table row, key and mapping in the database "{name}".')
            if click.prompt("Type its name to go on") != name:
                raise click.ClickException("That is not its name. Nothing was erased.")
            erase()
        except Unavailable as error:
            raise click.ClickException(f"{error} cannot be reached") from None
    click.echo("Erased.")
