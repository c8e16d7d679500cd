"""Cursors: where a page ended, in a form that a client only hands back."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
from psycopg.sql import SQL, Composable, Literal

from adapters.postgres.bi.shape import Shape
from application.queries.tables import Row
from domain.errors import Codigo, Refusal


class Position(msgspec.Struct, frozen=True, array_like=True):
    part: str
    """Names the list, or the part of one, that the key belongs to."""
    key: list[Any]


def cursor_after(part: str, shape: Shape, row: Row) -> str:
    position = Position(part, list(shape.key_of(row).values()))
    return urlsafe_b64encode(msgspec.json.encode(position)).decode().rstrip("=")


def resume(cursor: str, parts: Sequence[str]) -> tuple[int, list[Any]]:
    """The index of the cursor's part, and its key."""
    with _refusing():
        position = msgspec.json.decode(urlsafe_b64decode(cursor + "=="), type=Position)
        return parts.index(position.part), position.key


def after(shape: Shape, alias: str, key: Sequence[Any] | None) -> Composable:
    """The condition that skips the rows up to that key."""
    if key is None:
        return SQL("true")
    with _refusing():
        values: list[Any] = [msgspec.convert(*pair) for pair in zip(key, shape.key_types, strict=True)]
        if any("\0" in str(value) for value in values):
            raise ValueError("PostgreSQL's text has no NUL")
    return SQL("({}) > ({})").format(shape.order(alias), SQL(", ").join(Literal(value) for value in values))


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise Refusal(
            Codigo.REQUISICAO_INVALIDA,
            "O cursor não é desta lista. Use o proximoCursor da página anterior, com os mesmos filtros.",
        ) from error
