from domain.mapping import Mapping


class FakeMappings:
    def __init__(self, *revisions):
        self.revisions = list(revisions)

    def current(self, tipo):
        return next((each for each in reversed(self.revisions) if each.tipo == tipo), Mapping(tipo))

    def revision(self, tipo, revisao):
        return next((each for each in self.revisions if (each.tipo, each.revisao) == (tipo, revisao)), None)

    def add(self, revisions, acao, reason):
        follow = all(each.revisao == self.current(each.tipo).revisao + 1 for each in revisions)
        if follow:
            self.revisions += revisions
        return follow
