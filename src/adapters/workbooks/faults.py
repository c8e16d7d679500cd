"""The refusals that any part of a workbook can end in. None of them quotes its content."""

from domain.errors import Codigo, Refusal

SAVE_AS_XLSX = "Abra-o no Excel e salve como Pasta de Trabalho do Excel (.xlsx)."


def damaged() -> Refusal:
    return Refusal(Codigo.ARQUIVO_MALFORMADO, f"O arquivo está corrompido ou incompleto. {SAVE_AS_XLSX}")


def oversized(what: str) -> Refusal:
    return Refusal(Codigo.LIMITE_EXCEDIDO, f"A planilha tem {what}. Copie só os dados para planilhas menores.")
