"""Editing a site's mappings. Every change is a new revision, so nothing is ever lost."""

from dataclasses import dataclass

from application.ports.mappings import Mappings
from domain import mapping_file
from domain.access import Reason
from domain.errors import Codigo, Refusal
from domain.layouts import PROFILES
from domain.mapping import Columns, Mapping
from domain.tipo import TipoArquivo

_STALE = "O mapeamento mudou desde que foi lido. Leia a revisão atual e refaça a alteração sobre ela."


@dataclass
class EditMappings:
    """`revisao` is always the one that the editor read: a stale one is refused with `conflito`."""

    mappings: Mappings

    def current(self, tipo: TipoArquivo) -> Mapping:
        return self.mappings.current(tipo)

    def all(self) -> list[Mapping]:
        return [self.mappings.current(tipo) for tipo in TipoArquivo]

    def save(self, tipo: TipoArquivo, revisao: int, colunas: Columns, reason: Reason) -> Mapping:
        return self._add([Mapping(tipo, revisao + 1, colunas)], "salvar_mapeamento", reason)[0]

    def delete(self, tipo: TipoArquivo, revisao: int | None, reason: Reason) -> Mapping:
        current = self.mappings.current(tipo)
        if revisao not in (None, current.revisao):
            raise Refusal(Codigo.CONFLITO, _STALE)
        if not current.colunas:
            raise Refusal(Codigo.NAO_ENCONTRADO, f"{tipo} não tem mapeamento: já usa os cabeçalhos de fábrica.")
        return self._add([Mapping(tipo, current.revisao + 1)], "excluir_mapeamento", reason)[0]

    def restore(self, tipo: TipoArquivo, restored: int, revisao: int | None, reason: Reason) -> Mapping:
        old = self.mappings.revision(tipo, restored)
        if old is None:
            raise Refusal(Codigo.NAO_ENCONTRADO, f"O mapeamento de {tipo} não tem a revisão {restored}.")
        if revisao is None:
            revisao = self.mappings.current(tipo).revisao
        return self._add([Mapping(tipo, revisao + 1, old.colunas)], "restaurar_mapeamento", reason)[0]

    def export(self) -> mapping_file.MappingFile:
        return mapping_file.of(self.all())

    def replace_all(self, file: bytes, reason: Reason) -> list[Mapping]:
        """Imports an exported file: afterwards every tipo is as it says. Returns the revisions that this took."""
        wanted = mapping_file.read(file)
        changed = [
            Mapping(current.tipo, current.revisao + 1, colunas)
            for current in self.all()
            if (colunas := wanted.get(current.tipo, {})) != current.colunas
        ]
        return self._add(changed, "importar_mapeamento", reason)

    def _add(self, revisions: list[Mapping], acao: str, reason: Reason) -> list[Mapping]:
        if faults := [f"{new.tipo}: {fault}" for new in revisions for fault in new.faults(PROFILES[new.tipo])]:
            raise Refusal(Codigo.REQUISICAO_INVALIDA, " ".join(faults))
        if not self.mappings.add(revisions, acao, reason):
            raise Refusal(Codigo.CONFLITO, _STALE)
        return revisions
