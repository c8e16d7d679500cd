"""The kinds of workbook."""

from enum import StrEnum


class TipoArquivo(StrEnum):
    COMPRAS = "COMPRAS"
    META_FERNANDO = "META_FERNANDO"
    POSTOS = "POSTOS"
    TRR = "TRR"
    RELATORIO18 = "RELATORIO18"
    MARGEM_CONSOLIDADA = "MARGEM_CONSOLIDADA"
    MARGEM_DIA = "MARGEM_DIA"
    META = "META"
    COTA_PETROBRAS = "COTA_PETROBRAS"
