"""Showing one lote to someone who does not sign in."""

import datetime as dt
from dataclasses import dataclass
from secrets import token_urlsafe
from uuid import UUID

from msgspec import Struct

from application.ports.access import AccessLog, Links, Purpose
from domain.access import EXCHANGE_LIFE, MAX_SHARE_DAYS, VISIT_LIFE, Reason, digest
from domain.errors import Codigo, Refusal

_DEAD = "Este link expirou, foi revogado ou já foi usado. Peça outro a quem o enviou."


class IssuedLink(Struct, frozen=True):
    """The only time that the token is seen."""

    id: int
    lote: UUID
    token: str
    expira_em: dt.datetime


@dataclass
class ShareLotes:
    links: Links
    log: AccessLog

    def share(self, lote: UUID, days: int, reason: Reason) -> IssuedLink:
        if not 1 <= days <= MAX_SHARE_DAYS:
            raise Refusal(Codigo.REQUISICAO_INVALIDA, f"Um link vale de 1 a {MAX_SHARE_DAYS} dias.")
        return self._issue(Purpose.SHARE, lote, dt.timedelta(days), reason.autor, reason.justificativa)

    def revoke(self, link_id: int, reason: Reason) -> None:
        if not self.links.revoke(link_id, reason):
            raise Refusal(Codigo.NAO_ENCONTRADO, "Este link não existe ou já foi revogado.")

    def exchange(self, lote: UUID, autor: str) -> IssuedLink:
        return self._issue(Purpose.EXCHANGE, lote, EXCHANGE_LIFE, autor)

    def redeem(self, token: str, address: str) -> IssuedLink:
        """Uses up an exchange token, for one that lets that browser reload the view while the lote runs."""
        link = self.links.take(digest(token), Purpose.EXCHANGE)
        if link is None or link.lote is None:
            raise Refusal(Codigo.NAO_ENCONTRADO, _DEAD)
        self.log.note(link.autor, "abrir_link", f"lote {link.lote}", address)
        return self._issue(Purpose.VISIT, link.lote, VISIT_LIFE, link.autor)

    def admit(self, token: str, lote: UUID) -> None:
        """Refuses unless the token shows that lote."""
        link = self.links.find(digest(token), (Purpose.SHARE, Purpose.VISIT))
        if link is None or link.lote != lote:
            raise Refusal(Codigo.NAO_ENCONTRADO, _DEAD)

    def _issue(
        self, purpose: Purpose, lote: UUID, life: dt.timedelta, autor: str, justificativa: str | None = None
    ) -> IssuedLink:
        token = token_urlsafe()
        link = self.links.add(digest(token), purpose, lote, life, autor, justificativa)
        if link is None:
            raise Refusal(Codigo.NAO_ENCONTRADO, "Lote não encontrado. Confira o identificador.")
        return IssuedLink(link.id, lote, token, link.expira_em)
