"""The adapter reads the cells that python-calamine reads from the whole sheet, but for that library's traps."""

import datetime as dt
import io
import re
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from adapters.workbooks import CalamineWorkbooks, rows
from domain.workbook import Broken, Merge
from tests.support.xlsx import MAIN, OFFICE, SHEET, STRINGS, grid, parts, streamed, whole, xlsx, zipped

TEXTS = [
    "<t>São João &amp; Cia</t>",
    '<t xml:space="preserve"> a\n</t>',
    "<t> aparado </t>",
    "<t/>",
    "<t>a_x000D_b_x0000_ &lt;/c&gt; ?!</t>",
    '<r><rPr><b/><family val="2"/></rPr><t>Die</t></r><r><t xml:space="preserve">sel </t></r>',
    '<t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh>',
]
CELLS = [
    None,
    ' s="1"/>',
    "></c>",
    "><v/></c>",
    "><v>0</v></c>",
    ' t="n"><v>-1.5E-3</v></c>',
    ' s="1"><v>45901</v></c>',
    ' s="1" t="n"><v>45901.75</v></c>',
    ' t="b"><v>1</v></c>',
    ' t="d"><v>2025-09-05T10:00:00</v></c>',
    ' t="e"><f>1/0</f><v>#DIV/0!</v></c>',
    '><f t="shared" si="0"/><v>7</v></c>',
    ' t="str"><f>IF(A1&gt;0,"","x")</f><v></v></c>',
    ' t="str"><f>A1</f><v>a &amp; b</v></c>',
    *(f' t="s"><v>{index}</v></c>' for index in range(len(TEXTS))),
    *(f' t="inlineStr"><is>{text}</is></c>' for text in TEXTS[:-1]),
]
EVERY_CELL = [[CELLS[(row + 5 * column) % len(CELLS)] for column in range(5)] for row in range(3 * len(CELLS))]

SPELLINGS = {
    "plain": lambda xml: xml,
    "prefixed": lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
    "indented": lambda xml: re.sub(r"><(?!/[tvf]>)", ">\r\n  <", xml),
    "excel's rows": lambda xml: re.sub(r'(<row r="\d+")', r'\1 spans="1:5" ht="15"', xml),
    "row number last": lambda xml: xml.replace("<row ", '<row hidden="1" '),
    "rows unnumbered": lambda xml: re.sub(r'<row r="\d+"', "<row", xml),
    "reference last": lambda xml: re.sub(r'<c( r="\w+")([^>/]*)', r"<c\2\1", xml),
    "single quotes": lambda xml: xml.replace('"', "'"),
    "comments": lambda xml: xml.replace("</row>", '</row><!--</row><row r="9"><c r="A9"><v>1</v></c></row>-->').replace(
        "</si>", "</si><!--</si><si><t>x</t></si>-->"
    ),
    "instructions": lambda xml: re.sub(r"(</row>|</si>)", r"\1<?a \1?>", xml),
    "utf-16": lambda xml: f'<?xml version="1.0" encoding="UTF-16"?>{xml}'.encode("utf-16"),
    "latin-1": lambda xml: f'<?xml version="1.0" encoding="ISO-8859-1"?>{xml}'.encode("latin-1", "xmlcharrefreplace"),
    "byte order mark": lambda xml: xml.encode("utf-8-sig"),
}


def spelled(files, spelling):
    return zipped(files | {name: SPELLINGS[spelling](files[name]) for name in (SHEET, STRINGS)})


def one(cell, **options):
    """The cell as both splitters read it: the first row goes through the parser, and the second does not."""
    cells = streamed(xlsx(grid([[cell], [cell]]), **options))["Dados"]
    assert repr(cells.get((1, 0))) == repr(cells.get((2, 0)))
    return cells.get((1, 0), "")


@pytest.mark.parametrize(("folder", "slice_size"), [("xlsx", 61), ("xlsx", 700), ("xlsx", 1 << 20), ("anp", 50_000)])
def test_real_workbooks_read_as_in_calamine(real_data, folder, slice_size):
    paths = [path for path in (real_data / folder).glob("*.xlsx") if path.stem != "pass_protected"]
    assert paths
    for path in paths:
        assert repr(in_order(streamed(path.read_bytes(), slice_size))) == repr(in_order(whole(path.read_bytes())))
        book = CalamineWorkbook.from_path(path)
        with path.open("rb") as file, CalamineWorkbooks(slice_size).open(file) as sheets:
            for sheet in sheets:
                tab = book.sheets_metadata[sheet.position - 1]
                assert (sheet.name, sheet.hidden) == (tab.name, tab.visible != type(tab.visible).Visible)
                spans = book.get_sheet_by_name(sheet.name, load_merged_cells=True).merged_cell_ranges
                assert sheet.merges() == [Merge(a[0] + 1, b[0] + 1, a[1], b[1]) for a, b in spans]


def in_order(sheets):
    return {name: sorted(cells.items()) for name, cells in sheets.items()}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("slice_size", [7, 500, 1 << 20])
def test_any_spelling_of_the_xml_reads_the_same(spelling, slice_size):
    files = parts(grid(EVERY_CELL), strings=TEXTS, tail='<mergeCells><mergeCell ref="B2:AA3"/></mergeCells>')
    assert streamed(spelled(files, spelling), slice_size) == whole(zipped(files))
    with CalamineWorkbooks(slice_size).open(io.BytesIO(spelled(files, spelling))) as (sheet,):
        assert sheet.merges() == [Merge(2, 3, 1, 26)]


def unaddressed(xml, tags="c|row"):
    return re.sub(rf'<({tags}) r="\w+"', r"<\1", xml)


@pytest.mark.parametrize("tags", ["c", "c|row"])
@pytest.mark.parametrize("slice_size", [500, 1 << 20])
def test_without_addresses_a_cell_follows_the_one_before(tags, slice_size):
    lines = [[cell or "/>" for cell in row[: number % 6]] for number, row in enumerate(EVERY_CELL)]
    expected = whole(xlsx(grid(lines), strings=TEXTS))
    assert streamed(xlsx(unaddressed(grid(lines), tags), strings=TEXTS), slice_size) == expected


USUAL = ["plain", "prefixed", "indented", "excel's rows", "row number last", "reference last"]


@pytest.mark.parametrize("spell", [*map(SPELLINGS.get, USUAL), unaddressed])
def test_usual_sheets_are_split_without_the_parser(spell, monkeypatch):
    parsed = []
    feed = rows.Parser.feed
    monkeypatch.setattr(rows.Parser, "feed", lambda self, data, **last: (parsed.append(data), feed(self, data, **last)))
    xml = spell(parts(grid(EVERY_CELL))[SHEET]).encode()
    grids = list(rows.grids(xml[at : at + 2000] for at in range(0, len(xml), 2000)))
    assert grids[-1].numbers[-1] == len(EVERY_CELL)
    assert len(re.findall(rb"</(x:)?row>", b"".join(parsed))) == 1


generated_cell = st.one_of(
    st.sampled_from(CELLS),
    st.floats(allow_nan=False, allow_infinity=False).map("><v>{!r}</v></c>".format),
    st.floats(0, 80_000).map(' s="1"><v>{!r}</v></c>'.format),
    st.text("<>&/!? \ncrowsiãé").map(lambda text: f' t="inlineStr"><is><t>{escape(text)}</t></is></c>'),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(generated_cell, max_size=6), max_size=12),
    st.integers(1, 50),
    st.sampled_from(sorted(SPELLINGS)),
    st.integers(1, 1500),
)
def test_generated_sheets_read_as_in_calamine(cells, first, spelling, slice_size):
    files = parts(grid(cells, 1 if spelling == "rows unnumbered" else first), strings=TEXTS)
    assert streamed(spelled(files, spelling), slice_size) == whole(zipped(files))


@pytest.mark.parametrize(
    "xml",
    [
        '<row><c><v>1</v></c><c/><c><v>3</v></c></row><row/><row><c r="C3"><v>4</v></c><c><v>5</v></c></row>',
        '<row></row><row><c><v>1</v></c></row><row/><row r="7"><c/><c><v>2</v></c></row><row><c><v>3</v></c></row>',
        "<row></row><row><c><v>1</v></c></row><row r='5'><c><v>2</v></c></row>",
        "<row></row><row><c><v>1</v></c></row><row><c t='n' r='C3'><v>2</v></c></row>",
        '<row r="1"></row><row r="2"><c r="C2"><v>1</v></c><c r="A2"><v>2</v></c></row>',
        '<row r="1"></row><row r="2" ht="3"/><row r="3"><c r="a3"><v>1</v></c></row>',
        grid([["><v>1</v></c>"], [' t="inlineStr"><is><t><![CDATA[</t></is></c></row> & <b>]]></t></is></c>']]),
    ],
)
def test_cells_are_placed_as_in_calamine(xml):
    assert streamed(xlsx(xml)) == whole(xlsx(xml)) != {"Dados": {}}


def test_strict_ooxml_and_odd_part_names_are_read():
    files = parts(grid(EVERY_CELL), strings=TEXTS)
    strict = {
        name.replace("sheet1", "Sheet1"): xml.replace(MAIN, "http://purl.oclc.org/ooxml/spreadsheetml/main")
        .replace(OFFICE, "http://purl.oclc.org/ooxml/officeDocument/relationships")
        .replace('"styles.xml', '"/xl/../xl/styles.xml')
        for name, xml in files.items()
    }
    assert streamed(zipped(strict)) == whole(zipped(files))


def test_far_cells_and_wide_rows_need_no_grid():
    letters = [a + b for a in "ABCDEFGHIJKLMNOPQRSTUVWXYZ" for b in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
    wide = "".join(f'<c r="{name}2"><v>2</v></c>' for name in letters)
    far = '<row r="1048576"><c r="XFD1048576"><v>3</v></c></row>'
    cells = streamed(xlsx(f'{grid([["><v>1</v></c>"]])}<row r="2">{wide}</row>{far}'), 4000)["Dados"]
    assert cells == {(1, 0): 1, **{(2, 26 + at): 2 for at in range(len(letters))}, (1048576, 16383): 3}


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (' t="e"><v>#N/A</v></c>', Broken("#N/A")),
        ("><f>A1*2</f></c>", Broken(None)),
        ("><f>A1*2</f><v></v></c>", Broken(None)),
        (' s="1"><f>TODAY()</f><v /></c>', Broken(None)),
        (' t="str"><f>A1</f></c>', Broken(None)),
        ('><f t="shared" si="0"/></c>', Broken(None)),
        (' t="str"><f>""</f><v></v></c>', ""),
        (' t="str"><f>""</f><v/></c>', ""),
        (' t="s"><f>A1</f><v>0</v></c>', "um"),
        ("><f>1-1</f><v>0</v></c>", 0.0),
        ("><v>2</v><f>1+1</f></c>", 2.0),
        ("><v>1,5</v></c>", "1,5"),
        (' t="n"><v>1,5</v></c>', "1,5"),
        (' s="1" t="n"><v>05/09/2025</v></c>', "05/09/2025"),
        ("><v>1&#160;234,5</v></c>", "1\xa0234,5"),
        (' t="inlineStr"><v>12</v></c>', "12"),
        (' t="s"><is><t>dois</t></is></c>', "dois"),
        (' t="s"><v/></c>', ""),
        (' t="inlineStr"><is><t>a\x02&#31;&#x1A;&#10;b</t></is></c>', "a\x02\x1f\x1a\nb"),
        (' s="99"><v>5</v></c>', 5.0),
        (' s=""><v>5</v></c>', 5.0),
    ],
)
def test_cells_that_calamine_alone_gets_wrong(cell, expected):
    assert repr(one(cell, strings=["<t>um</t>"])) == repr(expected)


NUMERALS = st.one_of(
    st.floats(allow_nan=False, allow_infinity=False).map(repr),
    st.integers(-(10**25), 10**25).map(str),
    st.from_regex(r"-?[0-9]{1,18}\.[0-9]{1,25}(E[-+]?[0-9]{1,2})?", fullmatch=True),
    st.sampled_from(["1,5", "1,2,3", "", "007", "+1", ".5", "5.", "[1]", "true", "null", '"1"']),
)


@given(st.lists(NUMERALS, min_size=1, max_size=6))
def test_a_column_of_numbers_reads_as_in_calamine(numerals):
    data = xlsx(grid([[f"><v>{numeral}</v></c>"] for numeral in ["1", *numerals]]))
    assert streamed(data) == whole(data)


def test_the_zero_that_stands_for_a_formula_yet_to_be_calculated_is_no_amount():
    pending = '<calcPr fullCalcOnLoad="1"/>'
    assert one("><f>A1*2</f><v>0</v></c>", settings=pending) == Broken(None)
    assert one(' t="n"><f>A1*2</f><v>0.0</v></c>', settings=pending) == Broken(None)
    assert one("><f>A1*2</f><v>8</v></c>", settings=pending) == 8
    assert one("><v>0</v></c>", settings=pending) == 0


@pytest.mark.parametrize("code", ["#,##0.00 m³", "0 dias", "#,##0 Lts", "General m³", '0.0 "m"', "[Red]0.00", 4, 10])
def test_a_unit_in_the_format_does_not_make_a_date(code):
    assert repr(one(' s="1"><v>45901.5</v></c>', formats=[code])) == "45901.5"


@pytest.mark.parametrize("code", [14, 22, "dd/mm/yyyy;@", "[$-416]mmm\\-yy", 'd "de" mmmm', "dd/mm hh:mm:ss.000"])
def test_date_formats_make_dates_in_both_epochs(code):
    cell = ' s="1"><v>45901</v></c>'
    assert one(cell, formats=[code]) == dt.date(2025, 9, 1)
    assert one(cell, formats=[code], settings='<workbookPr date1904="true"/>') == dt.date(2029, 9, 2)


@pytest.mark.parametrize("code", [14, 46])
@pytest.mark.parametrize("number", [-1.0, -0.5, 2958466.0, 11222333000181.0, 1e300])
def test_a_number_that_is_no_date_stays_a_number(code, number):
    assert one(f' s="1"><v>{number}</v></c>', formats=[code]) == number


@pytest.mark.parametrize("date1904", [False, True])
def test_a_sheet_tells_its_epoch(date1904):
    content = xlsx("", settings=f'<workbookPr date1904="{date1904:d}"/>')
    with CalamineWorkbooks().open(io.BytesIO(content)) as (sheet,):
        assert sheet.date1904 is date1904
