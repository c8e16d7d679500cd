"""Derives `bi_movimento` from its two sources."""

from collections.abc import Set

from adapters.postgres.warehouse.change import Change, compare
from adapters.postgres.warehouse.copier import Copier
from adapters.postgres.warehouse.early import Early
from adapters.postgres.warehouse.relations import in_items, in_parts, listing, region, same, value_columns
from adapters.postgres.warehouse.source import Source
from domain.batch import Part
from domain.changes.blend import SHARED, Extras
from domain.changes.plan import Plan
from domain.changes.rank import Run
from domain.layouts.invoices import MARGIN, MOVIMENTO

_CONFIRMED = "confirmado"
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
    """What a load of `source`, which is either of the two, does to the table."""

    def __init__(self, copier: Copier, source: Source, run: Run) -> None:
        self._copier = copier
        self._source = source
        self._run = run
        self._values = value_columns(copier.idle(), MOVIMENTO)
        self._of_sales = [column for column in self._values if column not in (*SHARED, _CONFIRMED)]
        self._columns = (*MOVIMENTO.key, *self._of_sales, *SHARED)
        self._changes = Early(copier, MARGIN, "early_blend")
        self._odd = Early(copier, MARGIN, "early_odd_invoices")

    def compare_early(self, parts: Set[Part]) -> None:
        """For a sales report, on the bet that these days show no invoice that only the margin lists."""
        margin = region(MARGIN, MARGIN.table, parts)
        self._changes.add(parts, self._compare(parts, self._derive(self._source.listed(parts), margin, Extras())))
        self._odd.add(parts, "TABLE odd_invoices")

    def change(self, plan: Plan, extras: Extras) -> tuple[Change, int, int]:
        """Also, how many invoices of the margin are left out, and how many have other quantities than the sales'."""
        standing = set() if extras.exceptions else self._source.standing(plan, self._changes) - extras.parts
        rest = plan.parts - standing
        if plan.layout.feeds:
            sales = f"(SELECT * FROM {region(MARGIN, MOVIMENTO, rest)} t WHERE {_CONFIRMED})"
            wanted = self._derive(sales, self._source.after(plan, rest - extras.unsold), extras)
            wanted += f" UNION ALL {self._unconfirmed(self._source.after(plan, rest & extras.unsold))}"
        else:
            sales = self._source.after(plan, rest, belongs=_CONFIRMED)
            wanted = self._derive(sales, region(MARGIN, MARGIN.table, rest), extras)
        query = self._changes.complete(self._compare(rest, wanted), standing)
        connection = self._copier.idle()
        [(left_out, mismatched)] = connection.execute(
            "SELECT count(*) FILTER (WHERE margin_only AND NOT shown), count(*) FILTER (WHERE NOT margin_only) "
            f"FROM ({self._odd.complete('TABLE odd_invoices', standing)})"
        )
        return Change(connection, MOVIMENTO, self._values, query), left_out, mismatched

    def _derive(self, sales: str, margin: str, extras: Extras) -> str:
        """Fills `lines` and `odd_invoices` from the sources as they will be, and returns the query for the rows."""
        shown = f"({in_parts(MARGIN, 'i', extras.parts)}) <> ({in_items(MARGIN, 'i', extras.exceptions)})"
        self._copier.run(
            f"""
            DROP TABLE IF EXISTS pg_temp.lines, pg_temp.odd_invoices;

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
        return f"""
            SELECT {listing(self._columns)}, true AS {_CONFIRMED} FROM lines WHERE quantidade IS NOT NULL
            UNION ALL
            {self._unconfirmed(margin)} JOIN odd_invoices i ON {same(_INVOICE, "m", "i")}
            WHERE i.margin_only AND i.shown
        """

    def _unconfirmed(self, margin: str) -> str:
        of_margin = {*MOVIMENTO.key, *(field.column for field in MARGIN.fields)}
        columns = (f"m.{column}" if column in of_margin else "NULL" for column in self._columns)
        return f"SELECT {', '.join(columns)}, false FROM {margin} m"

    def _compare(self, parts: Set[Part], wanted: str) -> str:
        stored = region(MARGIN, MOVIMENTO, parts)
        return compare(self._run, MOVIMENTO, self._values, wanted=f"({wanted})", stored=stored, removes="true")
