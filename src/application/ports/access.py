"""Where credentials are kept and checked. A store is given a secret's digest, never the secret."""

import datetime as dt
from collections.abc import Collection
from enum import StrEnum
from typing import Protocol
from uuid import UUID

from msgspec import Struct

from domain.access import Caller, Reason, Session


class Keys(Protocol):
    def add(self, digest: str, holder: Caller, reason: Reason) -> int:
        """Audited. Returns the key's id."""

    def holder(self, digest: str) -> Caller | None:
        """`None` if it is unknown or revoked. Notes that it was used."""

    def revoke(self, key_id: int, reason: Reason) -> bool:
        """Audited. False if no such key is in force."""


class Sessions(Protocol):
    def open(self, digest: str, session: Session, life: dt.timedelta) -> None: ...

    def find(self, digest: str) -> Session | None:
        """`None` once it has expired."""

    def close(self, digest: str) -> None: ...


class Purpose(StrEnum):
    SHARE = "compartilhar"
    EXCHANGE = "troca"
    VISIT = "visita"
    """What an exchange token is exchanged for."""
    SIGN_IN = "entrada"


class Link(Struct, frozen=True):
    id: int
    lote: UUID | None
    autor: str
    expira_em: dt.datetime


class Links(Protocol):
    def add(
        self,
        digest: str,
        purpose: Purpose,
        lote: UUID | None,
        life: dt.timedelta,
        autor: str,
        justificativa: str | None = None,
    ) -> Link | None:
        """`None` if there is no such lote. Audited when it comes with a justification."""

    def find(self, digest: str, purposes: Collection[Purpose]) -> Link | None:
        """`None` once it has expired or been revoked."""

    def take(self, digest: str, purpose: Purpose) -> Link | None:
        """Finds it and uses it up: of two racers, only one gets it."""

    def revoke(self, link_id: int, reason: Reason) -> bool:
        """Audited. False if there is no such share link, or it was revoked before."""


class AccessLog(Protocol):
    def note(self, autor: str, acao: str, alvo: str, address: str) -> None: ...


class Identities(Protocol):
    def verified_email(self, id_token: str) -> str | None:
        """`None` unless the token is valid and the provider has verified its address. Raises `Unavailable`."""
