"""What a person does on the screens, and what every screen must pass."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.planilhas import workbook

SALES = ["Filial", "Data", "Nota", "CNPJ", "Cliente", "Cód. Vendedor", "Vendedor", "Cód. Produto", "Quantidade"]
MARGIN = ["Filial", "Data", "Nota", "Cód. Produto", "Quantidade", "Valor Total", "Custo Total", "Margem"]
WIDE, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}


def sales(filial, notas, *, days=("01/09/2025",), valor=5000.5, total="Valor Total", cliente="Posto Sol"):
    """Ana sells 1,000 litres in each invoice. Tests that share a system keep to branches of their own."""
    rest = ["11222333000181", cliente, 7, "Ana", 10, 1000, valor]
    return workbook([[*SALES, total], *([filial, day, nota, *rest] for day in days for nota in notas)])


def margins(filial, notas, days=("01/09/2025",)):
    return workbook([MARGIN, *([filial, day, nota, 10, 1000, 5000.5, 4800, 200.5] for day in days for nota in notas)])


def press(page, name, within=None):
    button = (within or page).get_by_role("button", name=name, exact=True)
    button.wait_for()
    page.wait_for_load_state()  # A button shows before the scripts have loaded.
    button.click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_load_state()


def see(page, text):
    expect(page.locator("main")).to_contain_text(text, use_inner_text=True)


def row(page, text):
    return page.get_by_role("row").filter(has_text=text)


def justify(page, action, confirm=None, within=None):
    press(page, action, within)
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Justificativa").fill("Conferido com o comercial.")
    dialog.get_by_role("button", name=confirm or action, exact=True).click()


def drop(page, files):
    """Drags `{name: bytes}` onto the page."""
    page.goto("/enviar")
    dragged = page.evaluate_handle(
        """files => {
            const dragged = new DataTransfer();
            for (const [name, bytes] of files) dragged.items.add(new File([Uint8Array.fromHex(bytes)], name));
            return dragged;
        }""",
        [[name, content.hex()] for name, content in files.items()],
    )
    page.locator("#drop").dispatch_event("drop", {"dataTransfer": dragged})


def inspect(page):
    """As it is now, wide in the light and narrow in the dark: accessible, and never wider than the window."""
    page.wait_for_load_state()
    for size, scheme in ((PHONE, "dark"), (WIDE, "light")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        found = Axe().run(page).response["violations"]
        nodes = (node for fault in found if fault["impact"] in ("serious", "critical") for node in fault["nodes"])
        serious = [f"{node['html']}: {node['failureSummary']}" for node in nodes]
        assert not serious, f"{page.url}, {scheme}: {serious[:3]}"
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], page.url
