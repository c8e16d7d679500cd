"""The message that tells how a lote ended. It is plain text, and has nothing from inside a workbook."""

import unicodedata
from collections.abc import Iterator, Sequence
from uuid import UUID

from msgspec import Struct

from domain.processamento import Status
from domain.tipo import TipoArquivo

LIMIT = 4096
"""Telegram's, which is met in UTF-16 units as well as in characters."""


class Item(Struct, frozen=True, kw_only=True):
    nome_arquivo: str
    tipo: TipoArquivo
    status: Status
    duplicado: bool = False
    linhas_efetivas: int = 0
    linhas_removidas: int = 0
    erro_mensagem: str | None = None


def compose(lote: UUID, items: Sequence[Item], public_url: str) -> str:
    errors = [item for item in items if item.status is Status.ERRO]
    verdict = f"com {_count(len(errors), 'erro')}" if errors else "sem erros"
    head = [f"Lote concluído {verdict}: {_count(len(items), 'arquivo')}", "", *_totals(items)]
    foot = ["", f"{public_url.rstrip('/')}/lotes/{lote}" if public_url else f"Lote {lote}"]
    if errors:
        head += ["", "Erros:"]
    room = LIMIT - _length("\n".join([*head, *foot]))
    return "\n".join([*head, *_reasons(errors, room), *foot])


def _totals(items: Sequence[Item]) -> Iterator[str]:
    for tipo in dict.fromkeys(item.tipo for item in items):
        files = [item for item in items if item.tipo is tipo]
        new = [item for item in files if not item.duplicado]
        remarks = [
            _count(number, noun)
            for noun, number in (
                ("duplicado", len(files) - len(new)),
                ("ignorado", sum(item.status is Status.IGNORADO for item in new)),
            )
            if number
        ]
        yield (
            f"{tipo}: {_count(len(files), 'arquivo')}{' (' + ', '.join(remarks) + ')' if remarks else ''}, "
            f"{_count(sum(item.linhas_efetivas for item in new), 'linha efetiva')}, "
            f"{_count(sum(item.linhas_removidas for item in new), 'removida')}"
        )


def _reasons(errors: Sequence[Item], room: int) -> Iterator[str]:
    """As many as fit, and then how many did not."""
    room -= 40
    for shown, item in enumerate(errors):
        line = f"• {_one_line(item.nome_arquivo, 150)}: {_one_line(item.erro_mensagem or '', 500)}"
        if (room := room - _length(line) - 1) < 0:
            yield f"… e mais {_count(len(errors) - shown, 'erro')}."
            return
        yield line


def _one_line(text: str, longest: int) -> str:
    """A file's name can neither start a line of its own nor turn the text around."""
    text = " ".join("".join(" " if unicodedata.category(c).startswith("C") else c for c in text).split())
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _count(number: int, noun: str) -> str:
    words = noun if number == 1 else " ".join(f"{word}s" for word in noun.split())
    return f"{number:,} {words}".replace(",", ".")


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
