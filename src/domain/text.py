"""Text as it is stored, and as it is compared."""

import re
import unicodedata
from collections.abc import Sequence

_SPACE = re.compile(r"\r\n|[\t-\r\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")
_INVISIBLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_ACCENT = re.compile(r"[\u0300-\u036f]")
_SPACES = re.compile("  +")


def clean(text: str) -> str:
    """Trimmed and in NFC, with a space for each line break, tab or odd space, and nothing invisible."""
    if not text.isprintable():
        text = _INVISIBLE.sub("", _SPACE.sub(" ", text))
    return unicodedata.normalize("NFC", text).strip()


def fold(text: str) -> str:
    """Clean text in upper case, with no accents and single spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text.upper())))
    return _SPACES.sub(" ", text.upper()).strip(" ")


def letters(column: int) -> str:
    """Excel's name for a column: 0 is A, 26 is AA."""
    rest, last = divmod(column, 26)
    return (letters(rest - 1) if rest else "") + chr(ord("A") + last)


def quoted(names: Sequence[str], joint: str) -> str:
    """`"a", "b" ou "c"`."""
    *others, last = (f'"{name}"' for name in names)
    return f"{', '.join(others)} {joint} {last}" if others else last
