"""Dates as datetime64, and times of day and durations as timedelta64."""

import re
import warnings
from contextlib import suppress
from typing import Any

import numpy as np

from gaussib._arguments import Array
from gaussib._extras import require
from gaussib._series.cells import CLOCK, is_time

DAY = 86_400
_TRIED = 2000  # dates, spread over the column, on which each form is tried
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:]{5,8}(?:\.\d{1,9})?)?")
_DOTTED = re.compile(r"([01]?\d|2[0-3])\.([0-5]\d)\.([0-5]\d)")


def seconds(times: Array) -> Array:
    """Since the first known one, which keeps nanoseconds. Numbers stay as they are."""
    if times.dtype.kind not in "Mm":
        return np.asarray(times, dtype=float)
    times = times.astype(np.result_type(times, f"{times.dtype.kind}8[s]"), copy=False)
    since: Array = (times - times[np.argmin(np.isnat(times))]) / np.timedelta64(1, "s")
    return since


def arrow_times(cells: Any) -> Array:
    """Of Arrow's types of time, or of ISO 8601 text. Anything else raises a ValueError."""
    import pyarrow as pa
    from pyarrow import compute

    if pa.types.is_date(cells.type):
        cells = cells.cast("timestamp[ms]")
    if hasattr(cells.type, "unit"):
        kind = f"{'M' if pa.types.is_timestamp(cells.type) else 'm'}8[{cells.type.unit}]"
        ticks = cells.cast(f"int{cells.type.bit_width}").cast("int64").combine_chunks()
        if ticks.null_count:
            ticks = ticks.fill_null(np.iinfo(np.int64).min)  # NaT
        return np.from_dlpack(ticks).view(kind)
    first = str(cells[0]) if cells.type in ("string", "large_string", "string_view") else ""
    if re.match(r"\d\d:\d\d", first):
        dated = compute.utf8_replace_slice(cells.cast("string"), 0, 0, "1970-01-01T")
        return arrow_times(dated) - np.datetime64(0, "s")
    zone = "UTC" if re.search(r":.*[-+Z]", first) else None
    for unit in ("us", "ns") if re.match(r"\d{4}-\d\d-\d\d", first) else ():
        with suppress(ValueError):
            return arrow_times(cells.cast(pa.timestamp(unit, zone)))
    raise ValueError("no times")


def spelled_times(texts: list[str], after_date: bool) -> Array:
    """Of any other spelling; NaT if it cannot be read. Beside a date, 13.05.00 is a time of day."""
    texts = [text if is_time(text) else "" for text in texts]
    if after_date and all(map(_DOTTED.fullmatch, filter(None, texts))):
        texts = [text.replace(".", ":") for text in texts]
    if CLOCK.fullmatch(next(filter(None, texts))):
        return np.rint([1e6 * _clock_seconds(text) for text in texts]).astype("m8[us]")
    if all(map(_ISO.fullmatch, filter(None, texts))):  # They need no pandas.
        with suppress(ValueError):
            return np.array(texts, "datetime64")
    return _dates(texts)


def calendar_dates(year: Array, month: Array, day: Any = 1) -> Array | None:
    """None unless all of them are dates."""
    with np.errstate(all="ignore"):
        whole = (year % 1 == 0) & (month % 1 == 0) & (day % 1 == 0)
    if not (whole & (abs(year) < 1e4) & (abs(month - 6.5) < 6) & (abs(day - 16) <= 15)).all():
        return None
    months = ((year - 1970) * 12 + month - 1).astype(int).astype("M8[M]")
    dates: Array = months.astype("M8[s]") + np.asarray(day - 1, int).astype("m8[D]")
    return dates


def packed_dates(numbers: Array) -> Array | None:
    """Of numbers such as 20240131 or 202401, or None if they are not all dates."""
    first = float(numbers[0]) if len(numbers) > 2 else 0
    if not (16e4 < first < 24e4 or 16e6 < first < 24e6):
        return None
    with np.errstate(all="ignore"):
        year, rest = np.divmod(numbers * 100.0 + 1 if first < 1e6 else numbers * 1.0, 10_000)
        return calendar_dates(year, *np.divmod(rest, 100))


def _clock_seconds(text: str) -> float:
    match = CLOCK.fullmatch(text)
    if match is None:
        return np.nan
    if match[6]:
        total = float(match[6]) * (1 if match[7].lower() == "sec" else DAY)
    else:
        days, hours, minutes, rest = (float(x.replace(",", ".")) for x in match.groups("0")[:4])
        if match[5]:
            hours = hours % 12 + 12 * (match[5].lower() == "pm")
        total = days * DAY + hours * 3600 + minutes * 60 + rest
    return total if abs(total) < 1e12 else np.nan


def _dates(texts: list[str]) -> Array:
    """Day first or month first: whichever fits more cells, is more even, or spans less time."""
    pandas = require("pandas", "tables")
    first = next(filter(None, texts))

    def read(form: str | None, dayfirst: bool, step: int = 1) -> Any:
        stamps = pandas.to_datetime(
            texts[::step], format=form or "mixed", dayfirst=dayfirst, utc=True, errors="coerce"
        )
        return stamps.tz_localize(None).to_numpy()

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # pandas comments on its own guesses.
        guess = pandas.tseries.api.guess_datetime_format
        forms = [(guess(first, dayfirst=order), order) for order in (False, True)]
        if re.match(r"\d{4}", first):
            forms = [("ISO8601", False), forms[0]]
        elif re.fullmatch(r"[A-Za-z]{3}-\d\d", first):
            forms.append(("%b-%y", False))  # How Excel shows a month.
        forms.sort(key=lambda form: _flaws(read(form[0], form[1], len(texts) // _TRIED + 1)))
        best: Array = read(*forms[0])
        if np.isnat(best).sum() > texts.count(""):
            forms += [(None, order) for _, order in forms]
            best = min([best, *(read(*form) for form in forms[1:])], key=_flaws)
    return best


def _flaws(dates: Array) -> tuple[int, int, float]:
    times = seconds(dates)
    steps = np.diff(np.sort(times[~np.isnan(times)]))
    usual = np.median(steps) if steps.size else 0
    uneven = int((abs(steps - usual) > usual / 4).sum())
    return int(np.isnan(times).sum()), uneven, float(np.nansum(abs(np.diff(times))))
