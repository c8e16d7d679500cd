"""Checked rows on their way to a table."""

from collections.abc import Mapping, Sequence, Set
from itertools import compress
from typing import Self

from msgspec import Struct, structs

from domain.layouts.model import Layout

type Part = tuple[str, str]
"""The unit of scope: the values of a layout's `scope.group` and `scope.date`, each `""` where there is none."""


class Batch(Struct, frozen=True):
    """Rows of one sheet, by column. Cancelled rows, total lines and repeats of a key are already out.

    A value is its canonical text, which PostgreSQL reads as it is: `""` for empty, ISO dates, plain decimals
    of at most 6 places, JSON for a nested column, and never a control character.
    """

    layout: Layout
    columns: Mapping[str, Sequence[str]]
    """By `Field.column`: the fields that the sheet has, those with a default, `sequencia` and the nested column."""
    parts: Set[Part]
    """The parts that these rows, and the cancelled ones among them, are in."""

    def __len__(self) -> int:
        return len(self.columns[self.layout.table.key[0]])

    def where(self, keep: Sequence[bool]) -> Self:
        columns = {name: list(compress(values, keep)) for name, values in self.columns.items()}
        return structs.replace(self, columns=columns)
