"""The examples of docs/api.md run as written."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.planilhas import goals
from tests.support.system import MACHINE, zipped


@pytest.fixture
def run(module_system, pytestconfig, tmp_path):
    def example(language, *interpreter):
        page = (pytestconfig.rootpath / "docs/api.md").read_text()
        [code] = re.findall(f"```{language}\n(.*?)```", page, re.DOTALL)
        env = MACHINE | {"URL": module_system.url, "TOKEN": module_system.token}
        return subprocess.check_output([*interpreter, code], env=env, cwd=tmp_path, text=True)

    return example


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_curl(run, tmp_path):
    (tmp_path / "metas.xlsx").write_bytes(goals(1))
    printed = run("sh", "sh", "-ec")
    rehearsal, end = json.JSONDecoder().raw_decode(printed)
    assert [reply["itens"][0]["status"] for reply in (rehearsal, json.loads(printed[end:]))] == ["SUCESSO"] * 2


def test_python(run, tmp_path):
    (tmp_path / "lote.zip").write_bytes(zipped({"meta a.xlsx": goals(2, "10/2025"), "meta b.xlsx": goals("dois")}))
    good, bad, problem = run("python", sys.executable, "-c").splitlines()
    assert (good, bad, problem.split()[0]) == ("meta a.xlsx SUCESSO 1", "meta b.xlsx ERRO 0", "C2")
