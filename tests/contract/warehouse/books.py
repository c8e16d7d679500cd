"""Small workbooks in memory, and ways to look at what they left."""

import datetime as dt

from domain.layouts import TABLES
from tests.fakes.workbooks import FakeSheet

LINE = ["Filial", "Data", "Nota", "Cód. Produto", "Quantidade", "Valor Total"]
SALES = [*LINE, "CNPJ/CPF", "Cliente", "Cód. Vendedor"]
MARGIN = [*LINE, "Custo Total", "Margem"]
NAME_REGISTERS = {"bi_cliente", "bi_vendedor", "bi_produto", "bi_fornecedor"}


def day(number, month=9):
    return dt.date(2025, month, number)


def book(header, rows, **options):
    return [FakeSheet([header, *map(list, rows)], **options)]


def sales(*rows, extra=(), **options):
    """Rows of filial, date, invoice, product, quantity and value, then the `extra` columns."""
    return book([*SALES, *extra], [[*row[:6], "", "", "", *row[6:]] for row in rows], **options)


def margin(*rows, extra=(), **options):
    """Rows of filial, date, invoice, product, quantity, value, cost and margin."""
    return book([*MARGIN, *extra], rows, **options)


def invoices(filial, date, numbers, value=100):
    return [(filial, date, number, 1, 10, value) for number in numbers]


def snapshot(loader, *, skip=()):
    """Every row of every table that a load writes, ids included."""
    return {table: loader.sql(f"SELECT * FROM {table} ORDER BY id") for table in TABLES if table not in skip}


def counts(outcome, table):
    found = outcome.tabelas[table]
    return found.inseridas, found.atualizadas, found.removidas
