import datetime as dt
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.cells import converters, faults
from domain.cells.documents import check_digits
from domain.cells.numbers import Numbers
from domain.layouts.model import Kind
from domain.workbook import Broken
from tests.unit.reading.sheets import CNPJ, DAY, TODAY

NAN, INFINITY = float("nan"), float("inf")
NOON = dt.datetime.combine(DAY, dt.time(12, 30))

# For each kind: what is stored or is wrong, and the cells that give it.
CASES = {
    Kind.TEXT: {
        "São  João": [" São  João ", "\xa0Sa\u0303o\xa0\xa0João\n", "São\r\n\tJo\x00ão", "\ufeffSão  Jo\u200bão\ud800"],
        "": ["", "  ", "\xa0", "\x00"],
        "123": [123.0, 123],
        "0.3": [0.1 + 0.2],
        "05/09/2025": [DAY, dt.datetime.combine(DAY, dt.time())],
        "VERDADEIRO": [True],
        "#1 \\N": ["#1 \\N"],
        faults.ERROR: [Broken("#N/A"), "#N/D", " #REF! ", "#####", NAN],
        faults.UNCALCULATED: [Broken(None)],
    },
    Kind.NAME: {
        "JOAO DA CONCEICAO": ["João  da Conceição", " JOAO\nDA\xa0CONCEICAO "],
        faults.TOO_LONG: ["x" * 201],
    },
    Kind.CODE: {
        "7": ["007", 7, 7.0, " 7 "],
        "0": ["000", 0.0, -0.0],
        "007A": ["007a", "007A"],
        "5.102": ["5.102"],
        "-1": [-1.0],
        "999999999999999": [999_999_999_999_999.0],
        "1" * 44: ["1" * 44],
        faults.ROUNDED_CODE: [1e15, 3.5250911222333e43, "3,52509E+43"],
        faults.NOT_CODE: [1.1, True, DAY, dt.time(1), NAN, INFINITY],
        faults.TOO_LONG: ["A" * 201, "1" * 5000],
    },
    Kind.INVOICE: {
        "12345": ["12.345", "000.012.345", "012345", 12345.0],
        "123-1": ["123-1"],
        "": ["."],
        faults.NOT_CODE: [12.345, "12345.0", "12345,00"],
        faults.ROUNDED_CODE: ["1.23457E+15"],
    },
    Kind.NUMBER: {
        "1234.56": [
            1234.56,
            "1.234,56",
            "1234,56",
            "1234.56",
            "1,234.56",
            "R$ 1.234,56",
            "R$\xa01 234,560",
            "+1234,56",
        ],
        "-12.5": [-12.5, "(12,50)", "12,50-", "-12,5", "−12,5", "R$ -12,50", "-R$ 12,50", "(R$ 12,50)", "R$ (12,50)"],
        "1500": [1500.0, 1500, "1500", "01500", "1.500,00", "1 500"],
        "1234567": ["1.234.567", "1,234,567"],
        "0.123": ["0.123", "0,123", ",123"],
        "1234.567": ["1234.567", "1234,567"],
        "0.3": [0.1 + 0.2],
        "0.00001": [1e-5],
        "1.000001": [1.0000005, "1,0000005"],
        "-0.000001": [-5e-7],
        "0": [0.0, -0.0, -4e-7, 1e-300, "-0,00", "(0)", "0,0000004" + "9" * 60],
        "99999999999999.999999": ["99999999999999,9999994"],
        "": ["-", " - ", "R$ -"],
        faults.AMBIGUOUS: ["1.234", "1,234", "R$ 123.456", "(1.234)", "001.500"],
        faults.TOO_LARGE: [1e14, -1e300, INFINITY, "99999999999999,9999995", "9" * 5000],
        faults.NOT_NUMBER: [
            *(NAN, True, "abc", "12%", "10 L", "1e3", "1,2E+11", "1.23.4", "1,2,3", "12,5,0", "1.234,5.6", "12.34,5"),
            *("0.123,4", "--1", "-1-", "(1", "(-1)", "()", "R$", "1_000", "١٢", "12 34", "NaN", ",", "1,5\n2,5"),
        ],
        faults.DATE_AS_NUMBER: [DAY, NOON, dt.time(1), dt.timedelta(1)],
    },
    Kind.DATE: {
        "2025-09-05": [
            *(DAY, NOON, 45905.0, 45905.99, "5/9/25", "05-09-2025", "05.09.2025", "05/set/2025", "5-Set-25"),
            *("05/09/2025 23:59", "05/09/2025, 08:00:01", "2025-09-05", "2025-09-05T23:00:00-03:00"),
            *("5 de setembro de 2025", "45905", "05/09/2025 - 10:30", "05/09/2025 às 10h30"),
        ],
        "1998-12-31": ["31/12/98"],
        "2024-02-29": ["29/02/2024"],
        "1990-01-01": [32874.0],
        faults.NOT_DATE: [
            *("29/02/2025", "31/09/2025", "09/13/2025", "00/00/0000", "05/09/225", "05/09/0025", "05/09", "50925"),
            *("9/5/2025 10:00 AM", "05/09/2025 a 06/09/2025", "05/xyz/2025", "09/2025", "-"),
            *(32873.0, 20250905.0, dt.date(1900, 1, 5), dt.time(1), True, NAN),
        ],
    },
    Kind.INVOICE_DATE: {"2025-10-01": ["01/10/2025"], faults.FUTURE: ["02/10/2025", dt.date(2052, 9, 5)]},
    Kind.MONTH: {
        "2025-09-01": [
            DAY,
            45905.0,
            "05/09/2025",
            "09/2025",
            "9/2025",
            "2025-09",
            "set/25",
            "Setembro de 2025",
            "SET25",
        ],
        "2025-03-01": ["março/2025", "mar. 2025"],
        "2026-01-01": ["01/01/2026", "31/01/2026", "10/jan/2026", "2026-01-10"],
        faults.DOUBTFUL_MONTH: ["10/1/2026", "02/01/2026"],
        faults.NOT_MONTH: ["13/2025", "09/10", "setembro", 9.0, 2025.0, 202509.0, 9.2025, 52025.0, "52025"],
    },
    Kind.DOCUMENT: {
        CNPJ: [CNPJ, "11.222.333/0001-81", float(CNPJ)],
        "12ABC34501DE35": ["12.ABC.345/01DE-35", "12abc34501de35"],
        "00360305000104": [360305000104.0, "360305000104", "360305000104.0"],
        "01234567890": [1234567890.0, "012.345.678-90"],
        "00000000191": [191.0],
        "00000000000191": ["00.000.000/0001-91"],
        faults.unverified("11222333000182"): ["11.222.333/0001-82"],
        faults.unverified("12345678900"): [12345678900.0],
        faults.NOT_DOCUMENT: ["123", "ISENTO", "112223330001811", "1122233300018A", 1.5, -191.0, True, DAY, 1e20],
    },
    Kind.CNPJ: {"00000000000191": [191.0]},
    Kind.CEP: {
        "01310100": ["01310-100", "01.310-100", 1310100.0, "1310100.0"],
        faults.NOT_CEP: ["131010", 131010000.0, "abcdefgh"],
    },
    Kind.DEGREES: {
        "-22.57505": ["-22:34:30,180", "-22:34:30.18", "-22,57505", -22.57505],
        "-0.5": ["-0:30:00", "-00:30:00,000"],
        "22.123": ["22.123"],
        "0.000001": ["0:00:00,0018"],
        faults.NOT_DEGREES: ["-22:61:00", "-22:34:60,1", "181", -2257505.0, NAN, True, dt.time(22, 34), "sul"],
    },
}


def converter(kind, marks=()):
    numbers = Numbers(lambda seen: set(marks))
    numbers.marks.update(marks)
    return converters(TODAY, numbers, date1904=False)[kind]


@pytest.mark.parametrize("kind", Kind)
def test_each_kind_reads_what_people_write_and_refuses_the_rest(kind):
    expected = [(cell, result) for result, cells in CASES[kind].items() for cell in cells]
    cells = [cell for cell, _ in expected]
    assert [(cell, converter(kind).one(cell)) for cell in cells] == expected
    assert [(cell, *converter(kind).many([cell])) for cell in cells] == expected
    assert list(zip(cells, converter(kind).many(cells), strict=True)) == expected


@pytest.mark.parametrize(("mark", "expected"), [(",", ["1234", "1.234"]), (".", ["1.234", "1234"])])
def test_the_decimal_mark_settles_ambiguous_text(mark, expected):
    numbers = converter(Kind.NUMBER, mark)
    assert numbers.many(["1.234", "1,234"]) == expected
    assert numbers.many(["1.234", "1,234"]) == expected


@pytest.mark.parametrize(("base", "digits"), [("112223330001", "81"), ("12ABC34501DE", "35"), ("529982247", "25")])
def test_check_digits(base, digits):
    assert check_digits(base) == digits


PIECES = [*"0019.,-/: \n\xa0#aEé", "00", "234", "R$ ", "05/09/2025", " 10:30", CNPJ, "360305000104", "\u0301", "\x00"]


@settings(max_examples=8)
@given(st.randoms(use_true_random=True))
def test_shortcuts_give_what_the_rule_gives(random):
    texts = ["".join(random.choices(PIECES, k=random.randint(1, 5))) for _ in range(30)]
    floats = [round(random.uniform(-1, 9) * 10 ** random.randint(-8, 16), random.choice([0, 2, 7])) for _ in range(4)]
    marks = random.choice(["", ",", ".", ",."])
    for kind in Kind:
        for cells in (texts, [text for text in texts if "\n" not in text], floats):
            assert converter(kind, marks).many(cells) == list(map(converter(kind, marks).one, cells))


@settings(max_examples=25)
@given(st.integers(-(10**15) + 1, 10**15 - 1), st.integers(2, 9))
def test_a_number_is_rounded_half_away_from_zero_however_it_is_written(digits, places):
    exact = Decimal(digits).scaleb(-places)
    micros = int(abs(Fraction(exact)) * 10**6 + Fraction(1, 2)) * (-1 if digits < 0 else 1)
    english = f"{exact:,f}"
    for mark, cell in ((".", float(exact)), (".", english), (",", english.translate(str.maketrans(",.", ".,")))):
        (stored,) = converter(Kind.NUMBER, mark).many([cell])
        assert stored == f"{Decimal(micros).scaleb(-6).normalize():f}"
