"""A real browser on the real system. Any test fails if a page logs an error or reaches for another host."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.access import new_key

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def browser():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium:
        pytest.skip("no Chromium on PATH: install it (apt-get install chromium) to test the screens")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """`visit(url)` gives a page in a browser of its own, signed out.

    Ask for it after the system, so that it ends first: a page that outlives its server logs an error.
    """
    contexts, faults = [], []

    def note(message):
        # Chromium logs every 4xx, and the journeys ask for some.
        if message.type == "error" and "status of 4" not in message.text:
            faults.append(message.text)

    def visit(url):
        context = browser.new_context(base_url=url, locale="pt-BR", reduced_motion="reduce")
        contexts.append(context)
        context.set_default_timeout(60_000)
        context.on("console", note)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        context.route(lambda other: not other.startswith(url), lambda way: (faults.append(way.request), way.abort()))
        return context.new_page()

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(module_system, visit):
    """An administrator's, signed in by keyboard."""
    page = visit(module_system.url)
    page.goto("/entrar")
    page.get_by_label("Chave de acesso").fill(new_key(module_system, "admin", name="Gerência").chave)
    page.keyboard.press("Enter")
    page.wait_for_url("/processamentos")
    return page
