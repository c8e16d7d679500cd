"""Who should get into each route, written apart from the application's own rules.

Every module of this package has `EXPECTED = {"METHOD /path/{parameter}": who}`, and `test_route_walk` reads them all.
"""

import pkgutil
from dataclasses import dataclass, replace
from importlib import import_module


@dataclass(frozen=True)
class Expected:
    who: frozenset
    """Of `envio`, `leitura`, `admin`, `link`, `anyone`, and `anonymous` (anyone, unless `LEITURA_ANONIMA=false`)."""
    page: bool = False
    answers: int | None = None
    """For a route whose own reply to an empty request looks like a refusal."""


def only(*who, **options):
    return Expected(frozenset(who), **options)


def page(expected):
    """Who is signed out is sent to sign in, rather than given a 401."""
    return replace(expected, page=True)


ANYONE = only("anyone")
STATUS = only("anonymous", "envio", "leitura", "admin")
SIGNED_IN = ENVIO_OR_LEITURA = only("envio", "leitura", "admin")
ENVIO = only("envio", "admin")
LEITURA = only("leitura", "admin")
ADMIN = only("admin")
LINK = only("link")


def everything():
    tables = (import_module(f"{__name__}.{module.name}").EXPECTED for module in pkgutil.iter_modules(__path__))
    return {route: expected for table in tables for route, expected in table.items()}
