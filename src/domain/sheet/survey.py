"""Looking ahead in a sheet for a text number that says what `1.234` is."""

from collections.abc import Iterator, Set
from itertools import islice

from domain.cells.numbers import marks_shown
from domain.header import Header
from domain.layouts.model import Kind
from domain.workbook import Block, Sheet


def survey(sheet: Sheet, header: Header, current: Block, seen: Set[str]) -> Set[str]:
    """The decimal marks of a sheet, given those seen before the current block.

    The first will do, for a workbook that later contradicts it is refused. A public register is not, so there
    it takes them all.
    """
    numeric = [column for field, (column, *_) in header.places.items() if field.kind is Kind.NUMBER]

    def marks(block: Block) -> Iterator[str]:
        tokens = list(set().union(*(block.columns.get(column, ()) for column in numeric)))
        return marks_shown(block.decode(tokens) if tokens else ())

    def ahead() -> Iterator[str]:
        yield from marks(current)
        for block in sheet.blocks(current.numbers[-1]):
            yield from marks(block)

    return {*seen, *ahead()} if header.layout.public else seen or set(islice(ahead(), 1))
