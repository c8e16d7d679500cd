"""What people call the tipos, tables and columns. The layouts name them, so a new one needs nothing here."""

import datetime as dt
import re
from collections.abc import Callable
from decimal import Decimal

from domain.layouts import DATA_TABLES, LAYOUTS, PROFILES
from domain.layouts.model import SEQUENCE, Field, Kind
from domain.mapping import mappable
from domain.tipo import TipoArquivo
from entrypoints.web.screens import formats

_TABLES = {layout.table.name: layout.title for layout in LAYOUTS.values()} | {
    "bi_movimento": "Vendas e margens",
    "bi_meta": "Metas",
    "bi_cliente": "Clientes",
    "bi_vendedor": "Vendedores",
    "bi_produto": "Produtos",
    "bi_fornecedor": "Fornecedores",
}
_MONEY = re.compile(r"valor.|custo|frete|margem")
_NOT_FROM_A_SHEET = {SEQUENCE: "Item", "confirmado": "Consta nas vendas"}
_NAMES_IN_MESSAGES = {tipo.value: profile.label for tipo, profile in PROFILES.items()} | _TABLES
_NAME_IN_MESSAGE = re.compile(rf"\b(?:{'|'.join(_NAMES_IN_MESSAGES)})\b")


def _spelling(column: str) -> str:
    """The same for `valor_total` and `valorTotal`."""
    return column.replace("_", "").lower()


def _fields() -> dict[tuple[str, str], Field]:
    """By the table, or the nested column, that holds each."""
    found = {}
    for layout in reversed(LAYOUTS.values()):
        named = {field.column: field for field in layout.fields if field.headers}
        for column, field in named.items():
            holder, _, own = column.rpartition(".")
            found[holder or layout.target.name, _spelling(own)] = field
        for register in layout.registers:
            found[register.table.name, _spelling(register.table.key[0])] = named[register.by]
    return found


_FIELDS = _fields()


def tipo_label(tipo: TipoArquivo) -> str:
    return PROFILES[tipo].label


def table_label(table: str) -> str:
    return _TABLES.get(table) or DATA_TABLES[table].name.removeprefix("bi_").capitalize()


def field_label(column: str, tipo: TipoArquivo) -> str:
    """Of a column of a layout. An old mapping may name one that is gone."""
    field = mappable(PROFILES[tipo]).get(column)
    return field.headers[0] if field else column


def column_label(column: str, table: str) -> str:
    """Of a column of a stored row."""
    field = _FIELDS.get((table, _spelling(column)))
    return field.headers[0] if field else _NOT_FROM_A_SHEET.get(column, column.capitalize())


def amount(value: int | Decimal, column: str) -> str:
    return formats.exact(value, cents=bool(_MONEY.match(column)))


def cell(value: object, column: str, table: str) -> str:
    """A stored value, as the sheet would show it."""
    field = _FIELDS.get((table, _spelling(column)))
    kind = field and field.kind
    match value:
        case None:
            return formats.NOTHING
        case bool():
            return "Sim" if value else "Não"
        case int() | Decimal():
            return amount(value, column)
        case dt.date():
            return f"{value:%m/%Y}" if kind is Kind.MONTH else formats.day(value)
        case list():
            return "; ".join(cell(member, column, table) for member in value)
        case dict():
            return ", ".join(f"{column_label(key, column)}: {cell(each, key, column)}" for key, each in value.items())
    return formats.document(str(value)) if kind in (Kind.DOCUMENT, Kind.CNPJ) else str(value)


def plain(message: str) -> str:
    """One of the service's own messages, with labels where it tells a program a tipo's or a table's name."""
    return _NAME_IN_MESSAGE.sub(lambda found: _NAMES_IN_MESSAGES[found[0]], message)


FILTERS: list[Callable[..., str]] = [tipo_label, table_label, field_label, column_label, amount, cell, plain]
