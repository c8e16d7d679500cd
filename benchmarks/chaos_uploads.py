"""Seeded uploads whose scopes overlap, so that a load that is lost, repeated or out of turn changes the tables."""

import datetime as dt
import random

from tests.support.planilhas import workbook

FIRST_DAY = dt.date(2025, 9, 1)
LINE = ["Filial", "Data", "Nota", "Cód. Produto", "Quantidade", "Valor Total"]


def upload(seed, number):
    """`{name: bytes}`: mostly one workbook, sometimes two. Each name has the upload's number."""
    chance = random.Random(f"{seed} {number}")
    kinds = chance.choices(
        [[sales], [margin], [purchases], [goals], [quotas], [sales, margin], [purchases, goals], [spoiled]],
        weights=[6, 3, 3, 2, 2, 2, 1, 1],
    )[0]
    return {f"{name} {number}.xlsx": workbook(rows, title) for name, title, rows in (kind(chance) for kind in kinds)}


def sales(chance):
    header = [*LINE, "CNPJ/CPF", "Cliente", "Cód. Vendedor", "Vendedor"]
    seller = f"Vendedor {chance.randrange(1000)}"
    rows = [[*line, "11222333000181", "Posto Exemplo", 1, seller] for line in _lines(chance)]
    return "Relatório 18", "Vendas", [header, *rows]


def margin(chance):
    rows = [[*line, line[-1] - 7, 7] for line in _lines(chance)]
    return chance.choice(["Margem -", "Margem consolidada"]), "Margem", [[*LINE, "Custo Total", "Margem"], *rows]


def purchases(chance):
    rows = [[*line, "11222333000181", "Refinaria Exemplo"] for line in _lines(chance)]
    return "Compras", "Compras", [[*LINE, "CNPJ Fornecedor", "Fornecedor"], *rows]


def goals(chance):
    month = f"{chance.randint(9, 12)}/2025"
    rows = [[month, f"Vendedor {seller}", chance.randrange(10**6)] for seller in chance.sample(range(20), 19)]
    return "Metas", "Metas", [["Período", "Vendedor", "Meta"], *rows]


def quotas(chance):
    month = f"{chance.randint(9, 12)}/2025"
    rows = [[month, "Polo", f"Produto {product}", chance.randrange(10**6)] for product in chance.sample(range(9), 8)]
    return "Cotas", "Cotas", [["Período", "Polo", "Produto", "Cota"], *rows]


def spoiled(chance):
    name, title, rows = sales(chance)
    rows[-1][LINE.index("Quantidade")] = "muitos"
    return name, title, rows


def _lines(chance):
    """A few days of one branch. A few invoices are missing, but too few for the removal guard."""
    branch, start = chance.randint(1, 3), chance.randrange(10)
    return [
        [branch, f"{FIRST_DAY + dt.timedelta(day):%d/%m/%Y}", invoice, 1, 1000, chance.choice([5000, 5100, 5200])]
        for day in range(start, start + chance.randint(1, 6))
        for invoice in sorted(chance.sample(range(1, 61), 58))
    ]
