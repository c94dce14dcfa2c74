"""tests/saved holds a file of each kind from each version of the format. Never rewrite one.

Run this module to add the files that are missing, with the values that they must keep giving.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gaussib as gb
from gaussib._state import FORMAT_VERSION, Stateful

FOLDER = Path(__file__).parent / "saved"
CURRENT = FOLDER / f"format-{FORMAT_VERSION}"
RAMP = np.sin(np.arange(12.0))

PROBES = {
    "bottleneck": lambda ib: ib.encoder(rate=2).cov_y_given_t,
    "encoder": lambda code: code.matrix,
    "fit": lambda ib: ib.encoder(rate=2).transform(RAMP),
    "moments": lambda moments: moments.extend(RAMP).cov_xy,
    "intervals": lambda intervals: intervals.information,
    "window_choice": lambda choice: choice.information,
    "state_space": lambda process: process.autocov(4),
    "stationary": lambda process: process.bottleneck(past=3, future=2).correlations,
    "process_bottleneck": lambda ib: ib.filters,
    "recursive_filter": lambda f: f.run(RAMP),
    "scored_recursive_filter": lambda f: [f.rate, f.relevance, *np.ravel(f.run(RAMP))],
    "learned_recursive_filter": lambda f: [f.rate, f.relevance, *np.ravel(f.run(RAMP))],
    "learned_filters": lambda f: [f.rate, f.relevance, *f.filters.ravel()],
    "linear_nonlinear": lambda cell: cell.predict(RAMP)[2:],
    "patches": lambda trials: trials[1],
}


def one_of_each():
    process = gb.oscillator(0.25, 0.5, observe="position", sensor_var=0.25)
    series = process.sample(3000, 0) + 5
    ib = gb.solve(np.eye(3), np.eye(2), [[0.8, 0.1], [0.0, 0.5], [0.2, 0.0]])
    return [
        ib,
        ib.encoder(beta=10),
        gb.fit(series, past=3, future=2),
        gb.Moments(past=3, future=2).add(series),
        gb.bootstrap(series, past=3, future=2, resamples=40),
        gb.choose_windows(series, past=[1, 3], future=[1, 2]),
        process,
        gb.Stationary(process.autocov(8)),
        process.bottleneck(past=3, future=2),
        gb.RecursiveFilter([[1.0]], [[0.5]]),
        gb.score_recursive(process, [[1.0]], [[0.5]]),
        gb.learn_recursive(process, states=1, beta=10),
        gb.learn_filters(series, past=3, future=2, beta=10),
        gb.retina.LinearNonlinear([1.0, -0.5], [-2.0, 0.0, 2.0], [0.1, 0.5, 3.0]),
        gb.movies.patches(np.arange(27).reshape(3, 3, 3), size=2),
    ]


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*/*.npz")), ids=lambda path: path.stem)
def test_an_old_file_gives_its_values(path):
    expected = json.loads(path.with_name("values.json").read_text())[path.stem]
    thing = gb.load(path)
    assert thing._kind == path.stem
    assert_allclose(np.ravel(PROBES[path.stem](thing)), expected, rtol=1e-8, atol=1e-12)


@pytest.mark.parametrize(
    ("kind", "entries"),
    [
        ("fit", ["mean_x", "mean_y", "precision"]),
        ("intervals", ["eigenvalues", "level", "fit/mean_y"]),
        ("learned_filters", ["filters", "predictor", "mean"]),
    ],
)
def test_a_nan_that_would_spread_is_refused(kind, entries, tmp_path):
    for name in entries:
        with np.load(CURRENT / f"{kind}.npz") as archive:
            arrays = dict(archive)
        arrays[name].flat[-1] = np.nan
        np.savez(tmp_path / "spoilt.npz", **arrays)
        with pytest.raises(ValueError, match=f"{name.split('/')[-1]} holds NaN"):
            gb.load(tmp_path / "spoilt.npz")


def test_every_kind_has_a_file():
    assert gb.movies
    assert gb.retina  # Loading these two registers their kinds.
    assert {path.stem for path in CURRENT.glob("*.npz")} == set(Stateful._kinds)


if __name__ == "__main__":
    CURRENT.mkdir(parents=True, exist_ok=True)
    record = CURRENT / "values.json"
    values = json.loads(record.read_text()) if record.exists() else {}
    for thing in one_of_each():
        if not (path := CURRENT / f"{thing._kind}.npz").exists():
            thing.save(path)
            values[thing._kind] = np.ravel(PROBES[thing._kind](thing)).tolist()
    lines = (f"  {json.dumps(kind)}: {json.dumps(each)}" for kind, each in values.items())
    record.write_text("{\n" + ",\n".join(lines) + "\n}\n")
