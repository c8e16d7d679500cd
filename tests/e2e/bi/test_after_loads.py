"""Changes, history and coverage, after real loads and an undo."""

import datetime as dt
from types import SimpleNamespace

import pytest
import schemathesis

from tests.e2e.bi.stored import get, walk
from tests.support.saving import workbook

SALES = ["Filial", "Data", "Nota", "Cód. Produto", "Quantidade", "Valor Total", "CNPJ", "Cliente", "Cód. Vendedor"]
MARGIN = [*SALES[:6], "Custo Total", "Margem"]
BUYER = "11222333000181"


def day(number):
    return dt.date(2025, 9, number)


def report(buyer, *lines):
    rows = [[branch, day(on), invoice, 1, 10, value, BUYER, buyer, None] for branch, on, invoice, value in lines]
    return {"Vendas": [SALES, *rows]}


@pytest.fixture(scope="module")
def story(module_system):
    """A report, its revision, a margin, and a wrong report that is undone."""
    system = module_system

    def load(name, sheets):
        [item] = system.load({name: workbook(sheets)})
        assert item["status"] == "SUCESSO", item
        return item["id"]

    first = load("Relatório 1.xlsx", report("Ipê", (1, 1, 11, 50), (1, 1, 12, 60), (1, 3, 13, 70), (2, 2, 21, 80)))
    revised = load("Relatório 2.xlsx", report("Ipê Ltda", (1, 1, 11, 55), (1, 3, 13, 70), (1, 3, 14, 90)))
    costs = [[1, day(1), 11, 1, 10, 55, 50, 5], [2, day(4), 22, 1, 10, 40, 38, 2]]
    margin = load("Margem - dia.xlsx", {"Margem": [MARGIN, *costs]})
    wrong = load("Relatório 3.xlsx", report("Ipê Ltda", (1, 3, 13, 7), (1, 3, 15, 1), (3, 3, 31, 1)))
    key = system.cli("keys", "create", "--name", "gerente", "--scope", "admin").stdout.strip()
    system.client.post(
        f"/admin/processamentos/{wrong}/desfazer",
        json={"justificativa": "Arquivo errado."},
        headers={"Authorization": f"Bearer {key}"},
    ).raise_for_status()
    purchase = [1, day(2), 5, 1, 10, 45, BUYER, "Refinaria"]
    bought = load("Compras.xlsx", {"Compras": [[*SALES[:7], "Fornecedor"], purchase]})
    return SimpleNamespace(
        client=system.client, first=first, revised=revised, margin=margin, wrong=wrong, bought=bought
    )


def changes(story, upload, **query):
    return walk(story.client, f"/api/comercial/processamentos/{upload}/alteracoes", **query)


def told(story, upload, column="valorTotal", **query):
    return [
        (c["tipoAlteracao"], c["chave"]["nota"], *(row and row[column] for row in (c["antes"], c["depois"])))
        for c in changes(story, upload, tabela="bi_movimento", **query)
    ]


def versions(story, upload, invoice):
    [row] = [change["id"] for change in changes(story, upload) if change["chave"].get("nota") == invoice]
    return get(story.client, f"/api/bi/movimento/{row}/historico")["itens"]


def steps(found):
    return [
        (v["tipoAlteracao"], v["processamentoId"], v["aoDesfazer"], v["dados"] and v["dados"]["valorTotal"])
        for v in found
    ]


def test_an_upload_keeps_its_inserts_whatever_became_of_the_rows(story):
    assert told(story, story.first) == [
        ("INSERCAO", "11", None, 50),
        ("INSERCAO", "12", None, 60),
        ("INSERCAO", "21", None, 80),
        ("INSERCAO", "13", None, 70),
    ]


def test_a_revision_shows_before_and_after(story):
    assert told(story, story.revised) == [
        ("INSERCAO", "14", None, 90),
        ("ALTERACAO", "11", 50, 55),
        ("REMOCAO", "12", 60, None),
    ]
    updates = changes(story, story.revised, tipo="ALTERACAO")
    assert [(c["tabela"], c["campos"]) for c in updates] == [("bi_movimento", ["valorTotal"]), ("bi_cliente", ["nome"])]
    assert updates[0]["depois"]["margem"] is None, "the margin came later"


def test_a_margin_shows_what_it_did_to_the_sales(story):
    assert told(story, story.margin, "margem") == [("INSERCAO", "22", None, 2), ("ALTERACAO", "11", None, 5)]
    assert {change["tabela"] for change in changes(story, story.margin)} == {"bi_movimento"}


def test_an_undone_upload_shows_what_it_did_and_not_its_undoing(story):
    assert told(story, story.wrong) == [
        ("INSERCAO", "15", None, 1),
        ("INSERCAO", "31", None, 1),
        ("ALTERACAO", "13", 70, 7),
        ("REMOCAO", "14", 90, None),
    ]
    assert all(change["desfeitaEm"] for change in changes(story, story.wrong))


@pytest.mark.parametrize("name", ["first", "revised", "margin", "bought"])
def test_changes_agree_with_the_counts_at_any_page_size(story, name):
    upload = getattr(story, name)
    whole = changes(story, upload)
    assert changes(story, upload, limite=1) == changes(story, upload, limite=2) == whole
    counts = get(story.client, f"/api/comercial/processamentos/{upload}")["tabelas"]
    kinds = {"inseridas": "INSERCAO", "atualizadas": "ALTERACAO", "removidas": "REMOCAO"}
    counted = [(table, kinds[kind]) for table in counts for kind in kinds for _ in range(counts[table][kind])]
    assert sorted((change["tabela"], change["tipoAlteracao"]) for change in whole) == sorted(counted)


def test_history_follows_a_row_through_updates_and_removal(story):
    assert steps(versions(story, story.first, "11")) == [
        ("INSERCAO", story.first, False, 50),
        ("ALTERACAO", story.revised, False, 55),
        ("ALTERACAO", story.margin, False, 55),
    ]
    assert steps(versions(story, story.first, "12")) == [
        ("INSERCAO", story.first, False, 60),
        ("REMOCAO", story.revised, False, None),
    ]


@pytest.mark.parametrize(
    ("invoice", "expected"),
    [
        ("13", [("ALTERACAO", False, 7), ("ALTERACAO", True, 70)]),
        ("14", [("REMOCAO", False, None), ("INSERCAO", True, 90)]),
        ("15", [("INSERCAO", False, 1), ("REMOCAO", True, None)]),
    ],
)
def test_history_tells_who_undid_what(story, invoice, expected):
    found = versions(story, story.wrong, invoice)
    assert steps(found)[-2:] == [(kind, story.wrong, undoing, value) for kind, undoing, value in expected]
    assert (found[-1]["autor"], found[-1]["justificativa"]) == ("gerente", "Arquivo errado.")
    times = [dt.datetime.fromisoformat(version["em"]) for version in found]
    assert times == sorted(times)


def test_coverage_tells_a_day_without_a_file_from_one_without_rows(story):
    calendar = get(story.client, "/api/bi/cobertura")
    both, none = [story.revised, story.first], ([], 0)
    assert (calendar["de"], calendar["ate"]) == ("2025-09-01", "2025-09-04")
    assert [
        (item["filial"], item["dia"][-1], *(tuple(item[source].values()) for source in ("vendas", "margem", "compras")))
        for item in calendar["itens"]
    ] == [
        ("1", "1", (both, 1), ([story.margin], 1), none),
        ("1", "2", (both, 0), none, ([story.bought], 1)),
        ("1", "3", (both, 2), none, none),
        ("1", "4", none, none, none),
        ("2", "1", none, none, none),
        ("2", "2", ([story.first], 1), none, none),
        ("2", "3", none, none, none),
        ("2", "4", none, ([story.margin], 1), none),
    ]


def test_a_branch_shows_from_its_first_file_on_even_in_a_month_without_any(story):
    later = get(story.client, "/api/bi/cobertura", de="2025-10-01", ate="2025-10-01")["itens"]
    assert [(item["filial"], item["vendas"]["processamentos"]) for item in later] == [("1", []), ("2", [])]
    assert [item["filial"] for item in get(story.client, "/api/bi/cobertura", ate="2025-09-01")["itens"]] == ["1"]


def test_replies_are_as_the_document_describes_them(story):
    document = schemathesis.openapi.from_dict(story.client.get("/openapi.json").json())
    row = changes(story, story.first)[0]["id"]
    for route, path, query in [
        ("/api/bi/{tabela}", {"tabela": "movimento"}, {"limite": 1}),
        ("/api/bi/{tabela}/{id}/historico", {"tabela": "movimento", "id": row}, {}),
        ("/api/comercial/processamentos/{id}/alteracoes", {"id": story.wrong}, {}),
        ("/api/bi/resumo", {}, {"por": "filial"}),
        ("/api/bi/cobertura", {}, {}),
    ]:
        reply = story.client.get(route.format(**path), params=query).raise_for_status()
        document[route]["GET"].validate_response(reply)
