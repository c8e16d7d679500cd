"""Checks an installation made outside the checkout: `python -m tests.support.installed VENV`."""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from domain.tipo import TipoArquivo
from tests.support.up import up


def check_files(venv):
    """Migrations, templates and static files included."""
    (packages,) = venv.glob("lib/*/site-packages")
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd="src", text=True).split("\0")
    missing = [name for name in tracked if not (packages / name).exists()]
    assert not missing, missing


def check_demo(venv, folder):
    command = [venv / "bin" / "bi-comercial"]
    with (
        up(folder / "data", "--demo", env={"XDG_STATE_HOME": str(folder)}, command=command) as demo,
        httpx.Client(base_url=demo.printed("Endereço"), follow_redirects=True, timeout=60, trust_env=False) as browser,
    ):
        loaded = browser.get("/api/comercial/processamentos?status=SUCESSO&size=200").json()["itens"]
        assert {item["tipoArquivo"] for item in loaded} == set(TipoArquivo), demo.output
        browser.get(demo.printed("Entrar")).raise_for_status()
        page = browser.get("/").raise_for_status().text
        assets = re.findall(r'(?:href|src)="(/[^"]+\.(?:css|js)[^"]*)"', page)
        assert assets, page
        for asset in assets:
            browser.get(asset).raise_for_status()


if __name__ == "__main__":
    venv = Path(sys.argv[1]).resolve()
    check_files(venv)
    with TemporaryDirectory() as folder:
        check_demo(venv, Path(folder))
    print("The installed package has all its files, loads every tipo and serves its screens.")
