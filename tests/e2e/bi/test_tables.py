"""Pages and exports of the data tables, over HTTP."""

import base64
import csv
import datetime as dt
import io
import json
from decimal import Decimal
from itertools import product

import openpyxl
import psycopg
import pytest

from adapters.postgres.bi.tables import PostgresTables
from application.queries.tables import Selection
from domain.layouts import DATA_TABLES
from tests.e2e.bi.stored import get, insert, walk

LINES = list(product(["2025-09-01", "2025-09-02", "2025-10-01"], ["10", "7"], ["5", "a'%s\\"], ["P"], [1, 2, 10]))
TEXTS = ["=1+1", "+55 41", "-5", "@SOMA(A1)", "＝1", 'Posto "A", Ipê', "a=b", "007"]
BIG = Decimal("12345678901234.123456")


@pytest.fixture(scope="module")
def client(new_system):
    with new_system(workers=0) as system:
        with psycopg.connect(system.database_url) as connection:
            for line in reversed(LINES):
                key = dict(zip(("data", "filial", "nota", "produto_codigo", "sequencia"), line, strict=True))
                insert(connection, "bi_movimento", **key, quantidade=5000, valor_total=BIG, margem="-0.000001")
            for number, text in enumerate(TEXTS):
                insert(connection, "bi_produto", codigo=str(number), nome=text)
            for month in ("2025-08-01", "2025-09-01", "2025-10-01"):
                insert(connection, "bi_meta", periodo=month, vendedor="ANA", tipo_meta="VOLUME", valor=1)
            insert(connection, "bi_posto", cnpj="1", razao_social="A", produtos=f'[{{"tancagemM3": {BIG}}}]')
        yield system.client


def keys(items):
    return [(row["data"], row["filial"], row["nota"], row["produtoCodigo"], row["sequencia"]) for row in items]


def exported(client, table, **query):
    reply = client.get(f"/api/bi/{table}", params={"formato": "csv", **query})
    assert reply.headers["content-type"] == "text/csv; charset=utf-8"
    assert reply.headers["content-disposition"] == f"attachment; filename*=UTF-8''{table}.csv"
    return list(csv.reader(io.StringIO(reply.text)))


def sheet(client, table):
    return openpyxl.load_workbook(io.BytesIO(client.get(f"/api/bi/{table}?formato=xlsx").content)).active


@pytest.mark.parametrize("limit", [1, 5, 18, 36, 10_000])
def test_pages_give_each_row_once_in_the_order_of_the_key(client, limit):
    assert keys(walk(client, "/api/bi/movimento", limite=limit)) == LINES


def test_filters_hold_on_every_page(client):
    found = walk(client, "/api/bi/movimento", de="2025-09-02", ate="2025-09-30", filial=" 007", limite=4)
    assert keys(found) == [line for line in LINES if line[:2] == ("2025-09-02", "7")]


@pytest.mark.parametrize("url", ["movimento?de=&ate=&filial=&limite=&cursor=", "resumo?de=&ate=&por=", "cobertura?de="])
def test_an_empty_parameter_is_absent(client, url):
    assert client.get(f"/api/bi/{url}").raise_for_status().text == client.get(f"/api/bi/{url.partition('?')[0]}").text


def test_a_cursor_does_not_widen_the_period(client):
    cursor = get(client, "/api/bi/movimento", limite=1)["proximoCursor"]
    found = get(client, "/api/bi/movimento", de="2025-10-01", cursor=cursor)["itens"]
    assert keys(found) == LINES[24:]


def test_a_period_takes_the_months_that_it_touches(client):
    found = get(client, "/api/bi/meta", de="2025-09-15", ate="2025-09-20")["itens"]
    assert [row["periodo"] for row in found] == ["2025-09-01"]


def test_numbers_are_exact_json_numbers(client):
    text = client.get("/api/bi/movimento?limite=1").text
    assert f'"quantidade":5000,"valorUnitario":null,"valorTotal":{BIG},' in text
    assert '"margem":-0.000001,"confirmado":true,"processamentoId":1}' in text
    assert f'"produtos":[{{"tancagemM3":{BIG}}}]' in client.get("/api/bi/posto").text


@pytest.mark.parametrize("table", [name.removeprefix("bi_") for name in DATA_TABLES])
def test_every_table_has_the_same_rows_and_columns_in_each_format(client, table):
    items = get(client, f"/api/bi/{table}")["itens"]
    header, *lines = exported(client, table)
    titles, *cells = sheet(client, table).values
    assert (header[0], header[-1]) == ("id", "processamentoId")
    assert "execucaoId" not in header
    assert list(titles) == header
    assert all(list(row) == header for row in items)
    assert [line[0] for line in lines] == [row[0] for row in cells] == [row["id"] for row in items]


def test_csv_has_plain_values_and_obeys_the_filters(client):
    header, *lines = exported(client, "movimento", de="2025-10-01", filial="7")
    row = dict(zip(header, lines[0], strict=True))
    assert len(lines) == 6
    shown = [row[name] for name in ("data", "quantidade", "valorTotal", "margem", "frete", "confirmado")]
    assert shown == ["2025-10-01", "5000", str(BIG), "-0.000001", "", "true"]


def test_text_that_looks_like_a_formula_stays_text(client):
    guarded = ["'=1+1", "'+55 41", "'-5", "'@SOMA(A1)", "'＝1", 'Posto "A", Ipê', "a=b", "007"]
    assert [line[2] for line in exported(client, "produto")[1:]] == guarded
    assert [(cell.value, cell.data_type) for cell in sheet(client, "produto")["C"][1:]] == [(t, "s") for t in TEXTS]
    assert [row["nome"] for row in get(client, "/api/bi/produto")["itens"]] == TEXTS


def test_a_workbook_has_real_dates_and_numbers(client):
    header, first, *_ = sheet(client, "movimento").values
    row = dict(zip(header, first, strict=True))
    assert (row["data"].date(), row["quantidade"], row["filial"]) == (dt.date(2025, 9, 1), 5000, "10")


def made_up(*position):
    return "movimento?cursor=" + base64.urlsafe_b64encode(json.dumps(position).encode()).decode().rstrip("=")


@pytest.mark.parametrize(
    "request_",
    [
        "posto?de=2025-09-01",
        "posto?ate=2025-09-01&formato=csv",
        "meta?filial=1",
        "cliente?filial=1&formato=xlsx",
        "posto?uf=RJ",
        "movimento?filial=1&filial=2",
        "movimento?de=2025-09-02&ate=2025-09-01",
        "movimento?de=01/09/2025",
        "movimento?limite=0",
        "movimento?limite=10001",
        "movimento?formato=csv&limite=5",
        "movimento?formato=pdf",
        "movimento?cursor=é",
        "movimento?cursor=abc",
        made_up("bi_compra", ["2025-09-01", "1", "1", "P", 1]),
        made_up("bi_movimento", ["2025-09-01"]),
        made_up("bi_movimento", ["ontem", "1", "1", "P", 1]),
        made_up("bi_movimento", ["2025-09-01", "\0", "1", "P", 1]),
        made_up("bi_movimento", ["2025-09-01", "\ud800", "1", "P", 1]),
        "resumo?filial=1",
        "resumo?por=ano",
        "cobertura?de=2024-01-01&ate=2025-01-01",
    ],
)
def test_what_cannot_be_honoured_is_refused(client, request_):
    reply = client.get(f"/api/bi/{request_}")
    assert (reply.status_code, reply.json()["codigo"]) == (400, "requisicao_invalida")


@pytest.mark.parametrize(
    "route",
    [
        "/api/bi/xls_margem",
        "/api/bi/movimento_audit",
        "/api/bi/movimento/00000000-0000-7000-8000-000000000000/historico",
        "/api/comercial/processamentos/99/alteracoes",
    ],
)
def test_what_does_not_exist_is_not_found(client, route):
    reply = client.get(route)
    assert (reply.status_code, reply.json()["codigo"]) == (404, "nao_encontrado")


def test_the_document_names_the_formats_and_the_tables(client):
    document = get(client, "/openapi.json")
    operation = document["paths"]["/api/bi/{tabela}"]["get"]
    [table] = [parameter for parameter in operation["parameters"] if parameter["name"] == "tabela"]
    assert {f"bi_{name}" for name in table["schema"]["enum"]} == set(DATA_TABLES)
    for formato in ("json", "csv", "xlsx"):
        media_type = client.get(f"/api/bi/meta?formato={formato}").headers["content-type"].partition(";")[0]
        assert media_type in operation["responses"]["200"]["content"]
    assert set(document["components"]["schemas"]["Figures"]["properties"]) == set(
        get(client, "/api/bi/resumo")["total"]
    )


def test_a_new_table_needs_no_code_of_its_own(database):
    with database.connection() as connection:
        connection.execute("CALL xls_criar_tabela('bi_tanque', 'nivel_m3 numeric(20, 6), numero integer', 'numero')")
        for number in (10, 9):
            insert(connection, "bi_tanque", numero=number, nivel_m3="1.5")
    tables, selection = PostgresTables(database, database), Selection("bi_tanque")
    first = tables.page(selection, 1)
    rows = first.itens + tables.page(selection, 1, first.proximo_cursor).itens
    assert [(row["numero"], row["nivelM3"]) for row in rows] == [(9, Decimal("1.5")), (10, Decimal("1.5"))]
