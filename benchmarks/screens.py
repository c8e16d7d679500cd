"""What each screen costs on a system that `benchmarks.history` has filled."""

import statistics

from benchmarks.history import LAST_DAY
from tests.support.access import WHY, new_key, signed_in
from tests.support.system import System

ROUNDS = 5


def pages(system: System) -> dict[str, float]:
    """Median seconds for each page, as an administrator sees it, after a round that warms the caches."""
    browser = signed_in(system, chave=new_key(system, "admin").chave)
    [(upload, lote, uploads)] = system.sql(
        """SELECT id, conjunto_id, (SELECT count(*) FROM xls_processamento) FROM xls_processamento
        WHERE id = (SELECT max(processamento_id) FROM bi_movimento WHERE data = %s)""",
        [LAST_DAY],
    )
    link = browser.post("/admin/links", json={"lote": str(lote), **WHY}).json()["url"]
    addresses = {
        "the list": "/processamentos",
        "the list's last page": f"/processamentos?page={(uploads - 1) // 25}",
        "the list, by status and tipo": "/processamentos?status=SUCESSO&tipo=MARGEM_DIA",
        "a search": "/processamentos?busca=relatorio+18+15.08",
        "an upload and its changes": f"/processamentos/{upload}",
        "a lote": f"/lotes/{lote}",
        "a shared lote": link,
        "sending": "/enviar",
        "coverage": "/cobertura",
        "the dashboard": "/painel",
        "the dashboard's twelve months, fetched afterwards": f"/painel/meses?mes={LAST_DAY:%Y-%m}",
        "mappings": "/admin",
        "a mapping's editor": "/admin/colunas/RELATORIO18",
        "keys": "/admin?aba=chaves",
        "links": "/admin?aba=links",
        "the audit trail": "/admin?aba=auditoria",
        "the storage": "/admin?aba=armazenamento",
        "signing in": "/entrar",
    }

    def median(address: str) -> float:
        times = [browser.get(address).raise_for_status().elapsed.total_seconds() for _ in range(ROUNDS + 1)]
        return statistics.median(times[1:])

    return {name: median(address) for name, address in addresses.items()}
