import subprocess
import sys
from pathlib import Path

import pytest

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
    tomllib = pytest.importorskip("tomllib")
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())
    extras = project["project"]["optional-dependencies"]
    assert set(extras.pop("all")) == {each for extra in extras.values() for each in extra}
