"""Finds the header and the first row of data, below any titles."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from gaussib._display import counted
from gaussib._files.cells import Cell, Kind, decimal_mark, is_dressed_number, is_value, kind_of
from gaussib._files.table import Cells, ReadOptions, numbered

SAMPLE_ROWS = 200
SAMPLE_CELLS = 1000
_UNIT = re.compile(r"[(\[].*[)\]]|[-%1]?|[kmµμunp]?(?:[VAsmg]|Hz|Pa)|°.|deg|a\.u\.|\S+/\S+")


class Row(NamedTuple):
    number: int
    cells: Sequence[Cell]
    comment: bool = False


class Layout(NamedTuple):
    names: list[str]
    first_row: int
    decimal: str | None
    notes: list[str]


def sample(rows: Iterable[Row]) -> list[Row]:
    """The first rows that are not empty, as many as it takes to see the table's form."""
    head: list[Row] = []
    for row in rows:
        if any(cell != "" for cell in row.cells):
            head.append(row)
            enough = len(head) * len(row.cells) > SAMPLE_CELLS or len(head) > SAMPLE_ROWS
            if enough and len(head) > 24 and all(map(_holds_values, head[len(head) // 2 :])):
                break
            if len(head) > 5 * SAMPLE_ROWS:
                break
    return head


def body_of(head: list[Row]) -> list[Row]:
    """The rows that are most surely data: those of the usual width in the later half."""
    later = [row for row in head if not row.comment]
    later = later[len(later) // 2 :]
    widths = Counter(len(row.cells) for row in later)
    width = max(widths, key=widths.__getitem__, default=0)
    return [row for row in later if len(row.cells) == width]


def find_layout(head: list[Row], options: ReadOptions, commas: bool = False) -> Layout:
    """`head` is a `sample`. `commas` says that the cells were split at commas."""
    body = body_of(head)
    if not body:
        raise ValueError("it is empty")
    columns = list(zip(*(row.cells for row in body), strict=True))
    valued = [i for i, column in enumerate(columns) if _mostly_values(column)]
    if options.header is None:
        start = _first_data(head, valued, len(columns))
        header = _best_header(head[:start], valued, len(columns), commas)
    else:
        start = sum(row.number <= options.header for row in head)
        header = next((row for row in head if row.number == options.header), None)
        if options.header and header is None:
            raise ValueError(f"--header {options.header} names an empty row or one too far down")
        while start < len(head) and head[start].comment:
            start += 1
    if start == len(head):
        raise ValueError("it has no rows of numbers")
    names = numbered(len(columns))
    if header is not None:
        names = _names(header, head[start], len(columns), commas)
    notes = []
    if skipped := [row for row in head[:start] if row is not header]:
        notes.append(f"skipped {counted(len(skipped), 'row')} above the data")
    decimal = options.decimal or decimal_mark(cell for i in valued for cell in columns[i])
    return Layout(names, head[start].number, decimal, notes)


def transposed(rows: Iterable[Row], layout: Layout) -> list[Cells]:
    """The columns of the data's rows. An empty row gives empty cells."""
    width = len(layout.names)
    table = []
    for number, cells, _ in rows:
        if len(cells) != width:
            if any(cells[width:] if len(cells) > width else cells):
                raise ValueError(
                    f"row {number} has {counted(len(cells), 'cell')} where the table has {width}: "
                    f"{' | '.join(map(str, cells))!r:.60}"
                )
            cells = [*cells, *[""] * width][:width]
        table.append(cells)
    return list(zip(*table, strict=True))


def _holds_values(row: Row) -> bool:
    return not row.comment and any(map(is_value, row.cells))


def _mostly_values(column: Sequence[Cell]) -> bool:
    kinds = Counter(map(kind_of, column))
    return kinds[Kind.NUMBER] + kinds[Kind.TIME] > kinds[Kind.TEXT]


def _kinds(row: Row, valued: list[int]) -> Counter[Kind]:
    return Counter(kind_of(row.cells[i]) for i in valued if i < len(row.cells))


def _first_data(head: list[Row], valued: list[int], width: int) -> int:
    """The first sound row, or the flawed ones just above it, which are data to be complained of."""
    if not valued:
        return int(not head[0].comment)
    for start, row in enumerate(head):
        kinds = _kinds(row, valued)
        if len(row.cells) >= width and not row.comment and kinds.keys() - {Kind.EMPTY}:
            sparse = 2 * kinds[Kind.EMPTY] >= len(valued) and start + 1 < len(head)
            if not kinds[Kind.TEXT] and not (sparse and _is_wordy(head[start + 1], valued)):
                break
    while start > 0 and _is_flawed_data(head[start - 1], valued, width, topmost=start == 1):
        start -= 1
    named = start > 0 and _is_wordy(head[start - 1], valued) and not head[start - 1].comment
    if not (named and _fills(head[start - 1], valued)) and _has_numeric_names(head[start:]):
        start += 1
    return start


def _is_wordy(row: Row, valued: list[int]) -> bool:
    kinds = _kinds(row, valued)
    return kinds[Kind.TEXT] > kinds[Kind.NUMBER] + kinds[Kind.TIME]


def _fills(row: Row, valued: list[int]) -> bool:
    return 2 * sum(cell != "" for cell in row.cells) > len(valued)


def _is_flawed_data(row: Row, valued: list[int], width: int, topmost: bool) -> bool:
    if row.comment:
        return False
    if len(row.cells) != width:
        return len(row.cells) > 1 and all(kind_of(cell) != Kind.TEXT for cell in row.cells)
    cells = [row.cells[i] for i in valued if row.cells[i] != ""]
    if _is_wordy(row, valued):
        dressed = all(re.search(r"\d[.,]\d|^#", str(cell)) for cell in cells)
        return dressed and (not topmost or width == 1)
    return bool(cells)


def _has_numeric_names(rows: list[Row]) -> bool:
    """Whether the first row is a header such as "0,1,2", ",0,1" or "time,400,410"."""
    first, *rest = texts = [_as_name(cell) for cell in rows[0].cells]
    below = [_as_name(row.cells[0]) for row in rows[1:4]]
    labelled = not is_value(first) and not is_dressed_number(first)
    names = rest if labelled else texts
    if len(below) < 3 or not names or not all(name.isdecimal() for name in names):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(names)}
    if labelled and all(map(is_value, below)):
        return all(step > 0 for step in steps)
    if steps - {1} or int(names[0]) > (9999 if labelled else 0):
        return False
    fractions = any(re.search(r"\d[.,]\d", str(cell)) for cell in rows[1].cells[-len(names) :])
    return len(names) > 2 or (fractions and (labelled or not _counts_from_zero(below)))


def _counts_from_zero(cells: list[str]) -> bool:
    try:
        a, b, c = (float(cell.replace(",", ".")) for cell in cells)
    except ValueError:
        return False
    return abs(b - 2 * a) + abs(c - 3 * a) <= abs(a) / 2


def _best_header(above: list[Row], valued: list[int], width: int, commas: bool) -> Row | None:
    """Of the two rows above the data, that with more names that are not units; else the lower."""

    def names(row: Row) -> int:
        return len({cell for cell in row.cells if not _UNIT.fullmatch(str(cell))})

    def fits(row: Row) -> bool:
        used = max(i for i, cell in enumerate(row.cells) if cell != "") + 1
        if row.comment:
            return used == width
        least = 2 if commas else max(valued, default=0)
        return used <= width and len(row.cells) >= min(least, width) and _fills(row, valued[:2])

    fitting = [row for row in above[-2:] if fits(row)]
    if len(fitting) == 2 and fitting[0].comment and not fitting[1].comment:
        return fitting[1]
    return max(reversed(fitting), key=lambda row: (len(row.cells), names(row)), default=None)


def _names(header: Row, first: Row, width: int, commas: bool) -> list[str]:
    names = [_as_name(cell) for cell in header.cells]
    used = max(i for i, cell in enumerate(first.cells) if cell != "") + 1
    label = first.cells[0]
    if len(names) == used - 1 and (label in ("0", "1") or kind_of(label) != Kind.NUMBER):
        return ["", *names, *[""] * width][:width]  # R writes no name above its row names.
    if len(names) < used:
        remedy = "save it with semicolons if it has decimal commas, or " if commas else ""
        raise ValueError(
            f"row {header.number} has {counted(len(names), 'name')} for {used} columns; "
            f"{remedy}give --header 0 if it is no header"
        )
    return [*names, *[""] * width][:width]


def _as_name(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:.15g}"
