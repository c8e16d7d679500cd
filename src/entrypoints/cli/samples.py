"""`bi-comercial samples`."""

import datetime as dt
from pathlib import Path

import click

from application.templates import file_name
from domain.errors import Refusal
from domain.layouts import PROFILES
from entrypoints.container.samples import DATA_MINIMA, write_samples


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--rows", type=click.IntRange(min=1), help="About this many rows in every workbook.")
@click.option("--seed", default=1, show_default=True, help="The same seed gives the same files on the same day.")
@click.option(
    "--after",
    envvar="DATA_MINIMA",
    show_envvar=True,
    type=click.DateTime(["%Y-%m-%d"]),
    default=str(DATA_MINIMA),
    help="Nothing is dated on or before this day.",
)
@click.option("--force", is_flag=True, help="Replace files of the same names.")
def samples(folder: Path, rows: int | None, seed: int, after: dt.datetime, force: bool) -> None:
    """Write invented workbooks of every tipo, which agree with each other."""
    # The samples have the templates' names, which real workbooks are likely to have too.
    if not force and (taken := [name for name in map(file_name, PROFILES.values()) if (folder / name).exists()]):
        raise click.ClickException(f"{folder / taken[0]} exists: choose another folder, or pass --force")
    try:
        for tipo in PROFILES:
            click.echo(write_samples(folder, rows, seed, [tipo], after.date())[tipo])
    except Refusal as refusal:
        raise click.ClickException(refusal.detail) from None
    except OSError as error:
        raise click.ClickException(str(error)) from None
