"""Who is asking, what they may do, and the secrets that prove it."""

import datetime as dt
import hashlib
from collections.abc import Iterable
from enum import StrEnum, auto

from msgspec import Struct

from domain.errors import Codigo, Refusal
from domain.processamento import SYSTEM

SESSION_LIFE = dt.timedelta(hours=12)
EXCHANGE_LIFE = dt.timedelta(minutes=5)
VISIT_LIFE = dt.timedelta(hours=1)
"""How long the browser that opened an exchange token may go on watching the lote."""
SHARE_DAYS = 7
MAX_SHARE_DAYS = 90
MAX_NAME = 60
MAX_JUSTIFICATION = 2000


class Escopo(StrEnum):
    ENVIO = auto()
    LEITURA = auto()
    ADMIN = auto()


class Caller(Struct, frozen=True):
    autor: str
    """As the audit names them: an e-mail, a key's name, or `SISTEMA`."""
    escopos: frozenset[Escopo] = frozenset()

    def may(self, *any_of: Escopo) -> bool:
        return not self.escopos.isdisjoint((Escopo.ADMIN, *any_of))


ANONYMOUS = Caller("")
ENVIRONMENT = Caller(SYSTEM, frozenset({Escopo.ENVIO, Escopo.LEITURA}))
"""Whoever holds the token that the service was started with."""
LOCAL_ADMIN = Caller("administrador local", frozenset({Escopo.ADMIN}))
"""Whoever opened the one-time sign-in link."""
COMMAND_LINE = "linha de comando"


class Via(StrEnum):
    """What a session was opened with, and so what must still hold for it to go on."""

    CHAVE = auto()
    AMBIENTE = auto()
    FIREBASE = auto()
    LINK = auto()


class Session(Struct, frozen=True):
    via: Via
    subject: str = ""


class Roles(Struct, frozen=True):
    """Lists of addresses and `@domain`s."""

    admins: tuple[str, ...] = ()
    operadores: tuple[str, ...] = ()
    leitores: tuple[str, ...] = ()

    def caller(self, email: str) -> Caller | None:
        """With the highest role that lists the address. A domain does not stand for its subdomains."""
        email = email.lower()
        names = {email, "@" + email.rpartition("@")[2]}
        for listed, escopos in (
            (self.admins, {Escopo.ADMIN}),
            (self.operadores, {Escopo.ENVIO, Escopo.LEITURA}),
            (self.leitores, {Escopo.LEITURA}),
        ):
            if "@" in email and not names.isdisjoint(map(str.lower, listed)):
                return Caller(email, frozenset(escopos))
        return None


class Reason(Struct, frozen=True):
    """Who makes an administrative change, and why. None can be built without a justification."""

    autor: str
    justificativa: str

    def __post_init__(self) -> None:
        text = self.justificativa
        if not text.strip() or len(text) > MAX_JUSTIFICATION or "\0" in text:
            raise Refusal(
                Codigo.REQUISICAO_INVALIDA,
                f"Informe a justificativa: um texto de até {MAX_JUSTIFICATION} caracteres, que fica na auditoria.",
            )


def key_holder(nome: str, escopos: Iterable[Escopo]) -> Caller:
    """The caller that a new key will stand for. Its name cannot pass, in the audit, for a person or the system."""
    holder = Caller(nome.strip(), frozenset(escopos))
    if not 0 < len(holder.autor) <= MAX_NAME or not holder.autor.isprintable():
        raise Refusal(Codigo.REQUISICAO_INVALIDA, f"Dê à chave um nome de até {MAX_NAME} caracteres, em uma linha.")
    if "@" in holder.autor or holder.autor.casefold() in (SYSTEM.casefold(), LOCAL_ADMIN.autor, COMMAND_LINE):
        raise Refusal(Codigo.REQUISICAO_INVALIDA, "Escolha outro nome: este se confunde com uma pessoa ou o sistema.")
    if not holder.escopos:
        raise Refusal(Codigo.REQUISICAO_INVALIDA, f"Escolha ao menos um escopo: {', '.join(Escopo)}.")
    return holder


def digest(secret: str) -> str:
    """What is stored in a secret's place. Secrets are 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()
