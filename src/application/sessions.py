"""Telling who is calling, and signing people in and out."""

from dataclasses import dataclass
from hmac import compare_digest
from secrets import token_urlsafe

from application.ports.access import AccessLog, Identities, Keys, Links, Purpose, Sessions
from domain.access import ENVIRONMENT, LOCAL_ADMIN, SESSION_LIFE, Caller, Roles, Session, Via, digest
from domain.errors import Codigo, Refusal, Unavailable

SIGN_IN_LINK_PATH = "/entrar/link"


@dataclass
class Authenticate:
    """A session holds no rights: they are looked up on each request, so it ends when its source loses access."""

    keys: Keys
    sessions: Sessions
    roles: Roles
    environment_token: str

    def key(self, key: str) -> Caller | None:
        if compare_digest(digest(key), digest(self.environment_token)):
            return ENVIRONMENT
        return self.keys.holder(digest(key))

    def session(self, token: str) -> Caller | None:
        match self.sessions.find(digest(token)):
            case Session(Via.CHAVE, key_digest):
                return self.keys.holder(key_digest)
            case Session(Via.AMBIENTE, seal) if seal == _seal(token, self.environment_token):
                return ENVIRONMENT
            case Session(Via.FIREBASE, email):
                return self.roles.caller(email)
            case Session(Via.LINK):
                return LOCAL_ADMIN
        return None


def _seal(token: str, environment_token: str) -> str:
    """A person chose the environment's token, so its plain digest could be guessed from a backup."""
    return digest(token + environment_token)


@dataclass
class SignIn:
    """Each way in returns the token of a new session. `address` is the client's, for the access log."""

    authenticate: Authenticate
    sessions: Sessions
    links: Links
    identities: Identities
    log: AccessLog

    def with_key(self, key: str, address: str) -> str:
        caller = self.authenticate.key(key)
        if caller is None:
            raise Refusal(Codigo.NAO_AUTENTICADO, "Chave desconhecida ou revogada. Confira se a copiou inteira.")
        token = token_urlsafe()
        session = Session(Via.AMBIENTE, _seal(token, key)) if caller is ENVIRONMENT else Session(Via.CHAVE, digest(key))
        return self._open(token, session, caller, address)

    def with_firebase(self, id_token: str, address: str) -> str:
        try:
            email = self.identities.verified_email(id_token)
        except Unavailable as error:
            detail = "O serviço não conseguiu falar com o Firebase. Tente de novo, ou entre com uma chave."
            raise Refusal(Codigo.ARMAZENAMENTO_INDISPONIVEL, detail) from error
        if email is None:
            raise Refusal(Codigo.NAO_AUTENTICADO, "Não foi possível entrar. Confirme o seu e-mail e tente de novo.")
        caller = self.authenticate.roles.caller(email)
        if caller is None:
            self.log.note(email, "entrada_recusada", Via.FIREBASE, address)
            raise Refusal(Codigo.SEM_PERMISSAO, "Este e-mail não tem acesso. Peça a um administrador que o inclua.")
        return self._open(token_urlsafe(), Session(Via.FIREBASE, caller.autor), caller, address)

    def with_link(self, link_token: str, address: str) -> str:
        if self.links.take(digest(link_token), Purpose.SIGN_IN) is None:
            raise Refusal(Codigo.NAO_ENCONTRADO, "Este link de entrada já foi usado ou expirou. Entre com uma chave.")
        return self._open(token_urlsafe(), Session(Via.LINK), LOCAL_ADMIN, address)

    def out(self, token: str, caller: Caller, address: str) -> None:
        self.sessions.close(digest(token))
        self.log.note(caller.autor, "sair", "", address)

    def _open(self, token: str, session: Session, caller: Caller, address: str) -> str:
        self.log.note(caller.autor, "entrar", session.via, address)
        self.sessions.open(digest(token), session, SESSION_LIFE)
        return token


@dataclass
class IssueSignInLink:
    links: Links

    def __call__(self, base_url: str) -> str:
        """An address that signs one browser in as an administrator, once."""
        token = token_urlsafe()
        self.links.add(digest(token), Purpose.SIGN_IN, None, SESSION_LIFE, LOCAL_ADMIN.autor)
        return f"{base_url}{SIGN_IN_LINK_PATH}?token={token}"


@dataclass
class LogDownload:
    log: AccessLog

    def __call__(self, processamento_id: int, caller: Caller, address: str) -> None:
        self.log.note(caller.autor, "baixar_original", f"processamento {processamento_id}", address)
