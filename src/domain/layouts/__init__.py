"""The layouts, as data. They drive reading, checking, writing, templates, samples, mappings and the docs."""

from domain.layouts.anp import RETAILERS, STATIONS
from domain.layouts.invoices import INVENTORY, MARGIN, MOVIMENTO, PURCHASES, SALES
from domain.layouts.model import Profile
from domain.layouts.targets import GOALS, QUOTAS, SELLER_GOALS
from domain.tipo import TipoArquivo

PROFILES = {
    profile.tipo: profile
    for profile in (
        Profile(TipoArquivo.RELATORIO18, "Vendas (Relatório 18)", "Relatório 18", (SALES,), MOVIMENTO.name),
        Profile(TipoArquivo.MARGEM_DIA, "Margem do dia", "Margem - dia", (MARGIN,), MOVIMENTO.name, follows=True),
        Profile(
            TipoArquivo.MARGEM_CONSOLIDADA,
            "Margem consolidada",
            "Margem consolidada",
            (MARGIN, INVENTORY),
            MOVIMENTO.name,
            follows=True,
            prevails=True,
        ),
        Profile(TipoArquivo.COMPRAS, "Compras", "Compras", (PURCHASES,), PURCHASES.table.name),
        Profile(TipoArquivo.META, "Metas", "Metas", (GOALS,), GOALS.table.name),
        Profile(
            TipoArquivo.META_FERNANDO,
            "Metas por vendedor",
            "Meta por vendedor",
            (SELLER_GOALS,),
            GOALS.table.name,
            follows=True,
        ),
        Profile(TipoArquivo.COTA_PETROBRAS, "Cotas Petrobras", "Cotas Petrobras", (QUOTAS,), QUOTAS.table.name),
        Profile(TipoArquivo.POSTOS, "Postos (ANP)", "Postos", (STATIONS,), STATIONS.table.name),
        Profile(TipoArquivo.TRR, "TRR (ANP)", "TRR", (RETAILERS,), RETAILERS.table.name),
    )
}

LAYOUTS = {layout.source: layout for profile in PROFILES.values() for layout in profile.layouts}

TABLES = {
    table.name: table
    for layout in LAYOUTS.values()
    for table in (layout.table, *(register.table for register in layout.registers))
}
"""Every table that a load writes: the `bi_*` data tables and the margin source."""

DATA_TABLES = {name: table for name, table in TABLES.items() if name.startswith("bi_")}
"""Those that are published, counted and read."""
