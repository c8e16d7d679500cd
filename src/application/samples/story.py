"""One trade, as each kind of sheet tells it: records by the layouts' columns."""

import calendar
import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import count, islice

from application.ports.writer import Value
from application.samples.cast import BRANCHES, NOUNS, PRODUCTS, SELLERS, company, numbered
from application.samples.trade import Line, Trade
from domain.tipo import TipoArquivo

type Record = Mapping[str, Value]

_SALE, _RETURN = "5655", "1661"
_OPEN_DAYS = 7
"""The last days, whose margin is not consolidated yet."""
_FLAGS = ("BANDEIRA BRANCA", "BANDEIRA BRANCA", "DISTRIBUIDORA SABIÁ", "REDE TANGARÁ")


def _invoice(line: Line) -> dict[str, Value]:
    return {
        "filial": line.branch.code,
        "data": line.day,
        "nota": str(line.invoice),
        "produto_codigo": line.product.code,
        "quantidade": line.litres,
        "valor_unitario": line.price,
        "valor_total": line.total(line.price),
        "frete": line.total(line.freight),
    }


def _sold(line: Line) -> Record:
    customer = line.party
    return _invoice(line) | {
        "serie": "1",
        "cfop": _RETURN if line.returned else _SALE,
        "cliente_documento": customer.cnpj,
        "bi_cliente.nome": customer.name,
        "bi_cliente.municipio": customer.town.name,
        "bi_cliente.uf": customer.town.uf,
        "vendedor_codigo": str(line.seller + 1),
        "bi_vendedor.nome": SELLERS[line.seller],
        "bi_produto.nome": line.product.name,
        "prazo_dias": line.invoice % 5 * 7,
        "placa": f"XYZ{line.branch.code}A{line.invoice % 23:02d}",
        "custo_total": line.total(line.cost),
        "margem": line.margin,
    }


def _sales(trade: Trade) -> Iterator[Record]:
    return map(_sold, trade.sales(trade.days))


def _closed_days(trade: Trade) -> list[dt.date]:
    return trade.days[: -1 if trade.rows else -min(_OPEN_DAYS, len(trade.days) // 2)]


def _consolidated_margin(trade: Trade) -> Iterator[Record]:
    return map(_sold, trade.sales(_closed_days(trade)))


def _daily_margin(trade: Trade) -> Iterator[Record]:
    """The last branch forgot its first day, which leaves a hole in the coverage calendar."""
    if trade.rows:
        return _sales(trade)
    days = trade.days[len(_closed_days(trade)) :]
    return (_sold(line) for line in trade.sales(days) if (line.branch, line.day) != (BRANCHES[-1], days[0]))


def _inventory(trade: Trade) -> Iterator[Record]:
    for day in {day.month: day for day in _closed_days(trade)}.values():
        rng = trade.random("inventory", day)
        for branch in BRANCHES:
            for product in PRODUCTS:
                yield {
                    "filial": branch.code,
                    "data": day,
                    "produto_codigo": product.code,
                    "estoque": product.share * rng.randint(2000, 5000),
                    "custo_unitario": trade.cost(product, day),
                }


def _purchases(trade: Trade) -> Iterator[Record]:
    for line in trade.purchases():
        yield _invoice(line) | {
            "fornecedor_cnpj": line.party.cnpj,
            "bi_fornecedor.nome": line.party.name,
            "modalidade": "FOB" if line.freight else "CIF",
        }


def _target(trade: Trade, month: dt.date, done: Decimal, *about: object) -> int:
    """A round number near what the whole month would reach at this pace."""
    pace = done / sum(day.month == month.month for day in trade.days)
    percent = trade.random("target", month, *about).randint(90, 112)
    return max(100, int(round(pace * calendar.monthrange(month.year, month.month)[1] * percent / 100, -2)))


def _sized(trade: Trade, natural: int, records: Callable[[int], Iterable[Record]]) -> Iterator[Record]:
    """The records of so many sellers, polos or companies, or of as many as it takes to have the rows asked for."""
    return islice((record for n in (count() if trade.rows else range(natural)) for record in records(n)), trade.rows)


def _goals(trade: Trade, measures: Mapping[str, Callable[[Line], Decimal | int]]) -> Iterator[Record]:
    done = defaultdict[tuple[dt.date, int, str], Decimal](Decimal)
    for line in trade.sales(trade.days):
        for kind, measure in measures.items():
            done[line.day.replace(day=1), line.seller, kind] += -measure(line) if line.returned else measure(line)

    def of_seller(n: int) -> Iterator[Record]:
        for month in trade.months:
            for kind in measures:
                yield {
                    "periodo": month,
                    "vendedor_codigo": str(n + 1),
                    "vendedor": numbered(SELLERS, n),
                    "tipo_meta": kind,
                    "valor": _target(trade, month, done[month, n % len(SELLERS), kind], n, kind),
                }

    return _sized(trade, len(SELLERS), of_seller)


def _volume_goals(trade: Trade) -> Iterator[Record]:
    return _goals(trade, {"Volume": lambda line: line.litres})


def _money_goals(trade: Trade) -> Iterator[Record]:
    return _goals(trade, {"Receita": lambda line: line.total(line.price), "Margem": lambda line: line.margin})


def _quotas(trade: Trade) -> Iterator[Record]:
    bought = defaultdict[tuple[dt.date, str, str], Decimal](Decimal)
    for line in trade.purchases():
        bought[line.day.replace(day=1), line.branch.polo, line.product.code] += line.litres
    polos = tuple(branch.polo for branch in BRANCHES)

    def of_polo(n: int) -> Iterator[Record]:
        for month in trade.months:
            for product in (product for product in PRODUCTS if product.has_quota):
                drawn = bought[month, polos[n % len(polos)], product.code]
                yield {
                    "periodo": month,
                    "polo": numbered(polos, n),
                    "produto": product.name,
                    "modalidade": "EXA",
                    "cota": _target(trade, month, drawn, n, product.code),
                    "retirado": drawn,
                }

    return _sized(trade, len(polos), of_polo)


def _registered(trade: Trade, business: str, n: int) -> dict[str, Value]:
    """A company as ANP lists it. The first ones are the distributor's customers."""
    rng, listed = trade.random(business, n), company(business, n)
    town, since = listed.town, dt.date(2005, 1, 1) + dt.timedelta(rng.randrange(6000))
    return {
        "cnpj": listed.cnpj,
        "razao_social": listed.name.upper(),
        "autorizacao": f"PR/{town.uf}{9_000_000 + n}",
        "data_autorizacao": since,
        "codigo_isimp": str(9_000_000 + n),
        "endereco": f"RUA {rng.choice(NOUNS).upper()}",
        "numero": str(rng.randint(10, 4000)),
        "complemento": rng.choice((None, None, None, "FUNDOS", "LOTE 2")),
        "bairro": f"JARDIM {rng.choice(NOUNS).upper()}",
        "cep": f"{town.cep + rng.randrange(100)}-000",
        "uf": town.uf,
        "municipio": town.name.upper(),
        "distribuidor": rng.choice(_FLAGS),
        "data_vinculacao": since + dt.timedelta(rng.randrange(900)),
        "latitude": town.latitude + Decimal(rng.randint(-60_000, 60_000)) / 1_000_000,
        "longitude": town.longitude + Decimal(rng.randint(-60_000, 60_000)) / 1_000_000,
        "tipo_instalacao": "BASE DE TRR",
        "qualificacao": "TRANSPORTADOR-REVENDEDOR-RETALHISTA",
        "capacidade_m3": 15 * rng.randint(3, 20),
    }


def _stations(trade: Trade) -> Iterator[Record]:
    def of_station(n: int) -> Iterator[Record]:
        station, rng = _registered(trade, "Auto Posto", n), trade.random("tanks", n)
        for product in rng.sample(PRODUCTS, rng.randint(3, len(PRODUCTS))):
            yield station | {
                "produtos.produto": product.name.upper(),
                "produtos.tancagemM3": rng.choice((10, 15, 20, 30)),
                "produtos.bicos": rng.randint(1, 6),
            }

    return _sized(trade, 240, of_station)


def _retailers(trade: Trade) -> Iterator[Record]:
    return _sized(trade, 40, lambda n: [_registered(trade, "TRR", n)])


TOLD: Mapping[tuple[TipoArquivo, str], Callable[[Trade], Iterator[Record]]] = {
    (TipoArquivo.RELATORIO18, "vendas"): _sales,
    (TipoArquivo.MARGEM_DIA, "margem"): _daily_margin,
    (TipoArquivo.MARGEM_CONSOLIDADA, "margem"): _consolidated_margin,
    (TipoArquivo.MARGEM_CONSOLIDADA, "inventario"): _inventory,
    (TipoArquivo.COMPRAS, "compras"): _purchases,
    (TipoArquivo.META, "meta"): _volume_goals,
    (TipoArquivo.META_FERNANDO, "meta_vendedor"): _money_goals,
    (TipoArquivo.COTA_PETROBRAS, "cota"): _quotas,
    (TipoArquivo.POSTOS, "postos"): _stations,
    (TipoArquivo.TRR, "trr"): _retailers,
}
"""By tipo and layout."""
