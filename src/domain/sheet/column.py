"""One column of a sheet, in which a cell that repeats is decoded and checked once."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import compress, count
from operator import itemgetter, not_
from typing import cast

from domain.cells import Converter, faults
from domain.cells.faults import Fault, Result
from domain.layouts.model import Field, Kind, Need
from domain.problems import Gravidade
from domain.text import clean
from domain.workbook import Block, Cell, Token

type Decode = Callable[[Sequence[Token]], Sequence[Cell]]

_ABSENT = sentinel("_ABSENT")
_ENTRY_BYTES = 200
_FEW_NUMBERS = 4096
"""Among more than these, looking a numeric cell up takes as long as converting it."""


class Column:
    """`tokens` and `values` are those of the current block; the rest is what it remembers of tokens."""

    def __init__(
        self, field: Field, index: int, converter: Converter, *, lenient: bool, signs: re.Pattern[str] | None
    ) -> None:
        """`signs` finds, at the start of a line, the texts that change what their row is: a named group for each."""
        self.field = field
        self.index = index
        self._converter = converter
        self._lenient = lenient and field.need is not Need.CELL
        self._signs = signs
        self.tokens: Sequence[Token] = ()
        self.values: Sequence[str] = ()
        self.varied = False
        """It hardly repeats itself, so converting every cell is quicker than remembering any."""
        self.forget()

    def forget(self) -> None:
        self._memo: dict[Token, str] = {}
        self.weight = 0
        """About how many bytes it remembers."""
        self.empty: set[Token] = set()
        self.faulty: dict[Gravidade, dict[Token, tuple[Fault, Cell]]] = {gravidade: {} for gravidade in Gravidade}
        self.signed: defaultdict[str | None, set[Token]] = defaultdict(set)

    def read(self, block: Block) -> None:
        if self.index not in block.columns:
            self.define(_ABSENT, "")
        self.take(block.columns.get(self.index) or [_ABSENT] * len(block.numbers), block.decode)

    def take(self, tokens: Sequence[Token], decode: Decode) -> None:
        self.tokens = tokens
        if self.varied and not self._memo:
            self.values = self._convert(tokens, decode)
            return
        look_up = itemgetter(*tokens)
        try:
            values = look_up(self._memo)
        except KeyError:
            self.learn(tokens, decode)
            values = look_up(self._memo)
        self.values = values if len(tokens) > 1 else (values,)

    def learn(self, tokens: Iterable[Token], decode: Decode) -> None:
        if unseen := list(set(tokens).difference(self._memo)):
            self._memo.update(zip(unseen, self._convert(unseen, decode), strict=True))

    def _convert(self, tokens: Sequence[Token], decode: Decode) -> list[str]:
        """Their values. Those that are empty, at fault or a sign are noted."""
        cells = decode(tokens)
        results = self._converter.many(cells)
        if not all(results):
            for at in list(compress(count(), map(not_, results))):
                results[at] = self.define(tokens[at], results[at], cells[at])
        texts = "\n".join(cast("Iterable[str]", filter(str.__instancecheck__, cells)))
        self.weight += _ENTRY_BYTES * len(tokens) + 2 * len(texts)
        self.varied |= len(self._memo) > _FEW_NUMBERS and not texts and self.field.kind in (Kind.NUMBER, Kind.INVOICE)
        if self._signs and self._signs.search(texts):
            for token, cell in zip(tokens, cells, strict=True):
                if isinstance(cell, str) and (found := self._signs.match(clean(cell))):
                    self.signed[found.lastgroup].add(token)
        return cast("list[str]", results)

    def define(self, token: Token, result: Result, cell: Cell = "") -> str:
        """Remembers a token that is empty or at fault, and returns the value that stands for it."""
        if result == "":
            self.empty.add(token)
            result = faults.EMPTY if self.field.need is Need.CELL else result
        self._memo[token] = self.field.default
        if isinstance(result, Fault):
            self._memo[token] = result.kept
            self.faulty[Gravidade.AVISO if result.kept or self._lenient else Gravidade.ERRO][token] = result, cell
        return self._memo[token]

    def rows(self, wanted: Collection[Token]) -> set[int]:
        """The rows of the block that have one of these tokens."""
        return set(compress(count(), map(wanted.__contains__, self.tokens))) if wanted else set()
