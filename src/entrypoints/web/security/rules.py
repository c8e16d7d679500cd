"""The rules that a route, or a router, can declare: `@get("/x", opt=allow(Escopo.LEITURA))`."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Any

from litestar.handlers import BaseRouteHandler
from msgspec import Struct
from msgspec.structs import replace

from domain.access import Escopo

_KEY = "access"


class Anonymous(Enum):
    """When someone with no credential gets in."""

    NEVER = auto()
    ALWAYS = auto()
    IF_ENABLED = auto()
    WITH_LINK = auto()


class Rule(Struct, frozen=True):
    escopos: tuple[Escopo, ...] = tuple(Escopo)
    anonymous: Anonymous = Anonymous.NEVER
    page: bool = False


type Declaration = Mapping[str, Rule]


def allow(*any_of: Escopo) -> Declaration:
    """An administrator always passes."""
    return {_KEY: Rule(any_of)}


def page(declaration: Declaration) -> Declaration:
    """The same rule for a browser: who is signed out goes to sign in, and an open page still learns who calls."""
    return {_KEY: replace(declaration[_KEY], page=True)}


SIGNED_IN = allow(*Escopo)
OPEN: Declaration = {_KEY: Rule(anonymous=Anonymous.ALWAYS)}
STATUS: Declaration = {_KEY: Rule(anonymous=Anonymous.IF_ENABLED)}
"""Open, unless `LEITURA_ANONIMA=false`: then any scope will do."""
SHARED: Declaration = {_KEY: Rule(anonymous=Anonymous.WITH_LINK, page=True)}
"""For routes under `/compartilhado/{lote:uuid}`: only a link to that lote gets in."""


def rule_of(handler: BaseRouteHandler) -> Rule | None:
    return handler.opt.get(_KEY)


def is_page(scope: Mapping[str, Any]) -> bool:
    """Whether a request's errors are for a person to read."""
    rule = rule_of(scope["route_handler"]) if "route_handler" in scope else None
    return rule is not None and rule.page
