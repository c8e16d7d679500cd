"""`uv run --group bench python -m benchmarks` prints the table of docs/performance.md."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from benchmarks import history, intake, loading, read_api, screens
from benchmarks.bench import HEADER, Bench, Figure, at_most, megabytes, seconds
from entrypoints.local.services import running
from tests.support.services import SharedServices


def with_history(bench: Bench) -> Iterator[Figure]:
    """All that is measured on years of data."""
    rows, uploads = bench.size(5_000_000), bench.size(100_000)
    with bench.system() as system:
        history.fill(system.database_url, rows=rows, uploads=uploads)
        system.sql("CHECKPOINT")
        pages = read_api.paging(system.client)
        yield at_most(f"read API, {rows:,} rows: the last page, the first", pages["last_s"], pages["first_s"], 2)
        summary = read_api.summary(system.client, system.database_url)
        yield at_most("a month's summary, the same SQL in psql", summary["api_s"], summary["psql_s"], 1.5)
        export = read_api.export(system.client, system.database_url, system.api.process.pid, rows // 5)
        growth = f"memory grows by {megabytes(export['growth_mb'])}"
        yield Figure(f"CSV export of {export['rows']:,} rows", seconds(export["seconds"]), result=growth)
        for page, time in screens.pages(system).items():
            yield Figure(f"screen: {page}", seconds(time))
        yield from loading.into_full_table(bench, system, rows)


SECTIONS = {
    "headline": loading.headline,
    "sizes": loading.sizes,
    "variants": loading.variants,
    "kinds": loading.kinds,
    "interfaces": loading.interfaces,
    "intake": intake.figures,
    "history": with_history,
}


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option("--rounds", default=5, show_default=True, help="Each figure is the median of this many.")
@click.option("--scale", default=1.0, show_default=True, help="Shrinks every size, for a quick try.")
@click.option("--workbooks", type=click.Path(file_okay=False, path_type=Path), help="Keeps the generated files here.")
def main(sections: tuple[str, ...], rounds: int, scale: float, workbooks: Path | None) -> None:
    """Measures the service beside its peers, on services of its own. With no SECTIONS, all of them."""
    with tempfile.TemporaryDirectory() as scratch, running(Path(scratch, "services")) as services:
        folder = (workbooks or Path(scratch, "workbooks")).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(SharedServices(services), folder, rounds, scale)
        for name in sections or SECTIONS:
            click.echo(f"\n### {name}\n\n{HEADER}")
            for figure in SECTIONS[name](bench):
                click.echo(figure)


if __name__ == "__main__":
    main()
