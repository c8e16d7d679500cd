"""What people come to the screens to do, from start to end."""

import re

import openpyxl
from playwright.sync_api import expect

from tests.e2e.screens.steps import drop, follow, inspect, justify, margins, press, row, sales, see
from tests.support.planilhas import goals, workbook
from tests.support.up import up


def stored(system, filial):
    return system.sql("SELECT count(*) FROM bi_movimento WHERE filial = %s", [str(filial)])[0][0]


def test_from_the_demos_link_to_what_an_upload_changed(visit, tmp_path):
    with up(tmp_path / "data", "--demo", env={"XDG_STATE_HOME": str(tmp_path)}) as demo, demo.client() as client:
        client.load({"Relatório Itajaí.xlsx": sales(91, [1])})
        client.load({"Relatório Itajaí revisão.xlsx": sales(91, [1], valor=6100.25)})
        page = visit(demo.printed("Endereço"))
        page.goto(demo.printed("Entrar"))
        see(page, "Margem consolidada.xlsx")
        inspect(page)
        page.get_by_role("searchbox").fill("itajai REVISAO")
        see(page, "1–1 de 1")
        follow(page, "Relatório Itajaí revisão.xlsx")
        expect(row(page, "01/09/2025")).to_contain_text("Valor Total 5.000,50 → 6.100,25")
        inspect(page)

        for id in range(1, 10):
            page.goto(f"/processamentos/{id}")
            page.get_by_text("Registro do processamento").click()
            assert re.findall(r"\w*(?:[a-z]_[a-z]|[a-z][A-Z][a-z])\w*", page.locator("main").inner_text()) == []
        page.close()


def test_three_workbooks_are_checked_sent_and_watched(page, module_system):
    files = {
        "Relatório 2.xlsx": sales(2, range(1, 4)),
        "Margem - 2.xlsx": margins(2, [1]),
        "Metas.xlsx": goals(9, "03/2026"),
    }
    drop(page, files)
    report = page.locator(".item", has_text="Relatório 2.xlsx")
    expect(row(report, "Valor Total")).to_contain_text("15.001,50")
    expect(row(report, "Vendas e margens").get_by_role("cell")).to_have_text(["3", "0", "0"])
    inspect(page)
    assert stored(module_system, 2) == 0

    module_system.workers[0].pause()
    try:
        press(page, "Confirmar e enviar")
        see(page, "Processando: 0 de 3 planilhas")
        page.evaluate("window.stayed = true")
    finally:
        module_system.workers[0].resume()
    expect(page.locator(".badge")).to_have_text(["Concluída"] * 3)
    assert page.evaluate("window.stayed")
    assert stored(module_system, 2) == 3


def test_bad_cells_are_shown_downloaded_and_corrected(page, module_system):
    drop(page, {"Relatório 3.xlsx": sales(3, [1, 2], valor="a combinar")})
    press(page, "Enviar mesmo assim")
    see(page, "Lote concluído, com 1 planilha a resolver")
    inspect(page)
    follow(page, "Relatório 3.xlsx")
    for cell in ("J2", "J3"):
        expect(row(page.locator("#problemas"), cell)).to_contain_text(
            re.compile("Valor Total.*a combinar.*número", re.S)
        )
    inspect(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Baixar a lista em Excel").click()
    with download.value.path().open("rb") as file:
        assert [line[4] for line in openpyxl.load_workbook(file).active.values] == ["Célula", "J2", "J3"]

    follow(page, "Enviar a corrigida")
    page.locator("#files").set_input_files({"name": "Relatório 3.xlsx", "mimeType": "", "buffer": sales(3, [1, 2])})
    press(page, "Confirmar e enviar")
    see(page, "Nenhuma planilha teve erro")
    assert stored(module_system, 3) == 2


def test_unknown_headers_are_mapped_through_a_reload_and_a_conflict(page, module_system):
    [upload] = module_system.load({"Relatório 4.xlsx": sales(4, [1], total="Vlr Líquido")})
    page.goto(f"/processamentos/{upload['id']}")
    follow(page, "Mapear as colunas")
    inspect(page)
    page.get_by_label("Valor Total: coluna nesta planilha").select_option("Vlr Líquido")
    page.locator("#mapping").get_by_label("Justificativa").fill("O ERP mudou.")
    page.reload()
    expect(page.get_by_label("Valor Total: coluna nesta planilha")).to_have_value("Vlr Líquido")
    expect(page.locator("#mapping").get_by_label("Justificativa")).to_have_value("O ERP mudou.")

    other = page.context.new_page()
    other.goto(page.url.partition("?")[0])
    expect(other.get_by_label("Valor Total: cabeçalhos")).to_have_value("Valor Total\nVlr. Total")
    other.get_by_label("Justificativa").fill("Outra aba.")
    other.get_by_label("Placa: cabeçalhos").fill("Filial")
    other.get_by_label("Filial: cabeçalhos").fill("Filial")
    press(other, "Salvar")
    see(other, 'O cabeçalho "Filial" está em duas colunas, Filial e Placa')
    other.get_by_label("Filial: cabeçalhos").fill("")
    other.get_by_label("Placa: cabeçalhos").fill("Veículo")
    press(other, "Salvar")
    see(other, "Revisão 1")

    press(page, "Salvar e reprocessar")
    expect(page.locator("#conflict")).to_contain_text("Placa: Veículo")
    press(page, "Manter a minha edição sobre a nova")
    press(page, "Salvar e reprocessar")
    see(page, "Concluída")
    assert module_system.sql("SELECT colunas FROM xls_mapeamento WHERE revisao = 2") == [
        ({"placa": ["Veículo"], "valor_total": ["Valor Total", "Vlr. Total", "Vlr Líquido"]},)
    ]
    assert stored(module_system, 4) == 1


def test_a_stopped_removal_is_confirmed_and_then_undone(page, module_system):
    module_system.load({"Relatório 5.xlsx": sales(5, range(101, 131))})
    [upload] = module_system.load({"Relatório 5 filtrado.xlsx": sales(5, [101])})
    page.goto(f"/processamentos/{upload['id']}")
    see(page, "Filial 5, em 01/09/2025: 29 de 30 linhas seriam removidas")
    expect(row(page, "Nota 1")).to_have_count(29)
    expect(row(page, "Nota 101")).to_have_count(0)
    inspect(page)
    justify(page, "Gravar e remover")
    see(page, "Vendas e margens: linhas removidas")
    assert stored(module_system, 5) == 1
    follow(page, "Próximas linhas")
    expect(page.locator(".rows tbody tr")).to_have_count(4)

    justify(page, "Desfazer")
    see(page, "Desfeita")
    assert stored(module_system, 5) == 30
    page.goto("/admin?aba=auditoria")
    expect(row(page, "Confirmou, com as remoções")).to_contain_text("Conferido com o comercial.")
    inspect(page)

    [partial] = module_system.load({"Relatório 5 parcial.xlsx": sales(5, [131])})
    page.goto(f"/processamentos/{partial['id']}")
    justify(page, "Gravar sem remover")
    see(page, "Concluída")
    assert stored(module_system, 5) == 31


def test_one_upload_a_lote_and_all_that_failed_are_reprocessed(page, module_system):
    first, second = module_system.load({"Metas a.xlsx": goals("a"), "Metas b.xlsx": goals("b")})
    [third] = module_system.load({"Metas c.xlsx": goals("c")})

    def ends():
        lotes = [module_system.wait(item["lote"])["itens"] for item in (first, third)]
        return {item["id"]: item["concluidoEm"] for items in lotes for item in items}

    def run_again(address, *buttons):
        before = ends()
        page.goto(address)
        for button in buttons:
            press(page, button)
        expect(page.locator("#toast")).not_to_be_empty()
        return {id for id, end in ends().items() if end != before[id]}

    assert run_again(f"/processamentos/{first['id']}", "Reprocessar") == {first["id"]}
    assert run_again(f"/lotes/{first['lote']}", "Reprocessar o lote") == {first["id"], second["id"]}
    everything = run_again("/processamentos?status=ERRO", "Reprocessar todos", "Reprocessar")
    assert everything == {first["id"], second["id"], third["id"]}


def test_a_missing_day_stands_out_and_sellers_are_held_against_their_goals(page, module_system):
    days = [f"0{day}/10/2025" for day in (1, 2, 3)]
    targets = workbook([["Período", "Vendedor", "Meta"], ["10/2025", "Ana", 8000], ["10/2025", "Rui", 500]])
    module_system.load(
        {
            "Relatório 7.xlsx": sales(7, [1, 2], days=days),
            "Margem - 7.xlsx": margins(7, [1, 2], days[::2]),
            "Metas 7.xlsx": targets,
        }
    )
    follow(page, "Cobertura")
    branch = page.get_by_role("region", name="Filial 7")
    expect(branch).to_contain_text("Falta a margem: 02/10")
    expect(branch.get_by_title("01/10/2025: vendas e margem")).to_be_visible()
    expect(branch.get_by_title("04/10/2025: faltam vendas e margem")).to_be_visible()
    inspect(page)

    follow(page, "Painel")
    expect(row(page, "Ana").get_by_role("cell")).to_have_text(["75,0%", "6.000", "8.000", "R$ 30.003,00", "R$ 802,00"])
    expect(row(page, "Rui").get_by_role("cell").first).to_have_text("0,0%")
    see(page, "só 66,6% da receita tem margem")
    expect(page.locator("canvas")).to_have_count(6)
    drawn = page.evaluate("Chart.getChart(document.querySelector('canvas.margem')).data.datasets[0].data.slice(0, 4)")
    assert drawn == [401, None, 401, None]
    inspect(page)

    see(page, "70,5%")
    module_system.load({"Metas 7.xlsx": workbook([["Período", "Vendedor", "Meta"], ["10/2025", "Rui", 500]])})
    page.reload()
    expect(page.locator(".stats > *", has_text="Meta de volume")).to_contain_text(re.compile(r"(?<![0-9.])0,0%"))


def test_a_share_link_shows_one_lote_until_it_is_revoked(page, visit, module_system):
    [other] = module_system.load({"Metas 8 outra.xlsx": goals("segredo")})
    [upload] = module_system.load({"Metas 8.xlsx": goals("muitos litros")})
    page.goto(f"/lotes/{upload['lote']}")
    justify(page, "Compartilhar", "Criar link")
    expect(page.get_by_label("Copie agora")).to_be_visible()
    link = page.get_by_label("Copie agora").input_value()
    inspect(page)
    press(page, "Fechar")

    guest = visit(module_system.url)
    guest.goto(link)
    see(guest, "muitos litros")
    inspect(guest)
    follow(guest, "Metas 8.xlsx")
    see(guest, "muitos litros")
    token = "?" + link.partition("?")[2]
    for elsewhere in (f"{upload['lote']}/{other['id']}", other["lote"]):
        assert guest.goto(f"/compartilhado/{elsewhere}{token}").status == 404
    for closed in ("/painel", "/admin", "/enviar"):
        guest.goto(closed + token)
        expect(guest.get_by_role("heading", name="Entrar")).to_be_visible()
    guest.goto(f"/processamentos/{upload['id']}{token}")
    assert "muitos litros" not in guest.content()

    justify(page, "Revogar")
    see(page, "Revogado")
    guest.goto(link)
    see(guest, "Este link expirou, foi revogado")
