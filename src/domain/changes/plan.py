"""A workbook's scope, less what other uploads keep from it."""

from collections.abc import Iterable, Sequence, Set

from msgspec import Struct

from domain.batch import Part
from domain.changes.content import Content
from domain.changes.rank import Hold, Run
from domain.layouts.model import Layout


class Plan(Struct, frozen=True):
    """A row, stored or listed, is the load's if it is in `parts`, among `only`, and not `protected`."""

    layout: Layout
    holds: Sequence[Hold]
    """The run's scope, to be recorded."""
    parts: Set[Part]
    only: Set[str] | None
    """The items of a load without removals."""
    protected: Set[str]
    """Items on which an upload that outranks this one has spoken."""
    lost: Set[Part]
    """Parts on which such an upload has spoken, in this run's scope or out of it."""
    outranked_by: Set[Run]

    @property
    def is_whole(self) -> bool:
        """Whether every row in `parts` is the load's."""
        return self.only is None and not self.protected


def plan(content: Content, run: Run, others: Iterable[Hold]) -> Plan:
    """`others` are the holds of the layout's kin, on the dates of its scope."""
    layout, scope = content.layout, content.parts()
    last_day = max((date for _, date in scope), default="")
    listed = set[str]().union(*content.items.values())
    lost: set[Part] = set()
    protected: set[str] = set()
    outranked_by: set[Run] = set()
    for other in others:
        same_source = other.source == layout.source
        rival = other.run.current and other.run.processamento_id != run.processamento_id
        if rival and (same_source or layout.scope.shared) and other.outranks(run, last_day=other.part[1] == last_day):
            if same_source and other.whole:
                lost.add(other.part)
            else:
                protected |= other.items
            if other.part in scope if same_source else not listed.isdisjoint(other.items):
                outranked_by.add(other.run)

    def hold(part: Part) -> Hold:
        items = frozenset(content.items.get(part, ()))
        applied = part not in lost and (content.whole or not items <= protected)
        return Hold(run, layout.source, part, content.whole, items, part[1] == last_day, applied)

    holds = [hold(part) for part in sorted(scope)]
    parts = {hold.part for hold in holds if hold.applied}
    return Plan(layout, holds, parts, None if content.whole else listed, protected, lost, outranked_by)
