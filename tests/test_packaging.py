import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from fresh_process import run_python
from gaussib._extras import require


def test_the_import_loads_no_extra():
    program = "import sys, gaussib; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "numpy" in loaded
    assert not loaded & {"matplotlib", "pandas", "pyarrow", "sklearn", "dask", "tqdm", "av", "PIL"}


def test_a_missing_extra_names_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(ModuleNotFoundError, match=r'pip install "gaussib\[tables\]"'):
        require("python_calamine", "tables")


def test_all_holds_every_extra():

    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())
    extras = project["project"]["optional-dependencies"]
    assert set(extras.pop("all")) == {each for extra in extras.values() for each in extra}


def test_a_solve_leaves_scipy_linalg_unloaded_and_whole():
    program = """
        gb.solve(np.eye(40), np.eye(40), 0.5 * np.eye(40)).vectors
        assert "scipy.linalg" not in sys.modules
        import scipy.linalg.cython_lapack
        print("dpotrf" in scipy.linalg.cython_lapack.__pyx_capi__, scipy.linalg.det(np.eye(2)))
    """
    assert run_python(program).split() == [b"True", b"1.0"]
