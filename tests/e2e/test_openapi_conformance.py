"""Generated requests, valid and not, against the real server: no 500, and no reply outside the OpenAPI document."""

import subprocess
import sys

from entrypoints.container.samples import write_samples
from tests.support.access import new_key
from tests.support.system import MACHINE

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)
# Schemathesis finds its own key in the list, revokes it, and from then on would test nothing but 401s.
KEEP_FIRST_KEY = """
    CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
    CREATE TRIGGER keep BEFORE UPDATE ON xls_chave FOR EACH ROW WHEN (old.id = 1) EXECUTE FUNCTION skip();
"""


def test_schemathesis_finds_no_fault(system, tmp_path):
    system.load({path.name: path.read_bytes() for path in write_samples(tmp_path, rows=30).values()})
    system.sql(KEEP_FIRST_KEY)
    key = new_key(system, "admin").chave
    run = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{system.url}/openapi.json", "--no-color"),
            *("--header", f"X-Api-Key: {key}", "--checks", CHECKS, "--generation-with-security-parameters", "false"),
            *("--phases", "coverage,fuzzing", "--max-examples", "8", "--seed", "1", "--no-shrink"),
            *("--generation-database", "none", "--suppress-health-check", "all", "--request-timeout", "90"),
        ],
        cwd=tmp_path,
        env=MACHINE,
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Authentication failed" not in run.stdout
    assert system.sql("SELECT id FROM xls_auditoria WHERE autor = 'admin'"), "it never got in"
