"""Empties a development database."""

from application.archive import Archive
from application.ports.installation import Installation


class Nuke:
    def __init__(self, installation: Installation, archive: Archive) -> None:
        self._installation = installation
        self._archive = archive

    def database_name(self) -> str:
        return self._installation.name()

    def __call__(self) -> None:
        # The objects first: the rows are all that says which are ours.
        self._archive.delete_objects()
        self._installation.empty()
