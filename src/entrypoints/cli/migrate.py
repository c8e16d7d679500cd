"""`bi-comercial migrate`."""

import click

lazy from domain.errors import Unavailable
lazy from entrypoints.container.startup import migrate_schema
lazy from entrypoints.settings import Settings


@click.command()
def migrate() -> None:
    """Bring the database's schema up to date."""
    try:
        applied = migrate_schema(Settings.from_env())
    except Unavailable:
        raise click.ClickException("PostgreSQL cannot be reached at DATASOURCES_DEFAULT_URL") from None
    click.echo("\n".join(f"Applied {name}" for name in applied) or "The schema is up to date.")
