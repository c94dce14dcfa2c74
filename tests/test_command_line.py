import json
import subprocess
import sys
from importlib import resources

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import gaussib as gb
from fresh_process import run_python
from gaussib.cli import main

SUNSPOTS = resources.files("gaussib") / "data" / "sunspots.csv"
COUNTS = np.loadtxt(SUNSPOTS, delimiter=",", skiprows=1)[:, 1]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        words = [str(SUNSPOTS) if word == "SUNSPOTS" else word for word in command.split()]
        assert main(words) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in words else out

    return run


def test_the_textbook_sunspots(run):
    result = run("fit SUNSPOTS --past 11 --future 11 --no-correct --json")
    assert_allclose(result["information"], 3.111759, atol=1e-6)
    assert_allclose(result["correlations"][:2], [0.94425545, 0.80804685], atol=1e-8)
    assert (result["channels"], result["windows"]) == (["SUNACTIVITY"], 288)


def test_the_copula(run):
    result = run("fit SUNSPOTS --past 11 --future 11 --copula --out o --json")
    expected = gb.fit(COUNTS, past=11, future=11, copula=True)
    assert_allclose(result["correlations"], expected.correlations)
    code = expected.encoder(rate=result["code"]["rate"]).transform(COUNTS)
    assert_allclose(pd.read_csv("o/code.csv", index_col="YEAR"), code, rtol=1e-8)


def test_shrinkage(run):
    result = run("fit SUNSPOTS --past 11 --future 11 --shrinkage 0.1 --json")
    assert_allclose(
        result["correlations"], gb.fit(COUNTS, past=11, future=11, shrinkage=0.1).correlations
    )


def test_out_holds_the_result_the_code_and_a_figure(run, tmp_path):
    printed = run("fit SUNSPOTS --past 11 --future 11 --rate 3 --out o")
    assert "time axis: YEAR" in printed
    assert "channels: SUNACTIVITY" in printed
    ib = gb.load("o/result.npz")
    assert_allclose(ib.correlations, gb.fit(COUNTS, past=11, future=11).correlations)
    code = pd.read_csv("o/code.csv", index_col="YEAR")
    assert list(code.index) == list(range(1710, 2009))
    assert_allclose(code, ib.encoder(rate=3).transform(COUNTS), rtol=1e-9)
    assert (tmp_path / "o/figure.png").read_bytes().startswith(b"\x89PNG")
    assert run("solve o/result.npz --json")["information"] == ib.information


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", ["result.npz", "code.csv", "figure.png"])
def test_out_replaces_only_its_own_files(run, tmp_path, name):
    command = "fit SUNSPOTS --past 3 --future 3 --out o"
    (tmp_path / "o").mkdir()
    (tmp_path / "o" / name).write_text("mine")
    assert f"would overwrite o/{name}" in run(command, status=1)
    assert contents(tmp_path / "o") == {name: b"mine"}


def test_out_holds_one_whole_run(run, tmp_path, monkeypatch):
    run("fit SUNSPOTS --past 3 --future 3 --out o")
    before = contents(tmp_path / "o")

    def interrupted(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("gaussib.cli._figures.write_figure", interrupted)
        run("fit SUNSPOTS --past 4 --future 4 --out o", status=130)
    assert contents(tmp_path / "o") == before
    np.savez("c.npz", cov_x=1, cov_y=1, cov_xy=0.5)
    run("solve c.npz --out o")
    assert {path.name for path in tmp_path.glob("o/[!.]*")} == {"result.npz", "figure.png"}
    (tmp_path / "o/figure.png").write_text("retouched")
    assert "would overwrite" in run("solve c.npz --out o", status=1)


@pytest.mark.parametrize("order", [1, -1])
def test_a_glitch_is_named_by_its_line(capsys, tmp_path, order):
    frame = pd.DataFrame({"YEAR": range(309), "a": COUNTS}).drop(50)[::order]
    frame.loc[200, "a"] = 1e6
    lines = ["A title", "", *frame.to_csv(index=False).splitlines()]
    lines.insert(20, "")
    (tmp_path / "a.csv").write_text("\n".join(lines))
    assert main(["fit", str(tmp_path / "a.csv"), "--past", "2", "--future", "2"]) == 0
    row = 1 + lines.index("200,1000000.0")
    assert f"{tmp_path}/a.csv for gaps: 1 with a glitch, row {row} (" in capsys.readouterr().err


def test_a_plain_fit_imports_no_heavy_library():
    program = f"""
        from gaussib.cli import main
        main(["fit", {str(SUNSPOTS)!r}, "--past", "3", "--future", "3"])
        print({{"scipy.linalg", "pandas", "matplotlib"}} & sys.modules.keys())
    """
    assert run_python(program).endswith(b"set()\n")


def test_files_with_different_time_steps_are_refused(run):
    for rate in (100, 200):
        pd.DataFrame({"t": np.arange(309) / rate, "a": COUNTS}).to_csv(f"{rate}.csv", index=False)
    command = "fit 100.csv 200.csv --past 2 --future 2"
    assert "a time step of 0.005" in run(command, status=1)
    assert "612 windows" in run(f"{command} --time none")


@pytest.mark.parametrize("suffix", ["csv", "parquet", "npy"])
def test_scales_offsets_and_dependent_columns_change_nothing(run, suffix):
    series = np.random.default_rng(0).standard_normal((2000, 3))
    series[1:] += series[:-1]
    a, b, c = series.T
    frame = pd.DataFrame({"a": a * 1e-13, "b": b + 1e8, "c": c * 1e6, "twin": c, "flat": 4.0})
    frame.to_csv("a.csv")
    frame.to_parquet("a.parquet")
    np.save("a.npy", np.asfortranarray(frame, ">f8"))
    result = run(f"fit a.{suffix} --past 2 --future 2 --no-correct --json")
    expected = gb.fit(series, past=2, future=2, correct=False)
    assert_allclose(result["correlations"], expected.correlations, atol=1e-7)


def test_files_are_trials_with_columns_matched_by_name(run):
    frame = pd.DataFrame({"a": COUNTS, "b": np.sqrt(COUNTS), "y": np.roll(COUNTS, 3) % 17})
    frame[:150].to_csv("1.csv")
    frame[150:][["y", "b", "a"]].to_csv("2.csv")
    result = run("fit 1.csv 2.csv --past 3 --future 2 --lag 2 --target y --no-correct --json")
    x, y = (np.split(frame[names].to_numpy(), [150]) for names in (["a", "b"], ["y"]))
    expected = gb.fit(x, y, past=3, future=2, lag=2, correct=False)
    assert_allclose(result["correlations"], expected.correlations)
    assert (result["channels"], result["target_channels"]) == (["a", "b"], ["y"])


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_the_code_keeps_the_time_zone(run, tmp_path, suffix):
    hours = pd.date_range("2024-03-25", periods=309, freq="h", tz="Europe/Paris")
    getattr(pd.DataFrame({"when": hours, "a": COUNTS})[::-1], f"to_{suffix}")(f"a.{suffix}")
    run(f"fit a.{suffix} --past 3 --future 3 --out o")
    assert pd.read_csv("o/code.csv").when.tolist() == list(map(str, hours[2:]))


def test_a_name_is_no_formula(run, tmp_path):
    pd.DataFrame({"=1+1": range(309), "$\\bad{$": COUNTS}).to_csv("a.csv", index=False)
    run("fit a.csv --past 3 --future 3 --out .")
    assert (tmp_path / "code.csv").read_text().startswith("'=1+1,code 1")


def test_noise_gives_no_modes_and_an_empty_code(run):
    np.save("noise.npy", np.random.default_rng(0).standard_normal((2000, 3)))
    assert "No mode can be told from noise" in run("fit noise.npy --past 4 --future 4 --out o")
    assert np.load("o/code.npy").shape == (1997, 0)


def test_solve(run):
    np.savez("c.npz", cov_x=np.eye(2), cov_y=1, cov_xy=[0.1, 0.2])
    for name, matrix in np.load("c.npz").items():
        np.savetxt(f"{name}.txt", np.atleast_1d(matrix))
        pd.DataFrame(np.atleast_1d(matrix)).to_csv(f"{name}.csv")
    for files in ("c.npz", "cov_x.txt cov_y.txt cov_xy.txt", "cov_x.csv cov_y.csv cov_xy.csv"):
        code = run(f"solve {files} --beta 100 --json")["code"]
        assert_allclose([code["rate"], code["relevance"]], [1.190715, 0.029751], atol=1e-6)
    np.savez("exact.npz", cov_x=1, cov_y=1, cov_xy=1)
    assert run("solve exact.npz --json")["information"] is None


def test_movie(run):
    frames = np.random.default_rng(0).standard_normal((60, 8, 8)).cumsum(axis=0)
    np.save("movie.npy", frames)
    run("movie movie.npy --past 3 --future 2 --size 2 --out o")
    expected = gb.fit(gb.movies.patches(frames, size=2), past=3, future=2)
    assert_allclose(gb.load("o/result.npz").filters, expected.filters, atol=1e-4)


def test_demo(run, tmp_path):
    assert "NOAA" in run("demo")
    figures = {path.name for path in (tmp_path / "gaussib-demo").glob("*.png")}
    assert figures == {"sunspots.png", "oscillator.png"}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit absent.csv --past 2 --future 2", "absent.csv: No such file"),
        ("fit SUNSPOTS --past 0 --future 2", "past must be at least 1"),
        ("fit SUNSPOTS --past 200 --future 200", "too few windows"),
        ("fit SUNSPOTS --past 2 --future 2 --columns x", "YEAR, SUNACTIVITY"),
        ("fit code.csv --past 2 --future 2 --out .", "would overwrite the input"),
        ("fit SUNSPOTS --past 2 --future 2 --out code.csv/o", "--out needs a folder"),
        ("solve code.csv", "three files"),
    ],
)
def test_an_error_is_one_line(run, command, message):
    np.savetxt("code.csv", COUNTS)
    (line,) = run(command, status=1).splitlines()
    assert message in line


def test_the_module_runs():
    printed = subprocess.check_output([sys.executable, "-m", "gaussib", "--version"], text=True)
    assert printed == f"gaussib {gb.__version__}\n"
