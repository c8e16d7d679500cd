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


def test_schemathesis_finds_no_fault(system, tmp_path):
    system.load({path.name: path.read_bytes() for path in write_samples(tmp_path, rows=30).values()})
    # An id that no generated request will revoke.
    system.sql("ALTER SEQUENCE xls_chave_id_seq RESTART 738164925")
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
    assert system.sql("SELECT count(*) > 0 FROM xls_auditoria WHERE autor = 'admin'") == [(True,)], "it never got in"
