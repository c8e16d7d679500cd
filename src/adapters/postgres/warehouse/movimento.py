"""Derives `bi_movimento` from its two sources."""

from collections.abc import Sequence

from psycopg import Connection

from adapters.postgres.warehouse.relations import in_items, in_parts, listing, same
from domain.changes.blend import SHARED, Extras
from domain.layouts.invoices import MARGIN, MOVIMENTO

CONFIRMED = "confirmado"
"""The rows of `bi_movimento` that have it are the sales source."""

_INVOICE = ("data", "filial", "nota")
_PRODUCT = (*_INVOICE, "produto_codigo")


class Blend:
    """`sales` and `margin` are relations: each source as it will be after the load."""

    def __init__(self, connection: Connection, *, sales: str, margin: str, extras: Extras) -> None:
        self._connection = connection
        self._sales, self._margin = sales, margin
        shown = f"({in_parts(MARGIN, 'i', extras.parts)}) <> ({in_items(MARGIN, 'i', extras.exceptions)})"
        sums = ", ".join(f"sum({column}) AS {column}" for column in SHARED)
        connection.execute(
            f"""
            CREATE TEMP TABLE product_sums ON COMMIT DROP AS
            SELECT {listing(_PRODUCT)}, s.quantidade AS sold, m.quantidade AS costed, {listing(SHARED)}
            FROM (SELECT {listing(_PRODUCT)}, sum(quantidade) AS quantidade FROM {sales} s GROUP BY 1, 2, 3, 4) s
            FULL JOIN (
                SELECT {listing(_PRODUCT)}, sum(quantidade) AS quantidade, {sums} FROM {margin} m GROUP BY 1, 2, 3, 4
            ) m USING ({listing(_PRODUCT)});

            CREATE TEMP TABLE odd_invoices ON COMMIT DROP AS
            SELECT i.*, {shown} AS shown FROM (
                SELECT {listing(_INVOICE)}, count(sold) = 0 AS margin_only FROM product_sums GROUP BY 1, 2, 3
                HAVING count(costed) > 0 AND bool_or(sold IS DISTINCT FROM costed)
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

    def rows(self, values: Sequence[str]) -> str:
        """The table as it is to become: its key, and these columns."""
        of_sales = [*MOVIMENTO.key, *(column for column in values if column not in (*SHARED, CONFIRMED))]
        of_margin = {*MOVIMENTO.key, *(field.column for field in MARGIN.fields)}
        return f"""(
            SELECT {listing(of_sales, "s")}, {", ".join(map(_share, SHARED))}, true AS {CONFIRMED}
            FROM {self._sales} s JOIN product_sums p ON {same(_PRODUCT, "s", "p")}
            WINDOW product AS (PARTITION BY {listing(_PRODUCT, "s")})
            UNION ALL
            SELECT {", ".join(f"m.{c}" if c in of_margin else "NULL" for c in (*of_sales, *SHARED))}, false
            FROM {self._margin} m JOIN odd_invoices i ON {same(_INVOICE, "m", "i")} WHERE i.margin_only AND i.shown
        )"""


def _share(column: str) -> str:
    """A line's part of its product's sum, by quantity. The first line takes what the others leave."""
    by_quantity = f"round(p.{column} * s.quantidade / p.sold, 6)"
    part = f"CASE WHEN s.sequencia = 1 OR p.sold = 0 THEN 0 * p.{column} ELSE {by_quantity} END"
    return f"CASE WHEN s.sequencia = 1 THEN p.{column} - sum({part}) OVER product ELSE {part} END AS {column}"
