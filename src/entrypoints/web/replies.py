"""Replies that Litestar does not make by itself: exact numbers, and files."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import msgspec
from litestar import Response
from litestar.openapi.spec import OpenAPIMediaType, OpenAPIResponse, OpenAPIType, Schema
from litestar.types import Serializer

from entrypoints.web.openapi import Documented

_encode = msgspec.json.Encoder(decimal_format="number").encode


class Exact[T](Response[T]):
    """Its decimals are JSON numbers, digit for digit. Litestar's own encoder makes them strings."""

    def render(self, content: Any, media_type: str, enc_hook: Serializer | None = None) -> bytes:
        return _encode(content)


def attachment(name: str) -> dict[str, str]:
    """The header of a download. The name is encoded whole, so it can only be a name."""
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}


def giving(*media_types: str) -> type[Documented]:
    """The `operation_class` of a route whose 200 may be a file: Litestar describes one media type per status."""

    @dataclass
    class GivesFile(Documented):
        def __post_init__(self) -> None:
            super().__post_init__()
            reply = (self.responses or {})["200"]
            assert isinstance(reply, OpenAPIResponse)
            file = OpenAPIMediaType(Schema(type=OpenAPIType.STRING))
            reply.content = (reply.content or {}) | dict.fromkeys(media_types, file)

    return GivesFile
