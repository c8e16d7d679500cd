"""What the body of every administrative change has."""

from typing import Annotated

from msgspec import Meta, Struct

from domain.access import Reason
from entrypoints.web import security
from entrypoints.web.security.browser import Connection


class Justificado(Struct):
    justificativa: Annotated[str, Meta(min_length=1, description="Por que a mudança é feita. Fica na auditoria.")]

    def by(self, request: Connection) -> Reason:
        return Reason(security.caller(request).autor, self.justificativa)
