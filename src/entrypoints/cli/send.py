"""`send`: workbooks from this machine to a running service."""

import os
from pathlib import Path

import click

from entrypoints.local import presence
lazy from entrypoints.cli.delivery import deliver

TOKEN = "BI_COMERCIAL_XLS_API_TOKEN"


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--url", help="The service's address.  [default: a running `up`]")
@click.option("--token", help=f"A key with the scope `envio`.  [default: that `up`'s, or ${TOKEN}]")
@click.option("--dry-run", is_flag=True, help="Show what would change, and store nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def send(paths: tuple[Path, ...], url: str | None, token: str | None, dry_run: bool, as_json: bool) -> None:
    """Send workbooks, folders or zips as one lote, and wait for the result.

    Exits 1 if the lote is refused or any workbook ends in ERRO.
    """
    local = _local(url.rstrip("/") if url else None)
    token = token or (local.token if local else os.environ.get(TOKEN))
    if not token:
        raise click.UsageError(f"Falta a chave: use --token ou defina {TOKEN}.")
    address = local.url if local else url or ""
    if not deliver(paths, address, token, direct=local is not None, dry_run=dry_run, as_json=as_json):
        raise SystemExit(1)


def _local(url: str | None) -> presence.Instance | None:
    """The running `up` that is meant. It never picks one of several: the data would land in the wrong place."""
    running = list(presence.instances())
    if url:
        return next((instance for instance in running if instance.url == url), None)
    if not running:
        raise click.UsageError("Nenhum `bi-comercial up` em execução. Inicie um, ou use --url e --token.")
    meant = [instance for instance in running if instance.token == os.environ.get(TOKEN)] or running
    if len(meant) > 1:
        choices = "".join(f"\n  --url {instance.url}  ({instance.folder})" for instance in meant)
        raise click.UsageError(f"Há mais de um `bi-comercial up` em execução. Escolha um:{choices}")
    return meant[0]
