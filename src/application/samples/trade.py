"""What an invented distributor sold and bought in the last few months.

Each day has a random stream of its own. So every workbook tells the same day in the same way without any being
kept in memory, and tomorrow's samples only add to today's.
"""

import datetime as dt
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import count, islice
from random import Random

from msgspec import Struct

from application.samples.cast import BRANCHES, PRODUCTS, SELLERS, Branch, Company, Product, company
from domain.errors import Codigo, Refusal

_MONTHS_BACK = 3
_LINES_BY_WEEKDAY = (48, 44, 44, 46, 56, 28, 14)
_CUSTOMERS_PER_BRANCH = 24
_SHARES = [product.share for product in PRODUCTS]
_CENT = Decimal("0.01")
_FIRST_INVOICE_DAY = dt.date(2025, 1, 1)


class Line(Struct, frozen=True):
    """One product on an invoice, of a sale or of a purchase."""

    branch: Branch
    day: dt.date
    invoice: int
    party: Company
    product: Product
    litres: int
    price: Decimal
    cost: Decimal
    """Like the price and the freight, of a litre."""
    freight: Decimal
    seller: int = 0
    returned: bool = False

    def total(self, unit: Decimal) -> Decimal:
        return (self.litres * unit).quantize(_CENT)

    @property
    def margin(self) -> Decimal:
        return self.total(self.price) - self.total(self.cost) - self.total(self.freight)


class Trade:
    def __init__(self, *, today: dt.date, after: dt.date, rows: int | None = None, seed: int = 1) -> None:
        """It ends yesterday. With `rows`, there are that many lines of sales, and as many of purchases."""
        year, month = divmod(today.year * 12 + today.month - 1 - _MONTHS_BACK, 12)
        first = max(dt.date(year, month + 1, 1), after + dt.timedelta(1))
        self.days = [first + dt.timedelta(n) for n in range((today - first).days)]
        if len(self.days) < 2:
            raise Refusal(Codigo.REQUISICAO_INVALIDA, "Os exemplos precisam de dois dias entre DATA_MINIMA e hoje.")
        self.months = sorted({day.replace(day=1) for day in self.days})
        self.rows = rows
        self._seed = seed
        self._customers = max(_CUSTOMERS_PER_BRANCH, (rows or 0) // 50 // len(BRANCHES))
        self._invoices_per_day = 100 + (rows or 0) // len(self.days)
        self._company = lru_cache(maxsize=None)(company)

    def random(self, *about: object) -> Random:
        return Random(repr((self._seed, *about)))

    def cost(self, product: Product, day: dt.date) -> Decimal:
        """It moves once a week."""
        return (
            product.cost + Decimal(self.random("cost", product.code, day.toordinal() // 7).randint(-900, 900)) / 10_000
        )

    def sales(self, days: Iterable[dt.date]) -> Iterator[Line]:
        for day in days:
            yield from islice(self._sales(day), self._lines(day))

    def purchases(self) -> Iterator[Line]:
        """About the volume that is sold, in fewer and larger loads unless their number is given."""
        size = 1 if self.rows else 4
        for day in self.days:
            yield from islice(
                self._purchases(day, size), max(self._lines(day) // size, 0 if self.rows else len(BRANCHES))
            )

    def _lines(self, day: dt.date) -> int:
        if self.rows is None:
            return _LINES_BY_WEEKDAY[day.weekday()] + self.random("lines", day).randint(-2, 6)
        n = (day - self.days[0]).days
        return (n + 1) * self.rows // len(self.days) - n * self.rows // len(self.days)

    def _invoices(self, day: dt.date, rng: Random) -> Iterator[tuple[int, int]]:
        """Numbers and branches: first one of each branch, and then more of the larger ones."""
        first = (day - _FIRST_INVOICE_DAY).days * self._invoices_per_day
        for n in count():
            turn = (n + day.toordinal()) % len(BRANCHES)
            yield first + n, turn if n < len(BRANCHES) else min(turn, rng.randrange(len(BRANCHES) + 2))

    def _sales(self, day: dt.date) -> Iterator[Line]:
        rng = self.random("sales", day)
        costs = {product: self.cost(product, day) for product in PRODUCTS}
        for invoice, branch in self._invoices(day, rng):
            n = rng.randrange(self._customers) * len(BRANCHES) + branch
            customer = self._company("TRR", n // 32 * 4 + branch) if n // 4 % 8 == 7 else self._company("Auto Posto", n)
            freight = Decimal(rng.randint(2, 9)) / 100
            returned = rng.random() < 0.01
            for product in dict.fromkeys(rng.choices(PRODUCTS, _SHARES, k=1 if returned else rng.randint(1, 3))):
                litres = 1000 * (rng.randint(1, 3) if returned else rng.randint(2, 10))
                price = costs[product] + Decimal(rng.randint(1200, 3600)) / 10_000
                yield Line(
                    BRANCHES[branch], day, invoice, customer, product, litres, price, costs[product], freight,
                    seller=n % len(SELLERS), returned=returned,
                )  # fmt: skip

    def _purchases(self, day: dt.date, size: int) -> Iterator[Line]:
        rng = self.random("purchases", day)
        costs = {product: self.cost(product, day) for product in PRODUCTS}
        for invoice, branch in self._invoices(day, rng):
            [product] = rng.choices(PRODUCTS, _SHARES)
            supplier = self._company("Refinaria" if product.has_quota else "Usina", branch)
            litres, freight = 1000 * size * rng.randint(4, 8), Decimal(rng.choice((0, 3, 5))) / 100
            cost = costs[product]
            yield Line(
                BRANCHES[branch], day, 5_000_000 + invoice, supplier, product, litres, cost - freight, cost, freight
            )
