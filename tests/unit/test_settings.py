import re

import msgspec
import pytest
from psycopg.conninfo import conninfo_to_dict

from entrypoints.settings import BadSetting, Settings

MINIMAL = {
    "BI_COMERCIAL_XLS_API_TOKEN": "0123456789abcdef",
    "DATASOURCES_DEFAULT_URL": "postgresql://db/bi",
    "GARAGE_ACCESS_KEY": "GK1",
    "GARAGE_SECRET_KEY": "segredo",
}


def read(**changes):
    return Settings.from_env(MINIMAL | changes)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("BI_COMERCIAL_XLS_API_TOKEN", ""),
        ("BI_COMERCIAL_XLS_API_TOKEN", "curto"),
        ("DATASOURCES_DEFAULT_URL", "mysql://ana:senha@db/bi"),
        ("PORT", "70000"),
        ("S3_FILE_STORAGE", "DISCO"),
        ("GARAGE_SECRET_KEY", ""),
        ("GARAGE_ENDPOINT", "garage:3900"),
        ("GARAGE_ENDPOINT", "http://garage:porta"),
        ("GARAGE_BUCKET", "Com Espaço"),
        ("REDIS_URL", "localhost"),
        ("DATA_MINIMA", "10/08/2025"),
        ("LEITURA_ANONIMA", "talvez"),
        ("PROCESSAMENTO_CONCORRENCIA", "-1"),
        ("APP_ENV", "DEVEL"),
        ("AUTH_ADMINS", "example.com"),
        ("CORS_ORIGENS", "*"),
    ],
)
def test_a_bad_value_is_named_and_not_shown(name, value):
    with pytest.raises(BadSetting, match=f"^{name} .*$") as raised:
        read(**{name: value})
    assert not value or value not in raised.value.message


def test_half_of_a_pair_is_refused():
    with pytest.raises(BadSetting, match="TELEGRAM_CHAT_ID"):
        read(TELEGRAM_BOT_TOKEN="1:a")
    with pytest.raises(BadSetting, match="FIREBASE_API_KEY"):
        read(FIREBASE_PROJECT_ID="bi")


def test_psql_needs_no_keys():
    assert read(S3_FILE_STORAGE="PSQL", GARAGE_ACCESS_KEY="", GARAGE_SECRET_KEY="").garage_access_key == ""


def test_a_garage_variable_falls_back_to_its_s3_twin():
    settings = read(S3_BUCKET="antigo", S3_ACCESS_KEY="outra")
    assert (settings.garage_bucket, settings.garage_access_key) == ("antigo", "GK1")


def test_values_are_read_as_people_write_them():
    settings = read(AUTH_ADMINS="Ana@example.com, @example.org", PUBLIC_URL="https://bi.test/", LEITURA_ANONIMA="False")
    assert settings.auth_admins == ("ana@example.com", "@example.org")
    assert (settings.public_url, settings.leitura_anonima) == ("https://bi.test", False)
    assert "segredo" not in repr(settings)


@pytest.mark.parametrize(
    ("url", "user", "password"),
    [
        ("postgresql://ana:a%20%2B%26%40@db:5433/bi", "", ""),
        ("postgresql://ana@db:5433/bi?password=a%20+%26@", "", ""),
        ("postgresql://outro:x@db:5433/bi", "ana", "a +&@"),
        ("jdbc:postgresql://db:5433/bi?reWriteBatchedInserts=true", "ana", "a +&@"),
        ("jdbc:postgresql://db:5433/bi?user=ana&password=a+%2B%26@", "", ""),
    ],
)
def test_the_database_is_named_in_either_style(url, user, password):
    settings = read(
        DATASOURCES_DEFAULT_URL=url, DATASOURCES_DEFAULT_USERNAME=user, DATASOURCES_DEFAULT_PASSWORD=password
    )
    expected = {"host": "db", "port": "5433", "dbname": "bi", "user": "ana", "password": "a +&@"}
    assert conninfo_to_dict(settings.database_url) == expected


def test_the_docs_list_every_variable_with_its_default(pytestconfig):
    page = (pytestconfig.rootpath / "docs/configuration.md").read_text()
    documented = dict(re.findall(r"^\| `([A-Z0-9_]+)` \| `?(.*?)`? ?\|", page, re.MULTILINE))

    def shown(field):
        default = field.default
        return "required" if field.required else str(default).lower() if type(default) is bool else str(default or "")

    assert documented == {field.name.upper(): shown(field) for field in msgspec.structs.fields(Settings)}
