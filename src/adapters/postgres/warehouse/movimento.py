"""Derives `bi_movimento` from its two sources."""

from collections.abc import Sequence

from psycopg import Connection

from adapters.postgres.warehouse.relations import in_items, in_parts, listing, same
from domain.changes.blend import SHARED, Extras
from domain.layouts.invoices import MARGIN, MOVIMENTO

CONFIRMED = "confirmado"
"""The rows of `bi_movimento` that have it are the sales source."""

_INVOICE = ("data", "filial", "nota")
_PRODUCT = listing((*_INVOICE, "produto_codigo"))


def _part(column: str) -> str:
    by_quantity = f"round({column} * quantidade / sold, 6)"
    return f"CASE WHEN sequencia = 1 OR sold = 0 THEN 0 * {column} ELSE {by_quantity} END"


def _share(column: str) -> str:
    """A line's part of its product's sum, by quantity. The first line takes what the others leave."""
    return f"CASE WHEN sequencia = 1 THEN {column} - sum({_part(column)}) OVER product ELSE {_part(column)} END"


# Most products have one line in each source, and pairing the lines settles them. Sums are for the others.
_SHARE_REPEATED = f"""
    UPDATE lines SET ({listing(SHARED)}, differs) = ({listing(SHARED, "s")}, s.differs)
    FROM (
        SELECT line, sold IS DISTINCT FROM costed AS differs, {", ".join(f"{_share(c)} AS {c}" for c in SHARED)}
        FROM (
            SELECT ctid AS line, {_PRODUCT}, sequencia, quantidade,
                sum(quantidade) OVER product AS sold, sum(costed) OVER product AS costed,
                {", ".join(f"sum({column}) OVER product AS {column}" for column in SHARED)}
            FROM lines
            WHERE ({_PRODUCT}) IN (SELECT {_PRODUCT} FROM lines WHERE sequencia = 2)
            WINDOW product AS (PARTITION BY {_PRODUCT})
        ) sums
        WHERE sold IS NOT NULL
        WINDOW product AS (PARTITION BY {_PRODUCT})
    ) s
    WHERE lines.ctid = s.line
"""


class Blend:
    """`sales` and `margin` are relations: each source as it will be after the load. `values` are the table's."""

    def __init__(
        self, connection: Connection, values: Sequence[str], *, sales: str, margin: str, extras: Extras
    ) -> None:
        self._connection = connection
        self._margin = margin
        self._of_sales = [column for column in values if column not in (*SHARED, CONFIRMED)]
        shown = f"({in_parts(MARGIN, 'i', extras.parts)}) <> ({in_items(MARGIN, 'i', extras.exceptions)})"
        connection.execute(
            f"""
            CREATE TEMP TABLE lines ON COMMIT DROP AS
            SELECT {listing(MOVIMENTO.key)}, {listing(self._of_sales, "s")}, {listing(SHARED, "m")},
                m.quantidade AS costed, s.quantidade IS DISTINCT FROM m.quantidade AS differs
            FROM {sales} s FULL JOIN {margin} m USING ({listing(MOVIMENTO.key)});

            {_SHARE_REPEATED};

            CREATE TEMP TABLE odd_invoices ON COMMIT DROP AS
            SELECT i.*, {shown} AS shown FROM (
                SELECT {listing(_INVOICE)}, count(quantidade) = 0 AS margin_only FROM lines
                GROUP BY {listing(_INVOICE)} HAVING count(costed) > 0 AND bool_or(differs)
            ) i
            """
        )

    def disagreements(self) -> tuple[int, int]:
        """How many invoices of the margin are left out, and how many have other quantities than the sales'."""
        [(left_out, mismatched)] = self._connection.execute(
            "SELECT count(*) FILTER (WHERE margin_only AND NOT shown), count(*) FILTER (WHERE NOT margin_only) "
            "FROM odd_invoices"
        )
        return left_out, mismatched

    def rows(self) -> str:
        """The table as it is to become."""
        columns = (*MOVIMENTO.key, *self._of_sales, *SHARED)
        of_margin = {*MOVIMENTO.key, *(field.column for field in MARGIN.fields)}
        return f"""(
            SELECT {listing(columns)}, true AS {CONFIRMED} FROM lines WHERE quantidade IS NOT NULL
            UNION ALL
            SELECT {", ".join(f"m.{column}" if column in of_margin else "NULL" for column in columns)}, false
            FROM {self._margin} m JOIN odd_invoices i ON {same(_INVOICE, "m", "i")} WHERE i.margin_only AND i.shown
        )"""
