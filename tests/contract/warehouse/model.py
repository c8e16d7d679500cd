"""The rules of sales and margin, on dictionaries. It shares no code with the service."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import timedelta
from decimal import ROUND_HALF_UP, Decimal


@dataclass
class Upload:
    tipo: str
    lote: int
    order: int
    rows: list
    """filial, date, invoice, product, quantity, value; and cost in a margin."""
    whole: bool = True

    @property
    def is_sales(self):
        return self.tipo == "RELATORIO18"

    @property
    def last_day(self):
        return max(row[1] for row in self.rows)

    def days(self):
        for filial in {row[0] for row in self.rows}:
            dates = [row[1] for row in self.rows if row[0] == filial]
            for offset in range((max(dates) - min(dates)).days + 1):
                yield filial, min(dates) + timedelta(offset)

    def speaks_for(self, key):
        """`key` starts with filial and date, and may go on with the invoice."""
        return key[:2] in set(self.days()) if self.whole else any(row[:3] == key[:3] for row in self.rows)

    def outranks(self, other, date):
        if (self.tipo, other.tipo) == ("MARGEM_CONSOLIDADA", "MARGEM_DIA") and date != self.last_day:
            return True
        if (self.tipo, other.tipo) == ("MARGEM_DIA", "MARGEM_CONSOLIDADA") and date != other.last_day:
            return False
        return self.order > other.order


class Model:
    def __init__(self):
        self.applied, self.sales, self.margin, self.report_of = [], {}, {}, {}

    def load(self, upload):
        rivals = [other for other in self.applied if other.is_sales == upload.is_sales]

        def free(key):
            return upload.speaks_for(key) and not any(r.speaks_for(key) and r.outranks(upload, key[1]) for r in rivals)

        scope = [key for key in (upload.days() if upload.whole else [row[:3] for row in upload.rows]) if free(key)]
        if not scope:
            return "IGNORADO"
        source = self.sales if upload.is_sales else self.margin
        for key in [key for key in source if free(key)]:
            del source[key]
        seen = Counter()
        for row in upload.rows:
            seen[row[:4]] += 1
            if free(row):
                source[*row[:4], seen[row[:4]]] = (*row[4:], upload.lote)
        if upload.is_sales and upload.whole:
            self.report_of |= dict.fromkeys(scope, upload)
        self.applied.append(upload)
        self.days = {key[:2] for key in scope}
        return "SUCESSO"

    def movimento(self):
        """Key, quantity, value, cost, confirmed."""
        rows = [(*key, *values[:2], self._cost(key), True) for key, values in self.sales.items()]
        sold = {key[:3] for key in self.sales}
        for key, (quantity, value, cost, lote) in self.margin.items():
            report = self.report_of.get(key[:2])
            if key[:3] not in sold and (report is None or (key[1] == report.last_day and lote > report.lote)):
                rows.append((*key, quantity, value, cost, False))
        return sorted(rows)

    def warnings(self):
        """On the days that the last load was applied to."""
        litres = [defaultdict(Counter), defaultdict(Counter)]
        for source, invoices in zip((self.sales, self.margin), litres, strict=True):
            for key, values in source.items():
                if key[:2] in self.days:
                    invoices[key[:3]][key[3]] += values[0]
        sold, costed = litres
        counts = {
            "notas_so_na_margem": len(costed.keys() - {row[:3] for row in self.movimento()}),
            "quantidades_divergentes": sum(dict(sold[key]) != dict(costed[key]) for key in sold.keys() & costed.keys()),
        }
        return {codigo: f"{count}." for codigo, count in counts.items() if count}

    def _cost(self, key):
        costs = [values[2] for other, values in self.margin.items() if other[:4] == key[:4]]
        if not costs:
            return None
        lines = {other[4]: values[0] for other, values in self.sales.items() if other[:4] == key[:4]}
        total, quantity = Decimal(sum(costs)), sum(lines.values())
        shares = {
            line: (total * litres / quantity).quantize(Decimal("0.000001"), ROUND_HALF_UP) if quantity else 0
            for line, litres in lines.items()
            if line > 1
        }
        return shares.get(key[4], total - sum(shares.values()))
