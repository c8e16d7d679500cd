"""An upload's problems as a workbook, for the person who has to fix them."""

from io import BytesIO

from application.ports.writer import Column, Tab, WorkbookWriter
from application.queries.uploads import Uploads

_COLUMNS = {
    "gravidade": "Gravidade",
    "aba": "Aba",
    "linha": "Linha",
    "coluna": "Coluna",
    "celula": "Célula",
    "codigo": "Código",
    "mensagem": "Mensagem",
    "valor": "Valor",
}


class ReportProblems:
    def __init__(self, uploads: Uploads, writer: WorkbookWriter) -> None:
        self._uploads = uploads
        self._writer = writer

    def __call__(self, processamento_id: int) -> bytes:
        found = self._uploads.problems(processamento_id)
        rows = [[getattr(problem, name) for name in _COLUMNS] for problem in found.itens]
        if unlisted := found.total - len(rows):
            note = f"Há mais {unlisted} problemas, não listados. Corrija estes e envie de novo."
            rows.append([note if name == "mensagem" else None for name in _COLUMNS])
        file = BytesIO()
        self._writer.write(file, [Tab("Problemas", [Column(header) for header in _COLUMNS.values()], rows)])
        return file.getvalue()
