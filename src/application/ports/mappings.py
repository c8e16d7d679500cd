"""Where a site's mappings are kept, with all their revisions."""

from collections.abc import Sequence
from typing import Protocol

from domain.access import Reason
from domain.mapping import Mapping
from domain.tipo import TipoArquivo


class Mappings(Protocol):
    def current(self, tipo: TipoArquivo) -> Mapping:
        """Revision 0, with no columns, where none was ever saved."""

    def revision(self, tipo: TipoArquivo, revisao: int) -> Mapping | None: ...

    def add(self, revisions: Sequence[Mapping], acao: str, reason: Reason) -> bool:
        """Stores and audits them all; or none, returning False, if one does not follow its tipo's current one."""
