"""Every way of saving one table gives its numbers, or a message that names the cell."""

import os

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import gaussib as gb
from one_table import CLEAN, DAYS, FRAME, VALUES

NIGHT = pd.date_range("2024-03-01 23:58", periods=400, freq="s")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.CSV"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return gb.read(path, **options)

    return read


def with_cell(row, column, cell):
    frame = FRAME.astype(object)
    frame.loc[row - 2, column] = cell
    return frame.to_csv(index=False)


def lengths(recording):
    return [len(trial) for trial in recording.trials]


SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": FRAME.to_string(index=False),
    "spaced": CLEAN.replace(",", ", "),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "tabs and decimal commas": FRAME.to_csv(index=False, sep="\t", decimal=","),
    "thousands": FRAME.to_csv(index=False, float_format="{:,.2f}".format),
    "title": "Flow, 1600 to 1999\n\n" + CLEAN,
    "padded title": "Flow,,\n,,\n" + CLEAN,
    "comments": "# exported 2024-01-01\n" + CLEAN + "# end\n",
    "units": CLEAN.replace("b\n", "b\n(a),(m/s),(K)\n", 1),
    "empty end": CLEAN + ",,\n,,\n\n",
    "many empty rows at the end": CLEAN + ",,\n" * 200,
    "a footer": CLEAN + "Source: made up\n",
    "a remark of two lines": FRAME.assign(note=["one\ntwo, three", *[""] * 399]).to_csv(),
    "a blank line after each": CLEAN.replace("\n", "\r\r\n"),
    "spacer": CLEAN.replace("\n1700,", "\n,,\n1700,"),
    "total": CLEAN + "Total,1.5,2.5\n",
    "index": FRAME.to_csv(),
    "R's row names": FRAME.to_csv(sep=" ", index_label=False),
    "newest first": FRAME[::-1].to_csv(index=False),
    "labels": FRAME.assign(site="S01").to_csv(index=False),
    "decomposed accent": CLEAN.replace("é", "e\u0301"),
    **{
        form: FRAME.assign(YEAR=DAYS.strftime(form)).to_csv(index=False)
        for form in ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%Y%m%d")
    },
    "months": FRAME.assign(YEAR=np.arange(400).astype("M8[M]").astype(str)).to_csv(index=False),
    "year and month": FRAME.assign(YEAR=np.arange(400) // 12, month=np.arange(400) % 12 + 1).to_csv(
        index=False
    ),
    "Excel's months": FRAME.assign(
        YEAR=pd.date_range("1975", periods=400, freq="MS").strftime("%b-%y")
    ).to_csv(index=False),
    "one date": FRAME.assign(YEAR="2024-03-01").to_csv(index=False),
    "past midnight": FRAME.assign(
        YEAR=NIGHT.strftime("%d/%m/%Y"), clock=NIGHT.strftime("%H:%M:%S")
    ).to_csv(index=False),
    "MATLAB's durations": FRAME.assign(YEAR=[f"{i / 8} sec" for i in range(400)]).to_csv(
        index=False
    ),
    "pandas' durations": FRAME.assign(YEAR=DAYS - DAYS[0]).to_csv(index=False),
    "nanoseconds": FRAME.assign(YEAR=pd.date_range("2024", periods=400, freq="10ns")).to_csv(),
    "a jittering clock": FRAME.assign(YEAR=FRAME.YEAR + VALUES[:, 1] / 20)
    .rename(columns={"YEAR": "Elapsed Time"})
    .to_csv(index=False),
    "a logger's rows of units": CLEAN.replace("b\n", "b\nTS,Deg C,mV\n,Avg,Avg\n", 1),
    "a name without a column": CLEAN.replace("b\n", "b,Comment\n", 1),
    "a date among remarks": FRAME.assign(note=["ok", "moved", "", "Mar 3"] * 100).to_csv(),
    "statistics": CLEAN + "Mean,1.5,2.5\nSD,3.5,1.5\n",
    "labels with a hash": FRAME.rename("#{}".format).to_csv(),
    "a cell at the side": CLEAN.replace("\n", ",\n").replace(",\n1601,", ",7.5\n1601,"),
    "rounded times": FRAME.assign(YEAR=(np.arange(400) / 128).round(3)).to_csv(index=False),
}


@pytest.mark.parametrize("form", SAME)
def test_the_same_as_a_clean_file(read, form):
    recording = read(SAME[form])
    assert recording.channels == ("débit", "b")
    assert_array_equal(recording.trials, [VALUES])


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({}, ["column 1", "column 2"]),
        ({"delimiter": ","}, ["column 1", "column 2"]),
        ({"header": "a b"}, ["a", "b"]),
        ({"header": "a,b", "delimiter": ",", "footer": "end"}, ["a", "b"]),
    ],
)
def test_savetxt(read, tmp_path, options, names):
    np.savetxt(tmp_path / "saved", VALUES, **options)
    recording = read((tmp_path / "saved").read_bytes())
    assert recording.channels == tuple(names)
    assert_array_equal(recording.trials, [VALUES])


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("width", [1, 2])
def test_pandas_numbered_columns_are_names(read, index, width):
    recording = read(pd.DataFrame(VALUES[:, :width]).to_csv(index=index))
    assert_array_equal(recording.trials, [VALUES[:, :width]])


def test_one_column_with_decimal_commas_and_a_blank_line(read):
    lines = ["b", *(str(value).replace(".", ",") for value in VALUES[:, 1])]
    lines[10] = ""
    expected = VALUES[:, 1:].copy()
    expected[9] = np.nan
    assert_array_equal(read("\n".join(lines)).trials, [expected])


@pytest.mark.parametrize("row", [2, 300])
@pytest.mark.parametrize("cell", ["about 3.5", "#DIV/0!", "1_0", "inf", "(1.5)", "1,5"])
def test_a_bad_cell_is_named(read, row, cell):
    with pytest.raises(ValueError, match=f"table.CSV: row {row}, column 'b'") as error:
        read(with_cell(row, "b", cell))
    assert cell in str(error.value)
    assert read(with_cell(row, "b", cell), exclude=["b"]).channels == ("débit",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        (CLEAN + "2000,1.5\n", "row 402 has 2 cells"),
        (CLEAN.replace("1700,", '1700,"'), "row 102"),
        (CLEAN.replace(".", ","), "3 names for 5 columns"),
        (CLEAN.encode("cp1252"), "encoding="),
        (with_cell(50, "YEAR", "1648?"), "row 50, column 'YEAR'"),
        (FRAME.assign(b=FRAME.b.map("{} kg".format)).to_csv(), "row 2, column 'b'"),
        ("a\tb\n" + "1,234\t7\n987\t7\n" * 9, "row 2, column 'a'.*decimal="),
        (FRAME.assign(YEAR=DAYS[0] + (DAYS - DAYS[0]) * DAYS.day).to_csv(), "time=False"),
    ],
    ids=range(10),
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_whole_numbers_with_a_space_after_each_comma(read):
    whole = VALUES.astype(int)
    content = pd.DataFrame(whole, columns=["a", "b"]).to_csv().replace(",", ", ")
    assert_array_equal(read(content).trials, [whole])


def test_an_error_cell_is_no_header(read):
    with pytest.raises(ValueError, match="row 2, column 'b'"):
        read("b\n#DIV/0!\n" + FRAME.b.to_csv(index=False, header=False))


@pytest.mark.parametrize(
    ("above", "message"),
    [
        ("b\nmissing\n", "row 2, column 'b': 'missing'"),
        ("b\n<5\n", "row 2, column 'b': '<5'"),
        ("b\noops\n", "row 2: 'oops' under 'b'.*header=2"),
        ("b (mV)\noops\n", "row 2: 'oops' under"),
    ],
)
def test_a_word_under_the_header_of_one_column(read, above, message):
    with pytest.raises(ValueError, match=message):
        read(above + FRAME.b.to_csv(index=False, header=False))


@pytest.mark.parametrize("above", ["Water level\nb\n", "Level\n\nb\n", "b\nmV\n", "# Level\nb\n"])
def test_a_title_or_a_unit_with_one_column(read, above):
    recording = read(above + FRAME.b.to_csv(index=False, header=False))
    assert recording.channels == ("b",)
    assert_array_equal(recording.trials, [VALUES[:, 1:]])
    assert recording.notes[0].startswith("skipped row")


@pytest.mark.parametrize("row", ["1599,err,err", "error,error,error", "####,1.5,2.5"])
def test_a_failed_first_reading_is_no_header(read, row):
    with pytest.raises(ValueError, match="row 2, column"):
        read(CLEAN.replace("b\n", f"b\n{row}\n", 1))


def test_evenly_numbered_columns_are_names(read):
    frame = pd.DataFrame(VALUES[:, [0, 1, 1]], columns=[400, 410, 420])
    assert read(frame.to_csv(index=False)).channels == ("400", "410", "420")


def test_a_comment_among_the_data_is_noted(read):
    assert "skipped 1 comment, from row 102" in read(CLEAN.replace("\n1700", "\n# 1700")).notes


def test_time_along_the_rows(read):
    content = FRAME.T.to_csv(header=False)
    with pytest.raises(ValueError, match="transpose="):
        read(content)
    recording = read(content, transpose=True)
    assert recording.channels == ("débit", "b")
    assert_array_equal(recording.trials, [VALUES])


def test_a_small_file_that_unpacks_beyond_memory_is_refused(tmp_path, monkeypatch):
    with pa.output_stream(tmp_path / "a.csv.zst") as file:
        file.write(b"1.5,2.5\n" * 2**21)
    for module in ("gaussib._core", "gaussib._io.text"):
        monkeypatch.setattr(f"{module}.memory_limit", lambda: 10**7)
    with pytest.raises(ValueError, match="GB of memory"):
        gb.read(tmp_path / "a.csv.zst")


def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    with pytest.raises(ValueError, match="no ordinary file"):
        gb.read(tmp_path / "pipe.csv")


def test_another_encoding(read):
    assert read(CLEAN.encode("utf-16"), encoding="utf-16").channels == ("débit", "b")


@pytest.mark.parametrize("times", [FRAME.YEAR, DAYS, np.arange(400) / 10])
def test_a_jump_in_time_is_a_gap(read, times):
    content = FRAME.assign(YEAR=times).rename(columns={"YEAR": "x"}).drop(100).to_csv(index=False)
    recording = read(content)
    assert lengths(recording) == [100, 299]
    assert "gaps: 1 jump in time, first at row 102" in recording.notes
    assert lengths(read(content, time=False)) == [399]


def test_trials_are_told_by_a_label_or_a_restart(read):
    steps = np.arange(400)
    assert lengths(read(FRAME.assign(trial=steps // 200).to_csv())) == [200, 200]
    assert lengths(read(FRAME.assign(YEAR=steps % 200).to_csv())) == [200, 200]


def test_an_empty_cell_is_a_gap(read):
    recording = read(with_cell(300, "b", ""))
    assert np.argwhere(np.isnan(recording.trials[0])).tolist() == [[298, 1]]
    assert "gaps: 1 cell without a value, first at row 300, column 'b'" in recording.notes


def test_measurements_are_not_taken_for_time(read):
    growth = 100 * 1.001 ** np.arange(400)
    content = FRAME.assign(population=growth, time=VALUES[::-1, 1]).to_csv(index=False)
    assert read(content).channels == ("débit", "b", "population", "time")
    steps = np.where(VALUES[:, 1] > 1, 90, 0)
    assert read(FRAME.assign(steps=steps).to_csv()).channels == ("débit", "b", "steps")
