"""What `send` prints. Names and cells come from other people's files, so they are only ever shown as text."""

import datetime as dt
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import click
import msgspec
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from domain.processamento import Status

type Json = dict[str, Any]

SHOWN = 20
"""Problems listed for each workbook."""

COLOURS = {Status.SUCESSO: "green", Status.ERRO: "bold red", "AVISO": "yellow"}

# What a terminal would obey instead of showing: controls, and overrides of the text's direction.
_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_BRAZILIAN = str.maketrans(",.", ".,")


def as_json(document: Json) -> None:
    text = msgspec.json.Encoder(decimal_format="number").encode(document).decode()
    click.echo(_inert(text).encode())


def refusal(problem: Json) -> None:
    console = _console(stderr=True)
    console.print(_text(f"Erro: {problem['detail']}", "bold red"), soft_wrap=True)
    for fault in problem.get("arquivos") or ():
        console.print(_text(f"  {fault['nomeArquivo']}: {fault['motivo']}"), soft_wrap=True)


def result(lote: Json) -> None:
    console = _console()
    counts = (Column(header, justify="right", no_wrap=True) for header in ("Lidas", "Gravadas", "Removidas"))
    columns = Column("Arquivo", overflow="fold"), Column("Status", no_wrap=True), *counts
    console.print(_table(columns, map(_summary, lote["itens"])))
    for item in lote["itens"]:
        if lines := list(_remarks(item)):
            console.print(_text(item["nomeArquivo"], "bold"), *lines, "", sep="\n", soft_wrap=True)
    for aside in lote["descartados"]:
        console.print(_text(f"Descartado: {aside['nomeArquivo']} ({aside['motivo']})", "dim"), soft_wrap=True)
    console.print(_text(f"Lote {lote['lote']}" if "lote" in lote else "Conferência: nada foi gravado."))


def _summary(item: Json) -> list[Text]:
    days = dict.fromkeys(day for day in (item["periodoInicial"], item["periodoFinal"]) if day)
    period = " a ".join(f"{dt.date.fromisoformat(day):%d/%m/%Y}" for day in days)
    name = Text("\n").join([_text(item["nomeArquivo"]), _text(f"{item['tipoArquivo']} {period}", "dim")])
    if item["duplicado"]:
        return [name, Text("\n").join([_status(item["status"]), _text("duplicado", "dim")])]
    counts = (item[key] for key in ("registrosProcessados", "linhasEfetivas", "linhasRemovidas"))
    return [name, _status(item["status"]), *(_text(_number(count)) for count in counts)]


def _remarks(item: Json) -> Iterable[Text]:
    if item["erroMensagem"]:
        yield _text(f"  {item['erroMensagem']}")
    if newer := item.get("substituidoPor"):
        yield _text(f"  Já tinha sido enviado, e o processamento {newer} o substituiu, no todo ou em parte.")
    for column, total in item.get("totais", {}).items():
        yield _text(f"  Total de {column}: {_number(Decimal(total).normalize())}")
    for problem in item["problemas"][:SHOWN]:
        cell = problem["celula"] or (problem["linha"] and f"linha {problem['linha']}")
        place = ", ".join(part for part in (problem["aba"], cell, problem["coluna"]) if part)
        value = f" [{problem['valor']}]" if problem["valor"] else ""
        yield Text.assemble("  ", _status(problem["gravidade"]), _text(f" {place}: {problem['mensagem']}{value}"))
    if (more := item["totalProblemas"] - SHOWN) > 0:
        yield _text(f"  … e mais {_number(more)}. Use --json para ver os 1.000 primeiros.", "dim")


def _console(*, stderr: bool = False) -> Console:
    console = Console(stderr=stderr)
    if not console.is_terminal:
        console.width = 400  # So that a name can be searched for in a log.
    return console


def _table(columns: Sequence[Column], rows: Iterable[Sequence[Text]]) -> Table:
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    return table


def _status(word: str) -> Text:
    return _text(word, COLOURS.get(word, ""))


def _number(value: int | Decimal) -> str:
    return f"{Decimal(value):,f}".translate(_BRAZILIAN)


def _text(text: str, style: str = "") -> Text:
    return Text(_inert(text), style)


def _inert(text: str) -> str:
    return _ACTIVE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
