"""Spreadsheets, Parquet and files of arrays give their numbers, or a message with the cause."""

import zipfile
from pathlib import Path

import h5py
import numpy as np
import openpyxl
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

import gaussib as gb
from fresh_process import run_python
from one_table import DAYS, FRAME, VALUES


def save_hdf5_mat(path, **dataset):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("data", **(dataset or {"data": VALUES.T}))
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


BINARY = {
    "a.XLSX": lambda path: FRAME.assign(YEAR=DAYS).to_excel(path, startrow=2, engine="openpyxl"),
    "a.parquet": lambda path: FRAME.assign(YEAR=DAYS).set_index("YEAR").to_parquet(path),
    "index.parquet": lambda path: FRAME.set_axis(np.arange(400) ** 2 % 401).to_parquet(path),
    "a.npy": lambda path: np.save(path, FRAME.to_numpy()),
    "records.npy": lambda path: np.save(path, FRAME.to_records().astype("i8,i8,f8,f8")),
    "a.npz": lambda path: np.savez(path, t=FRAME.YEAR, data=VALUES, rate=128),
    "a.mat": lambda path: savemat(path, {"EEG": {"data": VALUES, "note": "text"}}),
    "sparse.mat": lambda path: savemat(path, {"x": scipy.sparse.csc_array(VALUES)}),
    "hdf5.mat": save_hdf5_mat,
}


@pytest.mark.parametrize("name", BINARY)
def test_binary_formats(tmp_path, name):
    path = tmp_path / name
    BINARY[name](path)
    assert_allclose(gb.read(path).trials, [VALUES], rtol=1e-15)
    path.write_bytes(path.read_bytes()[:600])
    with pytest.raises(ValueError, match=f"{name}: it is damaged"):
        gb.read(path)


def workbook(path, **cells):
    FRAME.to_excel(path, index=False)
    book = openpyxl.load_workbook(path)
    for place, value in cells.items():
        book.active[place] = value
    book.save(path)
    return path


def test_a_spreadsheet_error_is_named(tmp_path):
    with pytest.raises(ValueError, match="row 9, column 'b': '#DIV/0!'"):
        gb.read(workbook(tmp_path / "a.xlsx", C9="#DIV/0!"))
    notes = gb.read(workbook(tmp_path / "a.xlsx", C9="#N/A")).notes
    assert "gaps: 1 cell without a value, first at row 9, column 'b'" in notes


def test_arrays_that_need_a_choice(tmp_path):
    np.savez(tmp_path / "a.npz", one=VALUES, other=VALUES.T)
    with pytest.raises(ValueError, match=r"variable= among one \(400, 2\), other"):
        gb.read(tmp_path / "a.npz")
    with pytest.raises(ValueError, match="transpose="):
        gb.read(tmp_path / "a.npz", variable=["other"])
    assert_array_equal(
        gb.read(tmp_path / "a.npz", variable="other", transpose=True).trials, [VALUES]
    )


def test_cells_are_not_passed_over_for_a_lesser_variable(tmp_path):
    cells = np.array([VALUES, VALUES[:50]], dtype=object)
    savemat(tmp_path / "a.mat", {"trial": cells, "gain": VALUES[:8, 0]})
    with pytest.raises(ValueError, match=r"among trial.1 \(400, 2\), trial.2"):
        gb.read(tmp_path / "a.mat")


def test_an_array_of_trials_stays_on_disk_and_loses_its_clock(tmp_path):
    np.save(tmp_path / "a.npy", FRAME.to_numpy().reshape(4, 100, 3))
    trials = gb.read(tmp_path / "a.npy").trials
    assert isinstance(trials[0], np.memmap)
    assert_array_equal(np.concatenate(trials), VALUES)


def test_matlab_arrays_are_read_as_stored(tmp_path):
    savemat(tmp_path / "a.mat", {"x": VALUES.reshape(80, 10, 1)})
    assert_array_equal(gb.read(tmp_path / "a.mat").trials, VALUES.reshape(80, 10, 1))
    dense = VALUES * (abs(VALUES) > VALUES.std(axis=0))
    sparse = scipy.sparse.csc_array(dense)
    save_hdf5_mat(path := tmp_path / "b.mat", data=np.arange(900, dtype="u4"))
    with h5py.File(path, "r+") as file:
        file["data"].attrs["MATLAB_class"] = np.bytes_("string")
        group = file.create_group("spikes")
        group.attrs.update(MATLAB_class=np.bytes_("double"), MATLAB_sparse=np.uint64(400))
        group.update(
            data=sparse.data, ir=sparse.indices.astype("u8"), jc=sparse.indptr.astype("u8")
        )
    assert_array_equal(gb.read(path).trials, [dense])


def test_members_that_are_no_arrays_are_skipped(tmp_path):
    np.savez(tmp_path / "a.npz", x=VALUES, settings={"rate": 128})
    assert_array_equal(gb.read(tmp_path / "a.npz").trials, [VALUES])
    # Variables of a MAT file follow its header of 128 bytes, so two files can be joined.
    handles = Path(scipy.io.__file__).parent / "matlab/tests/data/some_functions.mat"
    savemat(path := tmp_path / "a.mat", {"x": VALUES})
    path.write_bytes(path.read_bytes() + handles.read_bytes()[128:] + opaque_variable())
    assert_array_equal(gb.read(path).trials, [VALUES])


def opaque_variable():
    """How MATLAB stores a `string`: class 17, three names, and a matrix of references."""

    def element(kind, data):
        return np.array([kind, len(data)], "<u4").tobytes() + data + bytes(-len(data) % 8)

    def flags(matlab_class):
        return element(6, np.array([matlab_class, 0], "<u4").tobytes())

    shape = element(5, np.array([6, 1], "<i4").tobytes())
    references = element(14, flags(13) + shape + element(1, b"") + element(6, bytes(24)))
    names = b"".join(element(1, name) for name in (b"note", b"MCOS", b"string"))
    return element(14, flags(17) + names + references)


def test_short_trials_of_many_channels(tmp_path):
    np.save(tmp_path / "a.npy", VALUES.reshape(20, 4, 10))
    trials = gb.read(tmp_path / "a.npy", transpose=False).trials
    assert_array_equal(trials, VALUES.reshape(20, 4, 10))


def test_small_files_that_claim_a_huge_size_are_refused(tmp_path):
    save_hdf5_mat(tmp_path / "a.mat", shape=(8, 10**9), dtype="f8", compression="gzip")
    savemat(tmp_path / "b.mat", {"x": scipy.sparse.csc_array((10**8, 100))})
    with zipfile.ZipFile(tmp_path / "c.npz", "w") as archive, archive.open("x.npy", "w") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**9, 8)}
        np.lib.format.write_array_header_1_0(file, header)
    workbook(tmp_path / "d.xlsx", XFD1048576=1)
    program = f"""
        import pathlib, resource
        import gaussib as gb
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
        for path in pathlib.Path({str(tmp_path)!r}).iterdir():
            try:
                gb.read(path)
            except ValueError as error:
                print("memory" in str(error) or "Cell limit" in str(error))
    """
    assert run_python(program, OPENBLAS_NUM_THREADS="1").split() == [b"True"] * 4
