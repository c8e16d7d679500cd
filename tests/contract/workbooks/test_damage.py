"""A damaged or outsized workbook is refused or read right: never read in part."""

import io
import os
import random
import tracemalloc
import zipfile

import pytest

from adapters.workbooks import CalamineWorkbooks, head
from domain.errors import Codigo, Refusal
from tests.support.xlsx import SHEET, STRINGS, grid, parts, streamed, xlsx, zipped

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "200"))
ROWS = [
    [
        f"><v>{n}</v></c>",
        f' t="s"><v>{n}</v></c>',
        ' s="1"><f>A1</f><v>45901</v></c>',
        ' t="inlineStr"><is><t>ç</t></is></c>',
    ]
    for n in range(60)
]
FILES = parts(grid(ROWS), strings=[f"<t>texto {n}</t>" for n in range(60)])


def refusal(content, *slice_size):
    with pytest.raises(Refusal) as raised:
        streamed(content, *slice_size)
    return raised.value.codigo


def head_of(content):
    with CalamineWorkbooks().open(io.BytesIO(content)) as (sheet,):
        return sheet.head()


def mangled(data, rng):
    at, length = rng.randrange(len(data)), rng.choice([1, 1, 2, 8, 60])
    source = rng.randrange(len(data))
    ways = (rng.randbytes(length), b"", b"\xff" * length, data[source : source + length], bytes([data[at] ^ 1]))
    return data[:at] if rng.random() < 0.1 else data[:at] + rng.choice(ways) + data[at + length :]


@pytest.mark.parametrize("slice_size", [300, 1 << 20])
@pytest.mark.parametrize(
    ("part", "old", "new"),
    [
        (SHEET, "</sheetData></worksheet>", ""),
        (SHEET, "</worksheet>", ""),
        (SHEET, '</row><row r="50">', '<row r="50">'),
        (SHEET, '</row><row r="50">', '</row></sheetData><row r="50">'),
        (SHEET, '<row r="50">', '<c r="A50"><v>1</v></c><row r="50">'),
        (SHEET, '<row r="50">', grid([["><v>1</v></c>"]], 49) + '<row r="50">'),
        (SHEET, '<row r="50">', grid([["><v>1</v></c>"]], 70) + '<row r="50">'),
        (SHEET, '<row r="50">', '<row r="50"><c r="A50"><v>1</v></c>'),
        (SHEET, '<c r="B50"', '<c r="B51"'),
        (SHEET, '<c r="B50"', '<c r="50"'),
        (SHEET, '<c r="A50"><v>49</v></c>', '<c r="A50"><v>49'),
        (SHEET, '<c r="A50">', '<c r="A50" t="z">'),
        (SHEET, 't="s"><v>49<', 't="s"><v>60<'),
        (SHEET, 't="s"><v>49<', 't="s"><v>-1<'),
        (SHEET, "<worksheet", '<!DOCTYPE a [<!ENTITY b "c">]><worksheet'),
        (SHEET, "<sheetData>", "<a>" * 100),
        (STRINGS, "</sst>", ""),
        (STRINGS, "texto 40</t></si>", "texto 40</t>"),
        ("xl/styles.xml", "</styleSheet>", ""),
        ("xl/workbook.xml", 'r:id="worksheet"', 'r:id="other"'),
        ("xl/workbook.xml", "</sheets>", '<sheet name="Outra" r:id="worksheet"/></sheets>'),
    ],
)
def test_broken_xml_is_refused(part, old, new, slice_size):
    assert old in FILES[part]
    assert refusal(zipped(FILES | {part: FILES[part].replace(old, new)}), slice_size) is Codigo.ARQUIVO_MALFORMADO


@pytest.mark.parametrize("part", [SHEET, STRINGS, "xl/styles.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels"])
def test_a_missing_part_is_refused(part):
    assert refusal(zipped({name: xml for name, xml in FILES.items() if name != part})) is Codigo.ARQUIVO_MALFORMADO


@pytest.mark.parametrize(("old", "new"), [(b"<v>59<", b"<v>58<"), (b"texto 1<", b"texto 2<"), (b'Id="14"', b'Id="10"')])
def test_only_the_checksum_tells_of_a_changed_digit(old, new):
    unused = FILES | {STRINGS: FILES[STRINGS].replace("</sst>", "<si><t>x</t></si>" * 500 + "</sst>")}
    assert refusal(zipped(unused, zipfile.ZIP_STORED).replace(old, new), 300) is Codigo.ARQUIVO_MALFORMADO


def test_damaged_bytes_are_refused_or_harmless():
    rng = random.Random(1)
    book = zipped(FILES)
    uploads = [(book, 1), *((zipped({"a.xlsx": book, "b.xlsx": book}, method), 2) for method in (0, 8))]
    expected, refused = streamed(book), 0
    for _ in range(ROUNDS):
        upload, count = rng.choice(uploads)
        try:
            with CalamineWorkbooks().unpack("lote", io.BytesIO(mangled(upload, rng))) as entries:
                assert len(entries) == count
                for entry in entries:
                    with entry.content() as content:
                        assert streamed(content.read(), rng.choice([200, 1 << 20])) == expected
        except Refusal:
            refused += 1
    assert ROUNDS / 2 < refused < ROUNDS


def test_damaged_xml_is_refused_or_loses_only_the_cells_that_were_hit():
    rng = random.Random(2)
    refused = 0
    for _ in range(ROUNDS):
        part = rng.choice([SHEET, SHEET, SHEET, STRINGS, "xl/styles.xml", "xl/workbook.xml"])
        content = zipped(FILES | {part: mangled(FILES[part].encode(), rng)})
        try:
            (cells,) = streamed(content, rng.choice([200, 1 << 20])).values()
        except Refusal:
            refused += 1
        else:
            assert len(cells) >= 4 * len(ROWS) - 3
    assert ROUNDS / 2 < refused < ROUNDS


def test_the_head_reads_neither_the_whole_sheet_nor_all_the_strings():
    files = parts(grid(ROWS * 50), strings=[f"<t>texto {n}</t>" for n in range(30_000)])
    cut = zipped(files | {part: files[part][:-100] for part in (SHEET, STRINGS)})
    assert [row.cells[1] for row in head_of(cut)] == [f"texto {n}" for n in range(30)]
    assert refusal(cut) is Codigo.ARQUIVO_MALFORMADO


def test_the_head_passes_over_strings_without_keeping_them():
    content = xlsx(grid([[' t="s"><v>30000</v></c>']]), strings=[f"<t>{'x' * 1000}</t>"] * 30_000 + ["<t>fim</t>"])
    tracemalloc.start()
    try:
        assert head_of(content)[0].cells == {0: "fim"}
        assert tracemalloc.get_traced_memory()[1] < 10 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "build",
    [
        lambda: xlsx(grid([[f' t="inlineStr"><is><t>{"x" * (9 << 20)}</t></is></c>']])),
        lambda: xlsx(f'<row r="1" a="{"x" * (9 << 20)}"/>'),
        lambda: xlsx(grid([[' t="s"><v>0</v></c>'] * 20] * 2), strings=[f"<t>{'x' * (1 << 20)}</t>"]),
        lambda: xlsx(grid([[f' t="s"><v>{n}</v></c>' for n in range(20)]]), strings=[f"<t>{'x' * (1 << 20)}</t>"] * 20),
        lambda: xlsx("", settings=" " * (33 << 20)),
        lambda: xlsx("", settings=f"<sheets>{'<sheet/>' * 1001}</sheets>"),
    ],
    ids=["cell", "attribute", "repeated string", "strings", "workbook part", "tabs"],
)
def test_a_head_too_large_for_the_api_is_refused(build):
    with pytest.raises(Refusal) as raised:
        head_of(build())
    assert raised.value.codigo is Codigo.LIMITE_EXCEDIDO


def test_a_head_that_takes_too_long_is_refused(monkeypatch):
    content = xlsx(grid([[' s="1"/>'] * 20] * 5000))
    assert head_of(content) == []
    monkeypatch.setattr(head, "MAX_CPU_SECONDS", 0.001)
    assert refusal(content) is Codigo.LIMITE_EXCEDIDO
