"""What the product writes, it also loads: through the command line and the API."""

from decimal import Decimal
from email.message import EmailMessage
from io import BytesIO

import openpyxl

from domain.layouts import PROFILES
from domain.tipo import TipoArquivo
from tests.support.access import key_client
from tests.support.system import cli

TOTALS = {
    "quantidade FROM bi_movimento": ("Quantidade", "Relatório 18"),
    "valor_total FROM bi_movimento": ("Valor Total", "Relatório 18"),
    "margem FROM bi_movimento": ("Margem", "Margem - dia", "Margem consolidada"),
    "custo_total FROM bi_movimento": ("Custo Total", "Margem - dia", "Margem consolidada"),
    "estoque FROM bi_custo_inventario": ("Estoque", "Margem consolidada"),
    "valor_total FROM bi_compra": ("Valor Total", "Compras"),
    "valor FROM bi_meta": ("Meta", "Metas", "Meta por vendedor"),
    "cota FROM bi_cota_petrobras": ("Cota", "Cotas Petrobras"),
    "bicos FROM bi_posto, jsonb_to_recordset(produtos) AS p(bicos int)": ("Qtde de Bico", "Postos"),
    "capacidade_m3 FROM bi_trr": ("Capacidade Total", "TRR"),
}


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def records(content):
    sheets = (list(sheet.values) for sheet in openpyxl.load_workbook(BytesIO(content)))
    return [dict(zip(header, row, strict=True)) for header, *rows in sheets for row in rows]


def test_the_samples_load_as_one_lote_and_the_tables_have_their_totals(module_system, tmp_path):
    assert cli("samples", tmp_path).returncode == 0

    items = module_system.load(files(tmp_path))

    assert {item["tipoArquivo"]: (item["status"], item["avisos"], item["linhasIgnoradas"]) for item in items} == (
        dict.fromkeys(TipoArquivo, ("SUCESSO", 0, 0))
    )
    read = {name.removesuffix(".xlsx"): records(content) for name, content in files(tmp_path).items()}
    for selection, (header, *names) in TOTALS.items():
        total = sum(Decimal(str(record.get(header, 0))) for name in names for record in read[name])
        assert module_system.sql(f"SELECT sum({selection.replace(' FROM', ') FROM')}") == [(total,)], selection
    assert any(record["CFOP"] == "1661" for record in read["Relatório 18"])


def test_a_seed_gives_the_same_bytes_and_no_file_is_replaced_unasked(tmp_path):
    cli("samples", tmp_path, "--rows", 5)
    first = files(tmp_path)

    refused = cli("samples", tmp_path, "--rows", 6)
    assert (refused.returncode, "--force" in refused.stderr, files(tmp_path)) == (1, True, first)

    (tmp_path / "TRR.xlsx").write_text("old")
    cli("samples", tmp_path, "--rows", 5, "--force")
    assert files(tmp_path) == first


def template(system, tipo):
    response = system.anonymous.get(f"/api/xls/modelos/{tipo}").raise_for_status()
    assert response.headers["Content-Type"] == "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
    message = EmailMessage()
    message["Content-Disposition"] = response.headers["Content-Disposition"]
    return message.get_filename(), response.content


def test_each_template_is_detected_and_sent_empty_is_ignored(module_system):
    templates = {tipo: template(module_system, tipo) for tipo in TipoArquivo}
    items = module_system.load(dict(templates.values()))
    assert {item["tipoArquivo"]: (item["nomeArquivo"], item["status"]) for item in items} == {
        tipo: (name, "IGNORADO") for tipo, (name, _) in templates.items()
    }


def test_codes_and_documents_are_text_columns(module_system):
    sheet = openpyxl.load_workbook(BytesIO(template(module_system, "COMPRAS")[1])).active
    formats = {
        x: each.number_format for each in sheet.column_dimensions.values() for x in range(each.min, each.max + 1)
    }
    shown = {cell.value: formats[cell.column] for cell in sheet[1]}
    assert [shown[header] for header in ("Filial", "Nota", "CNPJ Fornecedor", "Data")] == ["@", "@", "@", "dd/mm/yyyy"]


def test_a_template_follows_the_mapping_and_is_still_detected(system):
    tipo, column = "POSTOS", "distribuidor"
    mapping = {"revisao": 0, "colunas": {column: ["=Nosso nome"]}, "justificativa": "Cabeçalho do ERP"}
    key_client(system, "admin").put(f"/admin/mapeamentos/{tipo}", json=mapping).raise_for_status()

    name, content = template(system, tipo)

    headers = next(openpyxl.load_workbook(BytesIO(content)).active.values)
    assert headers.index("=Nosso nome") == [field.column for field in PROFILES[tipo].layouts[0].fields].index(column)
    assert [(item["tipoArquivo"], item["status"]) for item in system.load({name: content})] == [(tipo, "IGNORADO")]


def test_there_is_no_template_of_an_unknown_tipo(module_system):
    response = module_system.anonymous.get("/api/xls/modelos/OUTRO")
    assert (response.status_code, response.json()["codigo"]) == (404, "nao_encontrado")
