"""What the rules may expect of any `Sheet`."""

import datetime as dt
import io
from contextlib import ExitStack

import openpyxl
import pytest

from adapters.workbooks import CalamineWorkbooks
from domain.workbook import HEAD_ROWS, Merge, Row
from tests.fakes.workbooks import FakeSheet
from tests.support.xlsx import cells_of

LONG = [[number, f"item {number % 7}", None, number % 2 == 0] for number in range(1, 301)]


@pytest.fixture(params=["fake", "sliced", "whole"])
def sheet_of(request):
    def real(rows, name="Planilha1", hidden=False, merged=()):
        book = openpyxl.Workbook()
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if hidden else "visible"
        for row in rows:
            sheet.append(row)
        for reference in merged:
            sheet.merge_cells(reference)
        book.save(file := io.BytesIO())
        workbooks = CalamineWorkbooks(900) if request.param == "sliced" else CalamineWorkbooks()
        return stack.enter_context(workbooks.open(file))[1]

    def fake(rows, **options):
        return FakeSheet(rows, position=2, block_rows=7, **options)

    with ExitStack() as stack:
        yield fake if request.param == "fake" else real


def test_a_sheet_knows_its_tab(sheet_of):
    sheet = sheet_of([], name="Margem & Cia", hidden=True)
    assert (sheet.name, sheet.position, sheet.hidden) == ("Margem & Cia", 2, True)
    assert not sheet_of([]).hidden


def test_an_empty_sheet_has_nothing(sheet_of):
    sheet = sheet_of([])
    assert (list(sheet.head()), cells_of(sheet.blocks(0)), list(sheet.merges())) == ([], {}, [])


def test_the_head_has_filled_cells_at_excels_own_places(sheet_of):
    day = dt.date(2025, 9, 5)
    sheet = sheet_of([[], [None, None, "Vendas"], [None, ""], [0, None, day, False]])
    assert list(sheet.head()) == [Row(2, {2: "Vendas"}), Row(4, {0: 0, 2: day, 3: False})]


def test_the_head_counts_only_rows_that_have_something(sheet_of):
    sheet = sheet_of([row for filled in LONG for row in ([], filled)])
    assert [row.number for row in sheet.head()] == list(range(2, 2 * HEAD_ROWS + 1, 2))


@pytest.mark.parametrize("after", [0, 1, 150, 299, 300, 1000])
def test_blocks_have_every_row_after_the_one_given_in_order(sheet_of, after):
    blocks = list(sheet_of(LONG).blocks(after))
    assert [number for block in blocks for number in block.numbers] == list(range(after + 1, 301))
    assert all(block.numbers for block in blocks)
    assert cells_of(blocks) == {(row[0], at): row[at] for row in LONG[after:] for at in (0, 1, 3)}


def test_equal_tokens_are_equal_cells(sheet_of):
    seen = {}
    for block in sheet_of([[1, True, "1"], [True, "1", 1], [0, False, None]] * 20).blocks(0):
        for tokens in block.columns.values():
            for token, cell in zip(tokens, block.decode(tokens), strict=True):
                assert seen.setdefault(token, repr(cell)) == repr(cell)
    assert len(set(seen.values())) == 6


def test_a_column_that_repeats_itself_has_few_tokens(sheet_of):
    assert len({token for block in sheet_of(LONG).blocks(0) for token in block.columns[1]}) <= 14


def test_decode_takes_any_tokens_in_any_order(sheet_of):
    *_, block = sheet_of(LONG).blocks(299)
    assert list(block.decode([block.columns[at][0] for at in (3, 0, 1, 0)])) == [True, 300, "item 6", 300]
    assert list(block.decode([])) == []


def test_passes_may_overlap_or_be_dropped(sheet_of):
    sheet = sheet_of(LONG)
    expected = cells_of(sheet.blocks(0))
    next(sheet.blocks(0))
    pairs = list(zip(sheet.blocks(0), sheet.blocks(0), strict=True))
    assert [cells_of(blocks) for blocks in zip(*pairs, strict=True)] == [expected, expected]


def test_merges_are_there_after_a_pass(sheet_of):
    sheet = sheet_of(LONG, merged=("C2:C4",))
    list(sheet.blocks(0))
    assert sheet.merges() == [Merge(2, 4, 2, 2)]


def test_merges_are_there_in_the_middle_of_a_pass(sheet_of):
    sheet = sheet_of(LONG, merged=("C2:C4", "E300:G300"))
    blocks = sheet.blocks(0)
    first = next(blocks)
    assert set(sheet.merges()) == {Merge(2, 4, 2, 2), Merge(300, 300, 4, 6)}
    assert len(cells_of([first, *blocks])) == 900
