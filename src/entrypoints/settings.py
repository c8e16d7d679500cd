"""The environment variables, read once at start-up. Each is its field's name in upper case."""

import datetime as dt
import os
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_origin, get_type_hints
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import msgspec
from click import ClickException
from msgspec import Meta, Struct

from domain.storage import StorageMode


class BadSetting(ClickException):
    """Stops any command with one line that names the variable, and never its value."""


Positive = Annotated[int, Meta(ge=1, description="a whole number above zero")]
Flag = Annotated[bool, Meta(description="true or false")]
HttpUrl = Annotated[str, Meta(pattern=r"^https?://[^/\s?#]+[^\s?#]*$", description="an http:// or https:// address")]
Origin = Annotated[str, Meta(pattern=r"^https?://[^/\s?#@]+$")]
People = Annotated[
    tuple[Annotated[str, Meta(pattern=r"^[^@\s]*@[^@\s]+$")], ...],
    Meta(description="addresses or @domains, separated by commas"),
]


class Settings(Struct, frozen=True, kw_only=True):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=1, le=65535, description="a port, from 1 to 65535")] = 8080
    bi_comercial_xls_api_token: Annotated[str, Meta(min_length=16, description="at least 16 characters")]

    datasources_default_url: Annotated[
        str, Meta(pattern=r"^(jdbc:)?postgres(ql)?://", description="a postgresql:// or jdbc:postgresql:// address")
    ]
    datasources_default_username: str = ""
    datasources_default_password: str = ""
    redis_url: Annotated[str, Meta(pattern=r"^(rediss?|unix)://", description="a redis:// address")] = (
        "redis://localhost:6379"
    )

    s3_file_storage: Annotated[StorageMode, Meta(description="PSQL, PSQL_GARAGE or GARAGE")] = StorageMode.PSQL_GARAGE
    garage_endpoint: Annotated[Origin, Meta(description="an http:// or https:// address, with no path")] = (
        "http://localhost:3900"
    )
    garage_region: str = "garage"
    garage_bucket: Annotated[
        str, Meta(pattern=r"^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$", description="a bucket's name, in lower case")
    ] = "vantroba"
    garage_access_key: str = ""
    garage_secret_key: str = ""
    garage_criar_bucket: Flag = False

    telegram_bot_token: str = ""
    telegram_chat_id: str = ""
    telegram_api_url: HttpUrl = "https://api.telegram.org"

    processamento_concorrencia: Positive = 4
    processamento_memoria_mb: Positive = 2048
    processamento_timeout_s: Positive = 600
    app_recovery_enabled: Flag = True

    data_minima: Annotated[dt.date, Meta(description="a date, as YYYY-MM-DD")] = dt.date(2025, 8, 10)
    app_env: Annotated[Literal["prod", "dev"], Meta(description="prod or dev")] = "prod"
    public_url: HttpUrl = ""
    leitura_anonima: Flag = True

    firebase_project_id: str = ""
    firebase_api_key: str = ""
    firebase_jwks_url: HttpUrl = (
        "https://www.googleapis.com/service_accounts/v1/jwk/securetoken@system.gserviceaccount.com"
    )
    auth_admins: People = ()
    auth_operadores: People = ()
    auth_leitores: People = ()
    cors_origens: Annotated[
        tuple[Origin, ...], Meta(description="origins such as https://bi.example.com, separated by commas")
    ] = ()

    def __post_init__(self) -> None:
        if self.s3_file_storage.writes_garage or self.garage_access_key or self.garage_secret_key:
            self._require("garage_access_key", "garage_secret_key", when="to reach Garage")
        if self.telegram_bot_token or self.telegram_chat_id:
            self._require("telegram_bot_token", "telegram_chat_id", when="to send to Telegram")
        if self.firebase_project_id or self.firebase_api_key:
            self._require("firebase_project_id", "firebase_api_key", when="to sign in with Firebase")

    def __repr__(self) -> str:
        """Keeps the secrets out of logs and tracebacks."""
        return "Settings(...)"

    def _require(self, *names: str, when: str) -> None:
        for name in names:
            if not getattr(self, name):
                raise BadSetting(f"{name.upper()} is required {when}")

    @property
    def dev(self) -> bool:
        return self.app_env == "dev"

    @property
    def database_url(self) -> str:
        """As libpq takes it, with the user name and password."""
        address, _, query = self.datasources_default_url.removeprefix("jdbc:").partition("?")
        jdbc = self.datasources_default_url.startswith("jdbc:")
        # A plus is a space to Java, and a plus to libpq.
        options = dict(parse_qsl(query if jdbc else query.replace("+", "%2B")))
        if jdbc:
            # The rest tunes the Java driver, and libpq refuses what it does not know.
            tls = {"sslmode": "verify-full"} if options.get("ssl") == "true" else {}
            options = tls | {name: options[name] for name in options.keys() & _SHARED_WITH_JDBC}
        given = {"user": self.datasources_default_username, "password": self.datasources_default_password}
        options |= {name: value for name, value in given.items() if value}
        return f"{address}?{urlencode(options, quote_via=quote)}" if options else address

    @classmethod
    def from_env(cls, env: Mapping[str, str] = os.environ) -> Settings:
        """An empty variable counts as unset."""
        values = {}
        kinds = get_type_hints(cls, include_extras=True)
        for field in msgspec.structs.fields(cls):
            name = field.name.upper()
            if text := (env.get(name) or env.get(name.replace("GARAGE_", "S3_"), "")).strip():
                values[field.name] = _parse(name, text, kinds[field.name])
            elif field.required:
                raise BadSetting(f"{name} is required")
        return cls(**values)


_SHARED_WITH_JDBC = {"user", "password", "options", "sslmode", "sslcert", "sslkey", "sslrootcert", "sslpassword"}


def _parse(name: str, text: str, kind: Any) -> Any:
    if kind is str:
        return text
    try:
        if get_origin(kind.__origin__) is tuple:
            return msgspec.convert([_tidy(item).lower() for item in re.findall(r"[^,;\s]+", text)], kind)
        return msgspec.convert(_tidy(text), kind, strict=False)
    except ValueError:
        raise BadSetting(f"{name} must be {kind.__metadata__[-1].description}") from None


def _tidy(text: str) -> str:
    """Takes the last slash off a web address. Raises `ValueError` if its port is no number."""
    if text.startswith(("http://", "https://", "redis://", "rediss://")):
        _ = urlsplit(text).port
        return text.rstrip("/")
    return text
