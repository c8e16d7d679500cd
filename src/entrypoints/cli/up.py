"""`up`: the whole system on this machine."""

import signal
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NoReturn

import click

lazy from entrypoints.cli.delivery import deliver
lazy from entrypoints.container.samples import write_samples
lazy from entrypoints.local.system import LocalSystem

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@click.command()
@click.option("--demo", is_flag=True, help="Send a sample workbook of each tipo.")
@click.option(
    "--data",
    metavar="DIR",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    default=".bi-comercial",
    show_default=True,
    help="Where the data, the logs and the variables are kept.",
)
@click.option("--services-only", is_flag=True, help="Start PostgreSQL, Redis and Garage, without the API or a worker.")
def up(demo: bool, data: Path, services_only: bool) -> None:
    """Run the whole system on this machine, until Ctrl-C.

    It installs PostgreSQL, Redis and Garage the first time, and needs no Docker.
    """
    if demo and services_only:
        raise click.UsageError("--demo precisa da API, que --services-only não inicia.")
    for number in STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # Honours `nohup`.
            signal.signal(number, _stop)
    with suppress(KeyboardInterrupt), ExitStack() as held:
        try:
            system = LocalSystem(data, held)
        except OSError as error:
            raise click.ClickException(f"Não foi possível preparar {data}: {error}") from None
        if system.overridden:
            click.echo(f"Atenção: vale o que já estava no ambiente para {', '.join(system.overridden)}.", err=True)
        if not services_only:
            system.serve()
            if demo:
                _send_samples(system)
            click.echo(f"Endereço: {system.url}\nToken: {system.token}\nEntrar: {system.sign_in_link()}")
        click.echo(f"Variáveis: {system.folder / 'env'}\nLogs: {system.folder / '*.log'}\nPronto. Ctrl-C para parar.")
        for name in system.supervise():
            click.echo(f"{name} parou, e foi reiniciado.", err=True)


def _stop(*_: object) -> NoReturn:
    for number in STOP_SIGNALS:  # A launcher may pass on the signal that the terminal has already sent.
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _send_samples(system: LocalSystem) -> None:
    samples = write_samples(system.folder / "amostras", after=system.settings.data_minima)
    deliver(list(samples.values()), system.url, system.token, direct=True)
