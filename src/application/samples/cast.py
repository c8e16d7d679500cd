"""Who and what the samples speak of. Every company is invented, and any number names one."""

from decimal import Decimal

from msgspec import Struct


class Product(Struct, frozen=True):
    code: str
    name: str
    cost: Decimal
    """Of a litre."""
    share: int
    """Of the volume, in percent."""
    has_quota: bool = True


class Town(Struct, frozen=True):
    name: str
    uf: str
    cep: int
    latitude: Decimal
    longitude: Decimal


class Branch(Struct, frozen=True):
    code: str
    polo: str
    town: Town


class Company(Struct, frozen=True):
    cnpj: str
    name: str
    town: Town


PRODUCTS = (
    Product("101", "Diesel S10", Decimal("5.21"), 38),
    Product("102", "Diesel S500", Decimal("5.08"), 14),
    Product("201", "Gasolina Comum", Decimal("5.34"), 30),
    Product("202", "Gasolina Aditivada", Decimal("5.46"), 6),
    Product("301", "Etanol Hidratado", Decimal("3.62"), 12, has_quota=False),
)
BRANCHES = (
    Branch("1", "Araucária", Town("Curitiba", "PR", 81_000, Decimal("-25.43"), Decimal("-49.27"))),
    Branch("2", "Paulínia", Town("Campinas", "SP", 13_000, Decimal("-22.91"), Decimal("-47.06"))),
    Branch("3", "Itajaí", Town("Blumenau", "SC", 89_000, Decimal("-26.92"), Decimal("-49.07"))),
    Branch("4", "Canoas", Town("Caxias do Sul", "RS", 95_000, Decimal("-29.17"), Decimal("-51.18"))),
)
SELLERS = ("Ana", "Bruno", "Célia", "Davi", "Elisa", "Fábio", "Gabi", "Hélio", "Íris", "João", "Lia", "Marcos")
NOUNS = ("Ipê", "Sabiá", "Jatobá", "Tucano", "Cedro", "Garça", "Aroeira", "Tangará", "Imbuia", "Quati", "Manacá")
_PLACES = ("da Serra", "do Vale", "da Colina", "do Lago", "da Estrada", "do Campo", "da Ponte", "do Trevo", "do Sul")
_TRADES = ("Auto Posto", "TRR", "Refinaria", "Usina")


def cnpj(n: int) -> str:
    """Valid, and with a root that starts with 99, far from those that companies have."""
    order, root = divmod(n, 1_000_000)
    digits = f"99{root:06d}{order + 1:04d}"
    for _ in range(2):
        digits += str(sum(int(digit) * (9 - place % 8) for place, digit in enumerate(reversed(digits))) % 11 % 10)
    return f"{digits[:2]}.{digits[2:5]}.{digits[5:8]}/{digits[8:12]}-{digits[12:]}"


def numbered(names: tuple[str, ...], n: int) -> str:
    """The names in turn, and then again with a number."""
    turn, index = divmod(n, len(names))
    return f"{names[index]} {turn + 1}" if turn else names[index]


_BRANDS = tuple(f"{NOUNS[n % len(NOUNS)]} {_PLACES[n % len(_PLACES)]}" for n in range(len(NOUNS) * len(_PLACES)))


def company(trade: str, n: int) -> Company:
    """The nth of its trade, in the town of branch n, counting round."""
    kind = _TRADES.index(trade)
    name = f"{trade} {numbered(_BRANDS, n + 17 * kind)} Ltda"
    return Company(cnpj(1000 + n * len(_TRADES) + kind), name, BRANCHES[n % len(BRANCHES)].town)
