"""Every refusal that names an option is followed, in Python and at the command line."""

import json
import re
import shlex
from ast import literal_eval
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import gaussib as gb
from gaussib.cli import main
from series import ar

FILES = Path(__file__).parent / "files"
N = 240
STEPS = np.arange(N)
PLAIN = pd.DataFrame(ar(N, 2).round(3), columns=["a", "b"])
RNG = np.random.default_rng(0)
KEYWORD = re.compile(r"\b(\w+)=(True|False|\d+|'[^']*')")
OPTION = re.compile(r"--(?:no-)?(?:transpose|flatten)|--\w+[ =](?:'[^']*'|\S+?(?=,? |$))")
WINDOWS = ["--past", "2", "--future", "2", "--no-correct", "--json"]


def csv(**columns):
    return PLAIN.assign(**columns).to_csv(index=False)


AB, EVEN, THIRDS = ("a", "b"), N - 3, N - 9
MONTHS = (*pd.date_range("2024", periods=12, freq="MS").month_name(), "mean")
DOUBTS = {
    # The table, and the channels and windows that each piece of advice gives, in its order.
    "an id": (csv(mouse=STEPS // 80), [(AB, THIRDS), (AB, EVEN), ((*AB, "mouse"), EVEN)]),
    "an id beside a clock": (
        csv(t=STEPS, k=STEPS // 80),
        [(AB, THIRDS), (AB, EVEN), ((*AB, "k"), EVEN)],
    ),
    "an id in words": (csv(mouse=np.repeat([*"xyz"], 80)), [(AB, THIRDS), (AB, EVEN)]),
    "a dose for each trial": (
        csv(dose=STEPS // 80 / 2),
        [(AB, THIRDS), (AB, EVEN), ((*AB, "dose"), EVEN)],
    ),
    "named as an id": (csv(userId=RNG.permutation(N)), [(AB, EVEN), ((*AB, "userId"), EVEN)]),
    "months beside their mean": (
        pd.DataFrame(ar(N, 13), pd.Index(1700 + STEPS, name="Year"), MONTHS).to_csv(),
        [(("value",), 12 * N - 3), (MONTHS, EVEN)],
    ),
    "ids in turn": (csv(k=STEPS % 3), [(AB, THIRDS), (AB, EVEN), ((*AB, "k"), EVEN)]),
    "long format": (csv(time=STEPS // 2, sensor=["x", "y"] * 120), [(AB, N - 6)]),
    "long format with dates": (
        csv(date=pd.date_range("2024", periods=80).repeat(3), station=[7, 2, 5] * 80),
        [(AB, THIRDS)],
    ),
    "a jittered clock": (
        csv(zeit=np.cumsum(RNG.uniform(0.9, 1.1, N))),
        [(AB, EVEN), (AB, EVEN), ((*AB, "zeit"), EVEN)],
    ),
    "a second even column": (
        csv(time=STEPS / 4, ramp=STEPS / 10),
        [(AB, EVEN), (AB, EVEN), ((*AB, "ramp"), EVEN)],
    ),
    "a rising t beside dates": (
        csv(date=pd.date_range("2024", periods=N), t=np.cumsum(RNG.exponential(size=N))),
        [(AB, EVEN), ((*AB, "t"), EVEN)],
    ),
    "uneven times": (
        csv(time=np.cumsum(RNG.exponential(size=N))),
        [(AB, EVEN), ((*AB, "time"), EVEN)],
    ),
    "a counter that wraps": (csv(frame=STEPS % 80), [(AB, THIRDS), (AB, EVEN)]),
    "shuffled row numbers": (PLAIN.sample(frac=1, random_state=0).to_csv(), [(AB, EVEN)]),
    "a bad date": (
        csv(date=[*pd.date_range("2024", periods=N - 1).astype(str), "soon"]),
        [(AB, EVEN)],
    ),
    "a mark for a gap": (csv(b=[*PLAIN.b[:-1], "--"]), [(AB, EVEN - 1), (("a",), EVEN)]),
    "infinity": (csv(b=[*PLAIN.b[:-1], -np.inf]), [(AB, EVEN - 1)]),
    "thousands or decimals": (
        "a\tb\n" + "".join(f"{x:,}\t{y}\n" for x, y in RNG.integers(900, 2000, (N, 2))),
        [(AB, EVEN), (AB, EVEN), (("b",), EVEN)],
    ),
    "one number or two": (
        "a\n" + "".join(f"{x},{y}\n" for x, y in RNG.integers(10, 99, (N, 2))),
        [(("a",), EVEN)],
    ),
    "a name or a bad cell": (
        "b\noops\n" + PLAIN.b.to_csv(index=False, header=False),
        [(("oops",), EVEN)],
    ),
    "too few names": (
        "a,b\n" + PLAIN.assign(c=PLAIN.a**2, d=PLAIN.b**2).to_csv(index=False, header=False),
        [(tuple(f"column {i}" for i in range(1, 5)), EVEN)],
    ),
}


def run(capsys, path, options=""):
    status = main(["fit", str(path), *WINDOWS, *shlex.split(options)])
    out, err = capsys.readouterr()
    return err.strip() if status else json.loads(out)


def keywords(source, **options):
    with pytest.raises(ValueError, match="=") as error:
        gb.read(source, **options)
    return [{name: literal_eval(value)} for name, value in KEYWORD.findall(str(error.value))]


def textbook(series):
    return gb.fit(series, past=2, future=2, correct=False)


@pytest.mark.parametrize("case", DOUBTS)
def test_each_piece_of_advice_settles_the_doubt(case, tmp_path, capsys):
    text, outcomes = DOUBTS[case]
    (path := tmp_path / "table.csv").write_text(text)
    recordings = [gb.read(path, **option) for option in keywords(path)]
    assert [(r.channels, textbook(r).windows) for r in recordings] == outcomes
    results = [run(capsys, path, option) for option in OPTION.findall(run(capsys, path))]
    assert [(tuple(r["channels"]), r["windows"]) for r in results] == outcomes


def test_a_table_in_memory_is_refused_likewise():
    frame = PLAIN.assign(mouse=STEPS // 80)
    with pytest.raises(ValueError, match=r"column 'mouse' .*trial='mouse'.* gaussib.read\(series"):
        textbook(frame)
    assert textbook(gb.read(frame, trial="mouse")).windows == THIRDS
    assert textbook(gb.read(frame, columns=[0, "mouse"])).channels == ("a", "mouse")
    assert textbook(frame.mouse).channels == ("mouse",)


def test_an_id_that_shows_only_across_tables(tmp_path, capsys):
    frames = [PLAIN[:100].assign(mouse=7), PLAIN[100:].assign(mouse=3)]
    with pytest.raises(ValueError, match=r"column 'mouse' is constant .* exclude='mouse'"):
        textbook(frames)
    assert textbook([gb.read(frame, exclude="mouse") for frame in frames]).channels == AB
    assert textbook([frame.assign(mouse=7) for frame in frames]).rank_x == 4
    for number, frame in enumerate(frames):
        frame.to_csv(tmp_path / f"{number}.csv")
    command = ["fit", *map(str, tmp_path.iterdir()), *WINDOWS]
    assert main(command) == 1
    for option, count in zip(OPTION.findall(capsys.readouterr().err.strip()), (2, 3), strict=True):
        assert main([*command, *option.split()]) == 0
        assert len(json.loads(capsys.readouterr().out)["channels"]) == count


def test_a_ramp_among_paired_samples_is_not_dropped():
    frame, paired = PLAIN.assign(dose=STEPS / 8), {"past": 1, "future": 1, "lag": 0}
    with pytest.raises(ValueError, match="keep='dose'"):
        gb.fit(frame[["dose", "a"]], frame.b, **paired)
    chosen = gb.read(frame[["dose", "a"]], keep="dose")
    assert gb.fit(chosen, frame.b, **paired).channels == ("dose", "a")


def save_sheets(path):
    with pd.ExcelWriter(path) as book:
        for name in AB:
            PLAIN[name].to_excel(book, sheet_name=name)


def save_netcdf(path):
    xr.Dataset({"a": ("time", PLAIN.a), "b": ("step", PLAIN.b)}).to_netcdf(path)


@pytest.mark.filterwarnings("ignore:numpy.ndarray size changed")
@pytest.mark.parametrize(
    ("name", "save", "option"),
    [
        ("a.xlsx", save_sheets, "sheet"),
        ("a.nc", save_netcdf, "variable"),
        ("a.npz", lambda path: np.savez(path, a=PLAIN.a, b=PLAIN.b[:99]), "variable"),
    ],
)
def test_a_choice_among_several(name, save, option, tmp_path, capsys):
    save(path := tmp_path / name)
    assert f"choose with --{option} among a" in run(capsys, path)
    assert run(capsys, path, f"--{option} a")["information"] == textbook(PLAIN.a).information
    assert gb.read(path, **{option: "a"}).channels == ("a",)


def test_time_along_the_rows(tmp_path, capsys):
    np.save(path := tmp_path / "a.npy", PLAIN.to_numpy().T)
    assert OPTION.findall(run(capsys, path)) == ["--transpose", "--no-transpose"]
    assert run(capsys, path, "--transpose")["windows"] == EVEN
    assert [gb.read(path, **option).values.shape for option in keywords(path)] == [(N, 2), (2, N)]


def test_an_encoding_is_advised_only_for_text(tmp_path):
    path = tmp_path / "table.dat"
    for number, encoding in enumerate(["cp1252", "utf-16"]):
        path.write_text(csv(débit=PLAIN.a**2), encoding)
        assert gb.read(path, **keywords(path)[number]).channels == (*AB, "débit")
    for content in (PLAIN.to_numpy().tobytes(), np.arange(99, dtype="<i2").tobytes()):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="it is a binary file") as error:
            gb.read(path)
        assert "encoding" not in str(error.value).removeprefix(str(path))


@pytest.mark.parametrize(
    ("name", "options", "channels", "bits"),
    [
        ("COLVAR", "--columns d1 d2", ["d1", "d2"], 2.1226),
        ("three.xvg", "--columns A B", ["A", "B"], 2.1226),
        ("percent.txt", "", ["a", "b", "c", "d"], 2.2410),
        ("pose.csv", "", ["nose x", "nose y"], 2.1226),
        ("monthly.txt", "", ["column 4"], 1.1464),
        ("table.csv.gz", "", ["x"], 1.1464),
        ("dotted_times.csv", "", ["x"], 1.1464),
        ("fill.csv", "--missing -9999 -99.99", ["temp"], 1.1641),
    ],
)
def test_files_that_are_plain(capsys, name, options, channels, bits):
    result = run(capsys, FILES / name, options)
    assert (result["channels"], round(result["information"], 4)) == (channels, bits)


@pytest.mark.parametrize(
    ("name", "advice", "bits"),
    [
        ("dot.csv", "--missing .", 1.1150),
        ("steps.dat", "--exclude 'column 1'", 1.1464),
        ("wrap.csv", "--time none", 1.1464),
        ("years.data", "--flatten", 1.1464),
    ],
)
def test_files_that_need_an_option(capsys, name, advice, bits):
    assert advice in OPTION.findall(run(capsys, FILES / name))
    assert round(run(capsys, FILES / name, advice)["information"], 4) == bits
    for option in keywords(FILES / name):
        if option != {"exclude": "RATE"}:  # It is the only channel.
            gb.read(FILES / name, **option)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("#! FIELDS time a b\n#! SET min_a -pi\n#! SET max_a pi\n", AB),
        ("#! FIELDS time a\n", ("column 2", "column 3")),
        ('@ xaxis label "Time (ps)"\n@TYPE xy\n@ s0 legend "a"\n', ("column 2", "column 3")),
        ('@TYPE xy\n@ s0 legend "Coul (SR)"\n@ s1 legend "b"\n', ("Coul (SR)", "b")),
        ("% time a\n", ("column 2", "column 3")),
        ("t nose tail\nt x x\n", ("nose", "tail")),
        ("t nose nose\ns x y\n", ("nose x", "nose y")),
    ],
)
def test_headers(tmp_path, header, names):
    (tmp_path / "a.txt").write_text(header + PLAIN.to_csv(sep=" ", header=False))
    assert gb.read(tmp_path / "a.txt").channels == names
