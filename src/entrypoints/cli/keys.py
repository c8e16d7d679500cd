"""`bi-comercial keys`. It works straight on the database, which is how the first administrator gets a key."""

import datetime as dt
from collections.abc import Iterator
from contextlib import contextmanager

import click
lazy from dishka import Container

from application.keys import KeyRing
from application.queries.administration import Administration
from domain.access import COMMAND_LINE, Escopo, Reason
from domain.errors import Refusal, Unavailable
lazy from entrypoints.container import build
lazy from entrypoints.container.startup import migrate_schema
lazy from entrypoints.settings import Settings

reason_option = click.option("--reason", default="Pela linha de comando.", help="Why, for the audit trail.")


@contextmanager
def _wired() -> Iterator[Container]:
    settings = Settings.from_env()
    container = build(settings)
    try:
        migrate_schema(settings)
        yield container
    except Refusal as refusal:
        raise click.ClickException(refusal.detail) from None
    except Unavailable as service:
        raise click.ClickException(f"{service} cannot be reached") from None
    finally:
        container.close()


@click.group()
def keys() -> None:
    """Creates, lists and revokes API keys."""


@keys.command()
@click.option("--name", required=True, help="How the audit trail will name its holder.")
@click.option("--scope", required=True, multiple=True, type=click.Choice(Escopo, case_sensitive=False))
@click.argument("more", nargs=-1, type=click.Choice(Escopo, case_sensitive=False), metavar="[SCOPE]...")
@reason_option
def create(name: str, scope: tuple[Escopo, ...], more: tuple[Escopo, ...], reason: str) -> None:
    """Prints a new key, alone on standard output. It cannot be shown again."""
    with _wired() as container:
        issued = container.get(KeyRing).create(name, scope + more, Reason(COMMAND_LINE, reason))
    click.echo(f"Created key {issued.id}, {issued.nome}. Store it now: it cannot be shown again.", err=True)
    click.echo(issued.chave)


@keys.command("list")
def list_() -> None:
    """Lists the keys, without their secrets."""
    with _wired() as container:
        found = container.get(Administration).keys()
    rows = [("ID", "NAME", "SCOPES", "CREATED", "LAST USED", "REVOKED")] + [
        (str(key.id), key.nome, ",".join(key.escopos), *map(_when, (key.criada_em, key.usada_em, key.revogada_em)))
        for key in found
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths, strict=True)).rstrip())


def _when(moment: dt.datetime | None) -> str:
    return moment.isoformat(timespec="minutes") if moment else "-"


@keys.command()
@click.argument("key", metavar="ID_OR_NAME")
@reason_option
def revoke(key: str, reason: str) -> None:
    """Revokes a key at once, with the sessions that it opened."""
    with _wired() as container:
        found = container.get(Administration).keys()
        ids = [each.id for each in found if not each.revogada_em and key in (str(each.id), each.nome)]
        if not ids:
            raise click.ClickException(f"no key in force has the id or name {key}: see `keys list`")
        if len(ids) > 1:
            raise click.ClickException(f"{key} names several keys: give one of the ids {', '.join(map(str, ids))}")
        container.get(KeyRing).revoke(ids[0], Reason(COMMAND_LINE, reason))
    click.echo(f"Revoked key {ids[0]}.", err=True)
