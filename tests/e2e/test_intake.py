"""Uploads over HTTP. No worker runs, so what is accepted stays as the request left it."""

import datetime as dt
import hashlib
import io
import itertools
import re
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote
from uuid import UUID

import pytest

from application.ports.clock import BUSINESS_ZONE
from tests.support import over_limit
from tests.support.objects import objects_of
from tests.support.planilhas import HEADER, goals, padded, workbook
from tests.support.system import zipped
from tests.support.waiting import eventually

ROUTE = "/api/xls/processar"
MIB = 1024 * 1024
_amounts = itertools.count(1)


def fresh():
    return goals(next(_amounts))


@pytest.fixture(scope="module")
def system(new_system):
    with new_system(workers=0) as system:
        yield system


def everything(system):
    tables = ("xls_processamento", "xls_conjunto_lote", "xls_item_lote", "xls_objeto_anunciado")
    return [system.sql(f"SELECT count(*) FROM {table}") for table in tables], objects_of(system.env)


@pytest.fixture
def keeps_nothing(system):
    before = everything(system)
    yield
    assert everything(system) == before


def problem(response, status, codigo):
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    body = response.json()
    assert (body["status"], body["codigo"]) == (status, codigo)
    assert body["detail"]
    return body


def test_a_bare_workbook_is_a_lote_of_one_kept_on_both_sides(system):
    content = fresh()
    response = system.upload({"Metas de março.xlsx": content})

    body = response.json()
    assert (response.status_code, response.headers["location"]) == (202, f"/api/comercial/lotes/{body['lote']}")
    id = body["itens"][0]["id"]
    item = {"nomeArquivo": "Metas de março.xlsx", "tipoArquivo": "META", "status": "PENDENTE", "duplicado": False}
    assert body == {"lote": body["lote"], "total": 1, "duplicados": 0, "itens": [{"id": id, **item}], "descartados": []}
    key = f"{dt.datetime.now(BUSINESS_ZONE):%Y/%m}/{hashlib.sha256(content).hexdigest()}.xlsx"
    query = "SELECT arquivo_bytes, objeto_chave, objeto_tamanho_bytes FROM xls_processamento WHERE id = %s"
    assert system.sql(query, [id]) == [(content, key, len(content))]
    assert key in objects_of(system.env)


def test_files_that_are_not_for_loading_are_set_aside(system):
    aside = {"a/~$metas.xlsx": b"lock", "#metas.xlsx": fresh(), "__MACOSX/a/x": b"", "._metas.xlsx": b"\0\5"}
    aside |= {"nota.pdf": b"%PDF-1.7", "Thumbs.db": bytes(range(256))}

    body = system.upload({"a/b/metas.xlsx": fresh(), **aside}).json()

    assert [item["nomeArquivo"] for item in body["itens"]] == ["metas.xlsx"]
    assert [each["nomeArquivo"] for each in body["descartados"]] == [name.split("/")[-1] for name in aside]
    assert body["descartados"][0]["motivo"] == "arquivo temporário do Excel"


def test_the_order_is_by_tipo_then_time_then_name(system):
    by_seller = workbook([[*HEADER, "Tipo de meta"], ["09/2025", "Ana", 1, "MARGEM"]])
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, day, content in [("f", 1, by_seller), ("c", 3, fresh()), ("b", 3, fresh()), ("z", 2, fresh())]:
            archive.writestr(zipfile.ZipInfo(f"meta {name}.xlsx", (2025, 9, day, 0, 0, 0)), content)

    body = system.upload({"lote.zip": file.getvalue()}).json()

    query = "SELECT nome_arquivo, ordem_lote FROM xls_processamento WHERE conjunto_id = %s ORDER BY ordem"
    names, turns = zip(*system.sql(query, [body["lote"]]), strict=True)
    assert list(names) == [item["nomeArquivo"] for item in body["itens"]] == [f"meta {x}.xlsx" for x in "zbcf"]
    assert len(set(turns)) == 1


def test_a_workbook_twice_in_a_zip_is_stored_once(system):
    content = fresh()
    body = system.upload({"meta a.xlsx": content, "meta b.xlsx": content}).json()

    first, second = body["itens"]
    assert (body["total"], body["duplicados"], first["duplicado"], second["duplicado"]) == (2, 1, False, True)
    assert first["id"] == second["id"]


@pytest.mark.parametrize("route", [ROUTE, "/api/xls/conferir"])
def test_a_known_workbook_is_a_duplicate_under_any_name(system, route):
    content = fresh()
    [first] = system.upload({"meta.xlsx": content}).json()["itens"]
    [again] = system.upload({"download (1).xlsx": content}, route).raise_for_status().json()["itens"]
    assert (again["id"], again["tipoArquivo"], again["duplicado"]) == (first["id"], "META", True)


def test_racing_requests_accept_each_workbook_once(system):
    contents = [padded(fresh(), 200_000) for _ in range(4)]
    lotes = [{f"meta {n}.xlsx": contents[(n + turn) % 4] for n in range(4)} for turn in range(8)]

    with ThreadPoolExecutor(8) as threads:
        itens = [item for reply in threads.map(system.upload, lotes) for item in reply.json()["itens"]]

    accepted = [item["id"] for item in itens if not item["duplicado"]]
    assert sorted(accepted) == sorted({item["id"] for item in itens})
    assert len(accepted) == 4
    assert {system.client.get(f"/api/comercial/processamentos/{id}/arquivo").content for id in accepted} == {*contents}


@pytest.mark.usefixtures("keeps_nothing")
class TestRefusals:
    def test_every_file_at_fault_is_named_at_once(self, system):
        files = {"metas.xlsx": fresh(), "x.xlsx": fresh(), "m.xlsx": b"<html><table>", "vazio.xlsx": b""}
        body = problem(system.upload(files), 400, "arquivo_malformado")
        assert {each["nomeArquivo"]: each["codigo"] for each in body["arquivos"]} == {
            "x.xlsx": "tipo_desconhecido",
            "m.xlsx": "arquivo_malformado",
            "vazio.xlsx": "arquivo_malformado",
        }

    @pytest.mark.parametrize(
        ("files", "codigo"),
        [
            ({"a.zip": b"%PDF-1.7"}, "zip_invalido"),
            ({"a.zip": zipped({"metas.xlsx": goals(0)})[:-30]}, "zip_invalido"),
            ({"metas.xlsx": goals(0), "b.zip": zipped({"metas.xlsx": goals(0)})}, "zip_invalido"),
            (over_limit.lying_zip(), "zip_invalido"),
            ({"a.zip": zipped({})}, "lote_vazio"),
            ({"a.pdf": b"%PDF-1.7", "~$metas.xlsx": b"lock"}, "lote_vazio"),
            ({"~$metas.xlsx": b"lock"}, "lote_vazio"),
            ({"metas.csv": b"a;b\n1;2\n"}, "arquivo_malformado"),
            ({"sem nome.xlsx": goals(0)}, "tipo_desconhecido"),
        ],
    )
    @pytest.mark.parametrize("route", [ROUTE, "/api/xls/conferir"])
    def test_of_content(self, system, route, files, codigo):
        problem(system.upload(files, route), 400, codigo)

    @pytest.mark.parametrize(
        "request_",
        [
            {},
            {"json": {"arquivo": "x"}},
            {"files": {"outro": ("metas.xlsx", goals(0))}},
            {"files": {"arquivo": (None, "texto")}},
            {"files": {"arquivo": ("metas.xlsx", goals(0))}, "data": {"tipo": "META"}},
            {"files": [("arquivo", ("metas.xlsx", goals(0)))] * 2},
            {"content": b"--x\r\n", "headers": {"content-type": "multipart/form-data; boundary=x"}},
            {"content": b"--x--\r\n", "headers": {"content-type": "multipart/form-data; boundary=x"}},
            {"content": b"--x--\r\n", "headers": {"content-type": "multipart/form-data"}},
        ],
    )
    def test_of_the_form(self, system, request_):
        problem(system.client.post(ROUTE, **request_), 400, "requisicao_invalida")

    @pytest.mark.parametrize(("token", "size", "status"), [("errada", 1000, b"401"), (None, 50 * MIB + 1, b"413")])
    def test_before_the_body_is_read(self, system, token, size, status):
        url = system.client.base_url
        with socket.create_connection((url.host, url.port), timeout=30) as connection:
            connection.sendall(
                f"POST {ROUTE} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token or system.token}\r\n"
                f"Content-Type: multipart/form-data; boundary=x\r\nContent-Length: {size}\r\n\r\n".encode()
            )
            assert connection.recv(100).split()[1] == status

    def test_of_a_body_that_announces_no_size(self, system):
        start = b'--x\r\nContent-Disposition: form-data; name="arquivo"; filename="a.zip"\r\n\r\n'
        chunks = itertools.chain([start], itertools.repeat(bytes(MIB), 51))
        response = system.client.post(
            ROUTE, content=chunks, headers={"content-type": "multipart/form-data; boundary=x"}
        )
        assert "50 MiB" in problem(response, 413, "limite_excedido")["detail"]

    @pytest.mark.parametrize("name", list(over_limit.UPLOADS))
    def test_past_a_limit(self, system, name):
        problem(system.upload(over_limit.UPLOADS[name]()), 413, "limite_excedido")

    def test_a_failure_after_the_objects_are_written(self, system):
        system.sql("ALTER TABLE xls_item_lote ADD CONSTRAINT falha CHECK (false) NOT VALID")
        try:
            body = problem(system.upload({"meta a.xlsx": fresh(), "meta b.xlsx": fresh()}), 500, "falha_interna")
        finally:
            system.sql("ALTER TABLE xls_item_lote DROP CONSTRAINT falha")
        assert "xls_item_lote" not in str(body)
        eventually(lambda: not system.sql("SELECT true FROM xls_objeto_anunciado"))


@pytest.mark.parametrize(
    ("disposition", "name"),
    [
        ('filename="C:\\Users\\ana\\metas à vista.xlsx"'.encode(), "metas à vista.xlsx"),
        (b"filename=\"=?utf-8?B?eA==?=\"; filename*=utf-8''metas%20mar%C3%A7o.xlsx", "metas março.xlsx"),
        ('filename="metas março.xlsx"'.encode("cp1252"), "metas mar\ufffdo.xlsx"),
        (b'filename="../../metas%22%0D%0A.xlsx"', 'metas".xlsx'),
    ],
)
def test_a_name_is_only_text_however_a_client_writes_it(system, disposition, name):
    body = b'--x\r\nContent-Disposition: form-data; name="arquivo"; %b\r\n\r\n%b\r\n--x--\r\n' % (disposition, fresh())
    response = system.client.post(ROUTE, content=body, headers={"content-type": "multipart/form-data; boundary=x"})

    [item] = response.json()["itens"]
    assert item["nomeArquivo"] == name
    download = system.client.get(f"/api/comercial/processamentos/{item['id']}/arquivo")
    assert download.headers["content-disposition"] == f"attachment; filename*=UTF-8''{quote(name)}"


@pytest.mark.parametrize(
    ("method", "path", "status", "codigo"),
    [
        ("GET", "/api/nada", 404, "nao_encontrado"),
        ("DELETE", "/api/comercial/processamentos", 405, "requisicao_invalida"),
        ("GET", "/api/comercial/processamentos/abc", 404, "nao_encontrado"),
        ("GET", "/api/comercial/processamentos/987654", 404, "nao_encontrado"),
        ("GET", "/api/comercial/processamentos/987654/logs", 404, "nao_encontrado"),
        ("GET", "/api/comercial/processamentos/987654/problemas?formato=xlsx", 404, "nao_encontrado"),
        ("GET", "/api/comercial/processamentos/987654/arquivo", 404, "nao_encontrado"),
        ("POST", "/api/comercial/processamentos/987654/reprocessar", 404, "nao_encontrado"),
        ("GET", f"/api/comercial/processamentos/{10**30}", 404, "nao_encontrado"),
        ("GET", f"/api/comercial/processamentos?page={10**30}", 400, "requisicao_invalida"),
        ("GET", "/api/comercial/processamentos?page=-1", 400, "requisicao_invalida"),
        ("GET", "/api/comercial/processamentos?size=201", 400, "requisicao_invalida"),
        ("GET", "/api/comercial/processamentos?status=BOM", 400, "requisicao_invalida"),
        ("GET", "/api/comercial/processamentos?busca=a%00", 400, "requisicao_invalida"),
        ("GET", f"/api/comercial/lotes/{UUID(int=1)}?aguardar=60", 404, "nao_encontrado"),
        ("GET", f"/api/comercial/lotes/{UUID(int=1)}?aguardar=61", 400, "requisicao_invalida"),
        ("GET", f"/api/comercial/lotes/{UUID(int=1)}?aguardar=nan", 400, "requisicao_invalida"),
        ("POST", f"/api/comercial/lotes/{UUID(int=1)}/reprocessar", 404, "nao_encontrado"),
    ],
)
def test_every_error_is_a_problem(system, method, path, status, codigo):
    problem(system.client.request(method, path), status, codigo)


def test_the_docs_page_loads_only_from_this_host(system):
    page = system.anonymous.get("/docs")
    sources = re.findall(r'(?:src|href)="([^"]+)"', page.text)
    assert len(sources) == 4
    assert all(source.startswith("/docs/") and system.anonymous.get(source).is_success for source in sources)


def test_openapi_describes_the_upload_and_its_errors(system):
    document = system.anonymous.get("/openapi.json").json()
    operation = document["paths"][ROUTE]["post"]
    assert list(operation["requestBody"]["content"]) == ["multipart/form-data"]
    assert {"202", "400", "401", "403", "413", "503"} <= operation["responses"].keys()
    assert list(operation["responses"]["400"]["content"]) == ["application/problem+json"]
    assert set(re.findall(r"#/components/schemas/([^']+)", str(document))) <= document["components"]["schemas"].keys()
