"""Reading many ordinary cells in one call into C, as the lines of one text."""

import re
from collections.abc import Sequence

from msgspec import json


def written(numbers: Sequence[object]) -> str:
    """Each number's shortest decimal form, one a line: what `repr` gives, several times faster."""
    return json.encode(numbers)[1:-1].replace(b",", b"\n").decode()


def matches(pattern: re.Pattern[str], lines: str, count: int) -> list[str]:
    """What the pattern's group takes from each line. It must match any other line too, and take `""`."""
    found = pattern.findall(lines + "\n")
    # A cell with a line break of its own would shift the others.
    return found if len(found) == count else [""] * count
