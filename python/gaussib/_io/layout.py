"""Finds the header and the rows of data, between any titles and footers."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from gaussib._display import counted
from gaussib._series.cells import Cell, Kind, decimal_mark, is_dressed_number, is_value, kind_of

BODY_ROWS = 12
BODY_COLUMNS = 64
"""The corner of the data that shows its form."""
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 400
_UNIT = re.compile(r"[(\[].*[)\]]|[-%1]?|[kmµμunp]?(?:[VAsmg]|Hz|Pa)|°.|deg|a\.u\.|\S+/\S+")
_FAILED_READING = re.compile(
    r".*\d[.,]\d.*|[#<>?].*|missing|err(?:or)?|unknown|invalid|overflow|no data", re.IGNORECASE
)
_SUMMARY = re.compile(
    r"(?:(?:grand )?total|sum|mean|average|median|min|max|sd|std|stdev|sem)s?:?", re.IGNORECASE
)
_MOST_CHANNELS = 100_000


class ReadOptions(NamedTuple):
    """The options of `gaussib.read` that say how a file is written."""

    header: int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    variable: Sequence[str] = ()
    transpose: bool | None = None
    missing: Sequence[str] = ()

    def require_time_first(self, shape: tuple[int, ...]) -> None:
        length, width = shape[-2:]
        if width > length > 0 and self.transpose is None:
            raise ValueError(
                f"it has {width:,} channels of {length:,} samples; give transpose=True if time "
                "runs along its rows, or transpose=False if not"
            )
        if width > _MOST_CHANNELS or not length * width:
            raise ValueError(f"it must have samples of 1 to {_MOST_CHANNELS:,} channels: {shape}")


class Row(NamedTuple):
    number: int
    cells: Sequence[Cell]
    comment: bool = False

    def __str__(self) -> str:
        return f"{' | '.join(map(_as_name, self.cells[: _used(self)]))!r:.60}"

    def padded(self, width: int) -> list[Any]:
        """An empty row gives empty cells."""
        if any(self.cells[width:] if len(self.cells) >= width else self.cells):
            raise ValueError(
                f"row {self.number} has {counted(len(self.cells), 'cell')} where the table has "
                f"{width}: {self}; correct or remove that row"
            )
        return [*self.cells, *[""] * width][:width]


class Layout(NamedTuple):
    names: list[str]
    first_row: int
    last_rows: int
    """How many at the end are no data."""
    texts: list[int]
    """The columns that are to be kept as they are spelled."""
    decimal: str | None
    notes: list[str]


def sample(rows: Iterable[Row]) -> list[Row]:
    """The first rows that are not empty, until the later half are data."""
    head: list[Row] = []
    for row in rows:
        if _used(row):
            head.append(row)
            enough = len(head) * len(row.cells) > _SAMPLE_CELLS or len(head) > _SAMPLE_ROWS
            if enough and len(head) > 24 and all(map(_holds_values, head[len(head) // 2 :])):
                break
            if len(head) > 5 * _SAMPLE_ROWS:
                break
    return head


def body_of(head: list[Row]) -> list[Row]:
    """The rows that are most surely data: the last few of the usual width."""
    later = [row for row in head if not row.comment]
    later = later[len(later) // 2 :]
    widths = Counter(len(row.cells) for row in later)
    width = max(widths, key=widths.__getitem__, default=0)
    return [row for row in later if len(row.cells) == width][-BODY_ROWS:]


def find_layout(
    head: list[Row], tail: Iterable[Row], options: ReadOptions, delimiter: str = ""
) -> Layout:
    """`head` is a `sample`, and `tail` runs up from the end. A spreadsheet has no `delimiter`."""
    head = [r._replace(cells=["" if c in options.missing else c for c in r.cells]) for r in head]
    body = body_of(head)
    if not body:
        raise ValueError("it is empty")
    width = len(body[0].cells)
    columns = list(zip(*(row.cells[:BODY_COLUMNS] for row in body), strict=True))
    valued = [i for i, column in enumerate(columns) if _mostly_values(column)]
    if options.header is None:
        start = _first_data(head, valued, width)
        header = _best_header(head[:start], valued, width, delimiter)
    else:
        start = sum(row.number <= options.header for row in head)
        header = next((row for row in head if row.number == options.header), None)
        if options.header and header is None:
            raise ValueError(f"header={options.header} names an empty row or one too far down")
        for row in head[start:]:
            is_title = len(row.cells) != width and _is_wordy(row, valued)
            if not (row.comment or is_title or _is_units(row, valued)):
                break
            start += 1
    if start == len(head):
        raise ValueError("it has no rows of numbers")
    names = _declared_names(head[:start], width) if options.header is None else None
    if names is None:
        names = _names(header, head[start], width, delimiter) if header else [""] * width
        names = _joined(names, header, head[:start]) if header and not options.header else names
    notes = []
    if skipped := [row for row in head[:start] if row is not header]:
        more = f", and {counted(len(skipped) - 1, 'row')} above it" if skipped[1:] else ""
        notes.append(f"skipped row {skipped[-1].number}, {skipped[-1]}{more}")
    decimal = options.decimal or decimal_mark(cell for i in valued for cell in columns[i])
    labels = {cell for row in body[: len(body) // 2] for cell in row.cells}
    footer = list(takewhile(lambda row: _is_footer(row, width, labels), tail))
    if remarks := [row for row in footer if _used(row) and not row.comment]:
        notes.append(f"left out {counted(len(remarks), 'row')} at the end, from {remarks[-1]}")
    texts = [i for i, column in enumerate(columns) if Kind.TIME in map(kind_of, column)]
    texts = list(range(width)) if decimal is None and delimiter == ";" else texts
    return Layout(names, head[start].number, len(footer), texts, decimal, notes)


def _is_footer(row: Row, width: int, labels: set[Cell]) -> bool:
    """Empty, a comment, a remark of a few cells, or labelled as a total or the like."""
    is_remark = len(row.cells) <= width // 3 or (len(row.cells) != width and not _holds_values(row))
    is_summary = any(_SUMMARY.fullmatch(str(cell)) and cell not in labels for cell in row.cells)
    return not _used(row) or row.comment or is_remark or is_summary


def _used(row: Row) -> int:
    """The number of cells, up to the last that is not empty."""
    count = len(row.cells)
    while count and row.cells[count - 1] == "":
        count -= 1
    return count


def _holds_values(row: Row) -> bool:
    return not row.comment and any(map(is_value, row.cells))


def _mostly_values(column: Sequence[Cell]) -> bool:
    kinds = list(map(kind_of, column))
    return kinds.count(Kind.NUMBER) + kinds.count(Kind.TIME) > kinds.count(Kind.TEXT)


def _filled(row: Row, valued: list[int]) -> list[Cell]:
    """The row's cells in the columns of values, but for the missing ones."""
    cells = (row.cells[i] for i in valued if i < len(row.cells))
    return [cell for cell in cells if kind_of(cell) != Kind.EMPTY]


def _is_wordy(row: Row, valued: list[int]) -> bool:
    cells = _filled(row, valued)
    return 2 * sum(map(is_value, cells)) < len(cells)


def _is_units(row: Row, valued: list[int]) -> bool:
    return _is_wordy(row, valued) and all(_UNIT.fullmatch(_as_name(cell)) for cell in row.cells)


def _is_names(row: Row, valued: list[int]) -> bool:
    return not row.comment and _is_wordy(row, valued) and 2 * _used(row) > len(valued)


def _first_data(head: list[Row], valued: list[int], width: int) -> int:
    """The first sound row, or the flawed ones just above it, which are data to be complained of."""
    if not valued:
        return int(not head[0].comment)
    for start, row in enumerate(head):
        cells = _filled(row, valued)
        if len(row.cells) >= width and not row.comment and cells and all(map(is_value, cells)):
            sparse = 2 * len(cells) <= len(valued) and start + 1 < len(head)
            if not (sparse and _is_wordy(head[start + 1], valued)):
                break
    while start > 0 and _is_flawed_data(head[:start], valued, width):
        start -= 1
    if not (start and _is_names(head[start - 1], valued)) and _has_numeric_names(head[start:]):
        start += 1
    return start


def _is_flawed_data(rows: list[Row], valued: list[int], width: int) -> bool:
    """Of the last of `rows`, which stands just above the data."""
    *above, row = rows
    if row.comment:
        return False
    if len(row.cells) != width:
        return len(row.cells) > max(width // 3, 1) and all(
            kind_of(cell) != Kind.TEXT for cell in row.cells
        )
    if not _is_wordy(row, valued):
        return any(row.cells[i] != "" for i in valued)
    cells = _filled(row, valued)
    if not any(len(other.cells) == width and _is_names(other, valued) for other in above):
        return width == 1 and is_dressed_number(cells[0]) and not re.search(r"[^\W\d]", str(row))
    numbers = any(is_value(cell) and not _UNIT.fullmatch(_as_name(cell)) for cell in cells)
    return numbers or all(_FAILED_READING.fullmatch(str(cell)) for cell in cells)


def _has_numeric_names(rows: list[Row]) -> bool:
    """Whether the first row is a header such as "1,2,3", ",0,1" or "time,400,410"."""
    first, *rest = texts = [_as_name(cell) for cell in rows[0].cells]
    labelled = not is_value(first) and not is_dressed_number(first)
    names = rest if labelled else texts
    if len(rows) < 2 or not names or not all(re.fullmatch(r"\d{1,9}", name) for name in names):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(names)}
    below = [_as_name(row.cells[0]) for row in rows[1:4]]
    if labelled and all(map(is_value, below)):
        return all(step > 0 for step in steps)
    if len(below) < 3 or len(steps) > 1 or min(steps, default=1) < 1:
        return False
    as_pandas = names[0] == "0" and steps <= {1}
    if as_pandas and len(names) > 2:
        return True
    fractions = any(re.search(r"\d[.,]\d", _as_name(cell)) for cell in rows[1].cells[-len(names) :])
    return fractions and (as_pandas or len(names) > 2) and not _counts_on([first, *below])


def _counts_on(cells: list[str]) -> bool:
    try:
        a, b, c = (
            float(y.replace(",", ".")) - float(x.replace(",", ".")) for x, y in pairwise(cells)
        )
    except ValueError:
        return False
    return abs(b - a) + abs(c - a) <= abs(a) / 2


def _best_header(above: list[Row], valued: list[int], width: int, delimiter: str) -> Row | None:
    """Of the rows just above the data, that with the most names that are not units."""

    def names(row: Row) -> int:
        return len({cell for cell in row.cells if not _UNIT.fullmatch(_as_name(cell))})

    def fits(row: Row) -> bool:
        if row.comment:
            return _used(row) == width
        least = 2 if delimiter == "," else max(valued, default=0)
        filled = _used(row) == width or 2 * sum(cell != "" for cell in row.cells) > len(valued[:2])
        enough = filled and len(row.cells) >= min(least, width)
        return enough and (_used(row) <= width or (delimiter != " " and width > 1))

    near = [*takewhile(lambda row: _is_names(row, valued), above[:-5:-1]), *above[:-3:-1]]
    fitting = sorted({row.number: row for row in near if fits(row)}.values(), reverse=True)
    if fitting and not fitting[0].comment:
        fitting = [row for row in fitting if not row.comment]
    if width == 1 and len(fitting) > 1 and names(fitting[0]):
        lower, upper = fitting[:2]
        is_title = re.match(r"[^(\[]*(?:[=:]| \w)", str(upper.cells[0]))
        if upper.number + 1 == lower.number and not (is_title or upper.comment):
            raise ValueError(
                f"row {lower.number}: {lower} under {upper} may be the column's name or a bad "
                f"cell; give header={lower.number} if it is the name, or correct or empty the cell"
            )
    return max(fitting, key=lambda row: (-abs(len(row.cells) - width), names(row)), default=None)


def _declared_names(above: list[Row], width: int) -> list[str] | None:
    """Those of PLUMED and of GROMACS, or none if they do not line up with the columns."""
    comments = "\n".join(" ".join(map(str, row.cells)) for row in above if row.comment)
    if fields := re.findall("^FIELDS (.*)", comments, re.MULTILINE):
        names: list[str] = fields[-1].split()
    elif re.search(r"^(TYPE xy|s0 +legend)", comments, re.MULTILINE):
        axes = re.findall(r"^[xy]axis +label (.*)", comments, re.MULTILINE)
        legends = re.findall(r"^s\d+ +legend (.*)", comments, re.MULTILINE)
        names = [*(axes[:1] or [""]), *(legends or axes[1:])]
    else:
        return None
    return names if len(names) == width else [""] * width


def _joined(names: list[str], header: Row, above: list[Row]) -> list[str]:
    """With the rows beside it that group the columns or tell them apart: "nose" over "x"."""
    rows = {row.number - header.number: row for row in above if not row.comment}
    for offset in (1, -1, -2):
        cells = list(map(_as_name, rows[offset].cells)) if offset in rows else []
        if len(cells) == len(names) and all(cells[1:]):
            pairs = zip(*(names, cells)[:: 1 if offset > 0 else -1], strict=True)
            both = [" ".join(pair).strip() for pair in pairs]
            groups = (
                offset == -1 and 1 < len(set(cells)) < len(cells) and names[1] == header.cells[1]
            )
            names = both if groups or len(set(both)) > len(set(names)) else names
    return names


def _names(header: Row, first: Row, width: int, delimiter: str) -> list[str]:
    names = [_as_name(cell) for cell in header.cells]
    used, label = _used(first), first.cells[0]
    if len(names) == used - 1 and (label in ("0", "1") or kind_of(label) != Kind.NUMBER):
        names.insert(0, "")  # R writes no name above its row names.
    if len(names) < used:
        commas = "save it with semicolons if it has decimal commas, or " * (delimiter == ",")
        raise ValueError(
            f"row {header.number} has {counted(len(names), 'name')} for {used} columns; "
            f"{commas}give header=0 if it is no header"
        )
    return [*names, *[""] * width][:width]


def _as_name(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:.15g}"
