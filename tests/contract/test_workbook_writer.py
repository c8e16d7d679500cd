import datetime as dt
import tempfile
import tracemalloc
from decimal import Decimal
from io import BytesIO

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from adapters.workbooks.writer import XlsxWorkbookWriter
from application.ports.writer import Column, Style, Tab


def written(*tabs, **options):
    file = BytesIO()
    XlsxWorkbookWriter(**options).write(file, tabs)
    file.seek(0)
    return file


def column_of(values, style=Style.GENERAL):
    sheet = openpyxl.load_workbook(written(Tab("A", [Column("a", style)], [[value] for value in values]))).active
    return sheet["A"][1:]


def test_text_is_never_a_formula_a_link_or_a_number():
    texts = ["=1+1", "{=A1}", "@SOMA(A1)", "https://example.com", "mailto:a@example.com", "007", "1e3", "<r>x</r>"]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in column_of(texts)] == [
        (text, "s", None) for text in texts
    ]


@settings(max_examples=25)
@given(st.lists(st.text(st.characters(exclude_categories=["Cs"]), min_size=1), min_size=1))
@example([" a\n b ", "_x0041_", "\0\x0b\r", "<&>\"'", "\uffff"])
def test_any_text_comes_back_as_it_was(texts):
    file = written(Tab("A", [Column("a")], [[text] for text in texts]))
    sheet = CalamineWorkbook.from_filelike(file).get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.to_python()[1:] == [[text] for text in texts]


def test_cells_have_the_type_of_their_value():
    values = [Decimal("8.200000"), Decimal("-0.000001"), 3, None, True, dt.date(2025, 9, 5)]
    assert [cell.value for cell in column_of(values)] == [8.2, -0.000001, 3, None, True, dt.datetime(2025, 9, 5)]  # noqa: DTZ001


def test_a_number_that_excel_would_round_is_written_in_full_as_text():
    values = [Decimal("123456789.123456"), Decimal("-1234567890.123456")]
    assert [cell.value for cell in column_of(values)] == [123456789.123456, "-1234567890,123456"]


@pytest.mark.parametrize(
    ("style", "value", "shown_as"),
    [
        (Style.GENERAL, dt.date(2025, 9, 5), "dd/mm/yyyy"),
        (Style.MONTH, dt.date(2025, 9, 1), "mm/yyyy"),
        (Style.NUMBER, 1234.5, "#,##0.00####"),
        (Style.TEXT, "007", "@"),
    ],
)
def test_formats(style, value, shown_as):
    assert column_of([value], style)[0].number_format == shown_as


def test_the_header_is_bold_and_frozen_and_columns_fit_their_text():
    tab = Tab("A", [Column("a"), Column("b"), Column("c")], [["x", "x" * 40, "x" * 4000]])
    sheet = openpyxl.load_workbook(written(tab)).active
    assert (sheet["A1"].font.b, sheet["A2"].font.b, sheet.freeze_panes) == (True, False, "A2")
    narrow, fitted, capped = (sheet.column_dimensions[letter].width for letter in "ABC")
    assert narrow < 40 < fitted < capped < 80


@pytest.mark.parametrize(("count", "pages"), [(0, [[]]), (2, [[0, 1]]), (5, [[0, 1], [2, 3], [4]])])
def test_rows_past_the_limit_continue_under_the_same_header(count, pages):
    tab = Tab("t" * 40, [Column("n")], ([n] for n in range(count)))
    book = openpyxl.load_workbook(written(tab, sheet_rows=3))
    assert [[value for (value,) in sheet.values] for sheet in book] == [["n", *page] for page in pages]
    assert book.sheetnames == ["t" * 31, "t" * 27 + " (2)", "t" * 27 + " (3)"][: len(pages)]


def test_memory_does_not_follow_the_rows():
    def peak(count):
        tracemalloc.start()
        with tempfile.TemporaryFile() as file:
            XlsxWorkbookWriter().write(file, [Tab("A", [Column("a")], ([f"{n:0500}"] for n in range(count)))])
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(5000) < 2 * peak(500)


def test_a_failure_of_the_rows_comes_through_and_leaves_no_scratch_file(tmp_path, monkeypatch):
    def rows():
        yield ["a"]
        raise ConnectionError

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(ConnectionError):
        written(Tab("A", [Column("a")], rows()))
    assert not list(tmp_path.iterdir())
