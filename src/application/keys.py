"""Creating and revoking API keys."""

from collections.abc import Iterable
from dataclasses import dataclass
from secrets import token_urlsafe

from msgspec import Struct

from application.ports.access import Keys
from domain.access import Escopo, Reason, digest, key_holder
from domain.errors import Codigo, Refusal


class IssuedKey(Struct, frozen=True):
    """The only time that the key is seen."""

    id: int
    nome: str
    escopos: list[Escopo]
    chave: str


@dataclass
class KeyRing:
    keys: Keys

    def create(self, nome: str, escopos: Iterable[Escopo], reason: Reason) -> IssuedKey:
        """A name may repeat, so that the audit keeps it through a rotation."""
        holder = key_holder(nome, escopos)
        # The prefix lets a secret scanner know it, and keeps it from starting with a dash on a command line.
        key = f"bic_{token_urlsafe()}"
        return IssuedKey(self.keys.add(digest(key), holder, reason), holder.autor, sorted(holder.escopos), key)

    def revoke(self, key_id: int, reason: Reason) -> None:
        if not self.keys.revoke(key_id, reason):
            raise Refusal(Codigo.NAO_ENCONTRADO, "Esta chave não existe ou já foi revogada.")
