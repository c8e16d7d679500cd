"""Which days of which branches the uploads have spoken for."""

import datetime as dt
from typing import Protocol

from msgspec import Struct

from application.queries.tables import Period

MAX_DAYS = 366


class Cover(Struct, frozen=True):
    processamentos: list[int]
    """Newest first. Empty means that no file covers the day; a covered day may still have no rows."""
    linhas: int


class BranchDay(Struct, frozen=True):
    filial: str
    dia: dt.date
    vendas: Cover
    margem: Cover
    compras: Cover


class Calendar(Struct, frozen=True):
    de: dt.date | None
    ate: dt.date | None
    """The period shown: `None` only when none was asked for and nothing is covered yet."""
    itens: list[BranchDay]
    """By branch and day: every day of the period, for every branch that a file had covered by its end."""


class Coverage(Protocol):
    def calendar(self, period: Period) -> Calendar:
        """`ate` defaults to the last covered day, and `de` to the first of its month. Past `MAX_DAYS`: `Refusal`."""
