import os
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gaussib as gb
from gaussib._state import FORMAT_VERSION, KIND_KEY, VERSION_KEY


@pytest.fixture
def ib():
    return gb.solve(np.eye(3), np.eye(2), [[0.8, 0.1], [0.0, 0.5], [0.2, 0.0]])


@pytest.fixture
def saved(ib, tmp_path):
    ib.save(tmp_path / "result.npz")
    return tmp_path / "result.npz"


def rewritten(path, **changes):
    with np.load(path) as archive:
        arrays = {**archive, **changes}
    np.savez(path, **{name: array for name, array in arrays.items() if array is not None})
    return path


def test_a_result_comes_back_exactly(ib, saved):
    again = gb.load(saved)
    for name in ("correlations", "eigenvalues", "vectors", "cov_x", "cov_xy", "information"):
        assert_array_equal(getattr(again, name), getattr(ib, name))


def test_nested_objects_come_back(ib, tmp_path):
    encoder = ib.encoder(rate=[1.0, 3.0])
    encoder.save(str(tmp_path / "code"))
    assert os.listdir(tmp_path) == ["code"]
    assert_allclose(gb.load(tmp_path / "code").matrix, encoder.matrix, rtol=1e-14)


def test_numpy_reads_the_file_without_pickles(ib, saved):
    with np.load(saved, allow_pickle=False) as archive:
        arrays = dict(archive)
    assert (arrays[VERSION_KEY], arrays[KIND_KEY]) == (FORMAT_VERSION, "bottleneck")
    assert_array_equal(arrays["vectors"], ib.vectors)


def test_a_failed_save_keeps_the_old_file(ib, saved, monkeypatch):
    before = saved.read_bytes()

    def full_disk(file, **_):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "savez", full_disk)
    with pytest.raises(OSError, match="No space"):
        ib.save(saved)
    assert saved.read_bytes() == before
    assert os.listdir(saved.parent) == [saved.name]


def test_saving_keeps_links_and_permissions(ib, saved):
    saved.chmod(0o640)
    link = saved.with_name("link.npz")
    link.symlink_to(saved)
    ib.encoder(rate=1).save(link)
    assert link.is_symlink()
    assert isinstance(gb.load(saved), gb.Encoder)
    assert saved.stat().st_mode & 0o777 == 0o640


def test_only_ordinary_files_are_replaced(ib, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ValueError, match="no ordinary file"):
        ib.save(tmp_path / "pipe")
    assert (tmp_path / "pipe").is_fifo()


def test_a_missing_folder_is_named(ib, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent/x\.npz"):
        ib.save(tmp_path / "absent" / "x.npz")


def test_every_truncation_is_refused(saved):
    whole = saved.read_bytes()
    for length in [*range(0, len(whole), 37), len(whole) - 1]:
        saved.write_bytes(whole[:length])
        with pytest.raises(ValueError, match=r"result\.npz: it is damaged"):
            gb.load(saved)


def test_a_flipped_bit_is_refused(ib, saved):
    whole = bytearray(saved.read_bytes())
    whole[whole.index(ib.correlations.tobytes())] ^= 1
    saved.write_bytes(whole)
    with pytest.raises(ValueError, match=r"damaged.*CRC"):
        gb.load(saved)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({VERSION_KEY: None}, "not saved by gaussib"),
        ({VERSION_KEY: FORMAT_VERSION + 1}, f"newer format {FORMAT_VERSION + 1}"),
        ({VERSION_KEY: "one"}, "damaged"),
        ({KIND_KEY: "hologram"}, "unknown kind 'hologram'"),
        ({"vectors": None}, "lacks the entry 'vectors'"),
        ({"vectors": np.zeros((1, 1))}, "vectors must have shape"),
        ({"past": np.array([print], dtype=object)}, "allow_pickle"),
    ],
)
def test_foreign_and_newer_files_are_refused(saved, changes, message):
    with pytest.raises(ValueError, match=message):
        gb.load(rewritten(saved, **changes))


def test_other_formats_are_refused(tmp_path):
    np.save(tmp_path / "array.npy", np.eye(2))
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("notes.txt", "words")
    with pytest.raises(ValueError, match="not a saved gaussib object"):
        gb.load(tmp_path / "array.npy")
    with pytest.raises(ValueError, match="not saved by gaussib"):
        gb.load(tmp_path / "other.zip")
