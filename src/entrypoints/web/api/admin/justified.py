"""What the body of every administrative change has."""

from msgspec import Struct

from domain.access import Reason
from entrypoints.web import security
from entrypoints.web.security.browser import Connection


class Justificado(Struct):
    justificativa: str

    def by(self, request: Connection) -> Reason:
        return Reason(security.caller(request).autor, self.justificativa)
