"""What one cell of a table can say."""

import enum
import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

Cell: TypeAlias = str | float
"""Text without surrounding space, or a number that a spreadsheet stored as one."""

MISSING = frozenset(
    spelling(word)
    for word in ("", "NA", "N/A", "#N/A", "<NA>", "NaN", "-nan", "NaT", "null", "None")
    for spelling in (str, str.lower, str.upper)
)

_SIGNS = str.maketrans("\u2212\u00a0\u202f\u2009\u2019\uff0e\uff0d", "-   '.-")
_GROUP_MARKS = {".": ", '", ",": ". '"}
_NUMBERS = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+(?:[{mark}]\d*)?(?<!,)|[{mark}]\d+)(?:e[-+]?\d+)?"
        rf"|(?!0)\d{{1,3}}(?:[{groups}]\d{{3}})+(?:[{mark}]\d+)?|inf(?:inity)?)",
        re.IGNORECASE,
    )
    for mark, groups in _GROUP_MARKS.items()
}
_TO_PYTHON = {mark: str.maketrans(mark, ".", groups) for mark, groups in _GROUP_MARKS.items()}
_LONGEST_NUMBER = 400

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_HOURS = r"(\d+):(\d\d(?:\.\d+)?)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)?"
CLOCK = re.compile(
    rf"(?:(\d+) days?,? )?{_HOURS}|(-?\d+(?:\.\d+)?(?:e-\d+)?) (sec|days)", re.IGNORECASE
)
"""A time of day, or a duration as pandas or MATLAB writes it."""
_DATE = re.compile(
    r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d{4}[-/]\d\d?|\d\d?/\d{4}|\d{4}-?Q[1-4]"
    rf"|(?:\d{{1,4}}[-/. ]*)?{_MONTH}[-/ ]*\d{{1,4}}(?:,? \d{{4}})?)"
    rf"(?:(?:T|,? +){_HOURS}(?: ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?)?",
    re.IGNORECASE,
)
_DRESSED_NUMBER = re.compile(r"\W*\d|.*\d[.,]\d")


class Kind(enum.Enum):
    EMPTY = enum.auto()
    NUMBER = enum.auto()
    TIME = enum.auto()
    TEXT = enum.auto()


@lru_cache(maxsize=1 << 13)
def kind_of(cell: Cell) -> Kind:
    if cell in MISSING:
        return Kind.EMPTY
    if number(cell, ".") is not None or number(cell, ",") is not None:
        return Kind.NUMBER
    return Kind.TIME if is_time(str(cell)) else Kind.TEXT


def is_time(text: str) -> bool:
    return bool(CLOCK.fullmatch(text) or _DATE.fullmatch(text))


def is_value(cell: Cell) -> bool:
    return kind_of(cell) in (Kind.NUMBER, Kind.TIME)


def is_dressed_number(cell: Cell) -> bool:
    """Text such as "$5", "12 kg" or "about 1.5", as against a label such as "S01"."""
    return bool(_DRESSED_NUMBER.match(str(cell)))


def number(cell: Cell, decimal: str) -> float | None:
    """The cell's value under this decimal mark: NaN if it is missing, None if it is no number."""
    if not isinstance(cell, str):
        return cell
    if cell in MISSING:
        return math.nan
    text = cell if cell.isascii() else cell.translate(_SIGNS)
    if len(text) > _LONGEST_NUMBER or not _NUMBERS[decimal].fullmatch(text):
        return None
    return float(text.translate(_TO_PYTHON[decimal]))


def decimal_mark(cells: Iterable[Cell]) -> str | None:
    """The mark that most of the cells need. "12" and "1,234" are numbers under either."""
    marked = (cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell))
    votes = sum((number(cell, ",") is None) - (number(cell, ".") is None) for cell in marked)
    return None if votes == 0 else "." if votes > 0 else ","
