"""Packs the files, folders and zips that `send` was given into the one file that an upload is."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZipFile, ZipInfo

import click

from domain.errors import Refusal
from domain.lote import claims_to_be_a_spreadsheet
lazy from adapters.workbooks import CalamineWorkbooks  # Most runs need not wait for it.


@contextmanager
def packed(paths: Sequence[Path]) -> Iterator[tuple[str, IO[bytes]]]:
    """A name and a content. One file goes as it is."""
    files = list({file.absolute(): file for path in paths for file in _files(path)}.values())
    if not files:
        raise click.ClickException("Nenhuma planilha encontrada nessas pastas.")
    if len(files) == 1:
        with files[0].open("rb") as content:
            yield _name(files[0]), content
        return
    with TemporaryFile() as content:
        with ZipFile(content, "w", strict_timestamps=False) as parcel:
            # A folder each, as two may have the same name. Their times go along: they decide the order.
            for file in files:
                if file.suffix.lower() == ".zip":
                    _merge(file, parcel)
                else:
                    parcel.write(file, _place(parcel, _name(file)))
        content.seek(0)
        yield "lote.zip", content


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    visible = (entry for entry in sorted(path.iterdir()) if not entry.name.startswith("."))
    return [file for entry in visible if entry.is_dir() or _wanted(entry) for file in _files(entry)]


def _wanted(file: Path) -> bool:
    """The old formats go too, so that the service says how to save them, and none is left behind unnoticed."""
    return claims_to_be_a_spreadsheet(file.name) or file.suffix.lower() == ".zip"


def _name(file: Path) -> str:
    return click.format_filename(file.name)


def _place(parcel: ZipFile, name: str) -> str:
    return f"{len(parcel.filelist):04}/{name}"


def _merge(file: Path, parcel: ZipFile) -> None:
    """A zip inside a zip is refused, so its entries go in its place, read as the service would read them."""
    try:
        with file.open("rb") as upload, CalamineWorkbooks().unpack(_name(file), upload) as entries:
            for entry in entries:
                info = ZipInfo(_place(parcel, entry.path), entry.modified.timetuple()[:6])
                with entry.content() as source, parcel.open(info, "w") as target:
                    shutil.copyfileobj(source, target)
    except Refusal as refusal:
        raise click.ClickException(f"{_name(file)!r}: {refusal.detail}") from None
