"""Labelled, masked, delayed and nested arrays, and the files that hold them."""

import itertools

import dask
import dask.array as da
import h5py
import mne
import netCDF4
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import wavfile

import gaussib as gb
from fresh_process import run_python
from gaussib.sklearn import GaussianBottleneck, PredictiveBottleneck
from series import ar

pytestmark = pytest.mark.filterwarnings("ignore:numpy.ndarray size changed")
Z = ar(600, 3)
STACK = Z.reshape(4, 150, 3)
NAMES = ("Fz", "Cz", "Pz")
EPOCHS = xr.DataArray(
    STACK,
    dims=("epoch", "time", "channel"),
    coords={"time": ("time", np.arange(150) / 50, {"units": "s"}), "channel": list(NAMES)},
)
INFO = mne.create_info([*NAMES, "STI"], 50, ["eeg"] * 3 + ["stim"])


def textbook(series, target=None):
    return gb.fit(series, target, past=2, future=2, correct=False)


def assert_same(found, expected, atol=1e-10):
    assert found.windows == expected.windows
    assert_allclose(found.correlations, expected.correlations, atol=atol)


def raw():
    return mne.io.RawArray(np.vstack([Z.T * 1e-5, np.zeros(600)]), INFO, verbose=False)


def epochs():
    data = np.pad(STACK.swapaxes(1, 2) * 1e-5, [(0, 0), (0, 1), (0, 0)])
    return mne.EpochsArray(data, INFO, verbose=False)


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("axes", list(itertools.permutations(EPOCHS.dims)))
def test_axes_are_found_by_name(axes, lazy):
    given = EPOCHS.transpose(*axes)
    fit = textbook(given.chunk(epoch=2) if lazy else given)
    assert_same(fit, textbook(STACK))
    assert (fit.channels, fit.dt, fit.time_unit) == (NAMES, pytest.approx(0.02), "s")
    encoder = fit.encoder(rate=3)
    assert_allclose(encoder.transform(given.isel(channel=[2, 0, 1])), encoder.transform(STACK))


def test_other_shapes_of_xarray():
    assert_same(textbook(EPOCHS[0].T), textbook(STACK[0]))
    assert_same(textbook(EPOCHS[..., 0]), textbook(STACK[..., :1]))
    assert_same(textbook(EPOCHS.to_dataset("channel")), textbook(STACK))
    assert_same(textbook(xr.DataArray(STACK)), textbook(STACK))
    assert_same(textbook(EPOCHS.drop_isel(time=70)), textbook([*STACK[:, :70], *STACK[:, 71:]]))
    assert_same(
        textbook(EPOCHS[:, 9:], EPOCHS[:, :-9, 0]), textbook(STACK[:, 9:-9], STACK[:, 9:-9, :1])
    )
    field = xr.DataArray(ar(600, 4).reshape(-1, 2, 2), dims=("time", "lat", "lon"))
    for each in (field, field.transpose("lat", "lon", "time")):
        assert textbook(each).filters.shape[1:] == (2, 2, 2)
        assert_same(textbook(each), textbook(ar(600, 4)))


def test_mne_objects():
    for given, expected in [(raw(), Z), (epochs(), STACK), (epochs().average(), STACK.mean(0))]:
        fit = textbook(given)
        assert_same(fit, textbook(expected))
        assert (fit.channels, fit.dt) == (NAMES, 0.02)
    assert_same(textbook(raw().to_data_frame(picks="eeg")), textbook(Z))
    assert_same(textbook(epochs().to_data_frame(picks="eeg")), textbook(STACK))


def test_what_mne_marks_as_bad_is_left_out():
    marked = raw().set_annotations(mne.Annotations([2], [1], ["BAD_blink"]))
    marked.info["bads"] = ["Cz"]
    assert_same(textbook(marked), textbook([Z[:100, ::2], Z[150:, ::2]]))
    joined = mne.concatenate_raws([raw(), raw()], verbose=False)
    assert_same(textbook(joined), textbook([Z, Z]))


def test_neither_library_is_imported():
    program = """
        import pandas as pd
        gb.fit(pd.DataFrame(np.random.default_rng(0).random((99, 2))), past=1, future=1)
        print({"xarray", "mne", "polars"} & sys.modules.keys())
    """
    assert run_python(program) == b"set()\n"


def save_hdf5(path):
    with h5py.File(path, "w") as file:
        file["session/eeg"], file["session/time"] = Z, np.arange(600) / 50
        file["rate"], file["note"] = 50, "text"


def export(path):
    raw().pick("eeg").export(path, verbose="error")


FILES = {
    "a.h5": (save_hdf5, Z),
    "a.nc": (lambda path: EPOCHS.T.to_dataset(name="eeg").to_netcdf(path), STACK),
    "a.wav": (lambda path: wavfile.write(path, 50, (2000 * Z).astype(np.int16)), Z),
    "a.edf": (export, Z),
    "a.set": (export, Z),
    "a_raw.fif.gz": (lambda path: raw().save(path, verbose=False), Z),
    "a-epo.fif": (lambda path: epochs().save(path, verbose=False), STACK),
    "a-epo.set": (lambda path: epochs().pick("eeg").export(path, verbose="error"), STACK),
    **{
        f"a.csv.{kind}": (lambda path: pd.DataFrame(Z, np.arange(600) / 50).to_csv(path), Z)
        for kind in ("gz", "bz2", "xz")
    },
}


@pytest.mark.parametrize("name", FILES)
def test_the_files_of_the_field(name, tmp_path):
    save, expected = FILES[name]
    save(path := tmp_path / name)
    fit = textbook(gb.read(path))
    assert_same(fit, textbook(expected), atol=1e-4)
    assert fit.dt == pytest.approx(0.02)
    path.write_bytes(path.read_bytes()[:30])
    with pytest.raises(ValueError, match=f"{name}: it is damaged"):
        gb.read(path)


def test_a_mask_is_a_gap_on_every_route(tmp_path):
    hidden = np.zeros(Z.shape, bool)
    hidden[[50, 300], [0, 2]] = True
    masked, blanked = (
        np.ma.array(np.where(hidden, 3.0, Z), mask=hidden),
        np.where(hidden, np.nan, Z),
    )
    encoder, smoother = textbook(Z).encoder(rate=3), gb.RecursiveFilter([[1, 2, 3]], 0.5)
    model = PredictiveBottleneck(past=2, future=2, correct=False)
    routes = [
        lambda z: textbook(z).cov_xy,
        lambda z: textbook(Z, z).cov_xy,
        lambda z: gb.fit(z, past=1, future=1, correct=False, copula=True).cov_xy,
        lambda z: gb.Moments(past=2, future=2).extend(z).cov_xy,
        lambda z: gb.evaluate_filters(np.ones((2, 3)), z, future=1).relevance,
        lambda z: textbook(gb.read(z)).cov_xy,
        lambda z: model.fit(z).transform(z),
        encoder.transform,
        smoother.run,
    ]
    with netCDF4.Dataset(tmp_path / "a.nc", "w") as file:
        axes = file.createDimension("time", 600), file.createDimension("channel", 3)
        variable = file.createVariable("z", "f8", axes, fill_value=3.0)
        variable[:] = masked
        for given, route in itertools.product(
            [masked, da.from_array(masked, 170), variable], routes
        ):
            assert_allclose(route(given), route(blanked), atol=1e-10)
    assert_array_equal(gb.read(tmp_path / "a.nc").trials, [blanked])
    with pytest.raises(ValueError, match="NaN"):
        GaussianBottleneck().fit(masked, Z[:, 0])


@pytest.mark.parametrize("trials", [STACK, list(STACK), [STACK[0], STACK[1, :99]]])
def test_one_delayed_object_may_yield_several_trials(trials):
    lazy, expected = dask.delayed(lambda: trials)(), textbook(trials)
    assert_same(textbook(lazy), expected)
    assert_same(textbook(trials, lazy), textbook(trials, trials))
    assert_same(textbook(lazy, trials), textbook(trials, trials))
    encoder = expected.encoder(rate=3)
    assert_allclose(encoder.transform(lazy)[1], encoder.transform(trials)[1])


@pytest.mark.parametrize("shape", [(2,), (1, 2), (2, 1)])
def test_an_array_of_arrays_is_trials(shape):
    trials = [Z[:200], Z[200:]]
    assert_same(textbook(np.array(trials, object).reshape(shape)), textbook(trials))


def test_a_movie_is_not_taken_for_trials(tmp_path):
    np.save(tmp_path / "movie.npy", ar(300, 4).reshape(-1, 2, 2))
    frames = gb.movies.read(tmp_path / "movie.npy")
    with pytest.raises(ValueError, match=r"patches\(frames, size=...\), or \[frames\]"):
        textbook(frames)
    whole = textbook([frames])
    assert_same(textbook(gb.movies.patches(frames, size=2)), whole)
    assert whole.encoder(rate=2).transform(frames).shape[0] == 299
