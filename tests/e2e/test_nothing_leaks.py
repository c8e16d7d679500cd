"""What is inside a workbook reaches nobody without a credential: not by an open route, and not by Telegram."""

import datetime as dt
import re

from tests.e2e.routes import everything
from tests.support.access import WHY, signed_in
from tests.support.bot_api import bot_api
from tests.support.firebase import Firebase
from tests.support.saving import workbook
from tests.support.waiting import eventually

MARK, AMOUNT, EMAIL = "Xyzzy", 918273.64, "chefe@example.com"
SECRETS = re.compile(rf"{MARK}|918[.,]?273[.,]64|{EMAIL}", re.IGNORECASE)
DAY = dt.date(2025, 9, 1)
HEADER = ["Filial", "Data", "Nota", "CNPJ", "Cliente", "Cód. Vendedor", "Cód. Produto", "Quantidade", "Valor Total"]


def sales(notas, day=DAY, valor=AMOUNT, header=HEADER):
    rows = [[MARK, day, f"{MARK}{nota}", "11111111111112", MARK, MARK, MARK, 1, valor, MARK] for nota in notas]
    return [[f"Título {MARK}"], [*header, f"Extra {MARK}"], *rows, [f"Total {MARK}", *[None] * 7, AMOUNT]]


# Each workbook, and how it ends.
UPLOADS = [
    ("Relatório 1.xlsx", {MARK: sales(range(30)), f"Notas {MARK}": [[MARK]]}, "SUCESSO"),
    ("Relatório 2.xlsx", {MARK: sales([1])}, "remocao_em_massa"),
    ("Relatório 3.xlsx", {MARK: sales([1], day=MARK, valor=MARK)}, "celulas_invalidas"),
    ("Relatório 4.xlsx", {MARK: sales([1], header=[f"{MARK} {name}" for name in HEADER])}, "colunas_ausentes"),
    ("Relatório 5.xlsx", {MARK: sales([1], header=[*HEADER, "Valor Total"])}, "cabecalho_ambiguo"),
    ("Relatório 6.xlsx", {MARK: sales([1]), f"{MARK} (2)": sales([1])}, "abas_sobrepostas"),
    ("Relatório 7.xlsx", {MARK: sales([1], day=dt.date(2025, 1, 1))}, "IGNORADO"),
    ("Metas.xlsx", {MARK: [["Mês", "Vendedor", MARK], [DAY, MARK, AMOUNT], [DAY, MARK, 1]]}, "chave_duplicada"),
]


def test_planted_text_reaches_no_anonymous_route_and_no_telegram_message(start_system):
    with bot_api() as telegram, Firebase() as firebase:
        system = start_system(AUTH_ADMINS=EMAIL, **telegram.variables, **firebase.variables)
        admin, why = signed_in(system, idToken=firebase.token(EMAIL)), {"justificativa": f"{MARK} {AMOUNT}"}
        admin.put("/admin/mapeamentos/META", json={"revisao": 0, "colunas": {"valor": [MARK]}, **WHY})
        lote = system.upload({name: workbook(sheets) for name, sheets, _ in UPLOADS}).json()["lote"]
        items = {item["nomeArquivo"]: item for item in system.wait(lote)["itens"]}
        for name, _, end in UPLOADS:
            problems = system.client.get(f"/api/comercial/processamentos/{items[name]['id']}/problemas").text
            assert end in (items[name]["status"], items[name]["erroCodigo"]) or end in problems
            assert SECRETS.search(problems), "with a credential, it shows"
        eventually(lambda: telegram.texts)
        shown = seen_by_anyone(system, lote, items.values())

        stopped = f"/admin/processamentos/{items['Relatório 2.xlsx']['id']}"
        admin.post(f"{stopped}/confirmar", json={"remover": True, **why}).raise_for_status()
        system.wait(lote)
        eventually(lambda: len(telegram.texts) == 2)
        admin.post(f"{stopped}/desfazer", json=why).raise_for_status()
        shown += seen_by_anyone(system, lote, items.values()) + telegram.texts

    assert sum("Relatório 3.xlsx" in text for text in shown) >= 8
    assert [text for text in shown if SECRETS.search(text)] == []


def seen_by_anyone(system, lote, items):
    routes = [route for route, each in everything().items() if each.who & {"anyone", "anonymous"}]
    paths = {
        route.removeprefix("GET ").replace("{id}", str(item["id"])).replace("{lote}", lote)
        for route in routes
        for item in items
        if route.startswith("GET ")
    }
    return [system.anonymous.get(path).text for path in paths]
