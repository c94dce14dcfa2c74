"""Includes and imports go one way through the layers of docs/architecture.md."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CPP = """gaussib runtime linalg theory results dense state_space stationary moments estimate
    recursive entropy"""
PYTHON = """_core _lapack _extras _cached _cmake _progress _dask _arguments _display _series _io
    _state _channels _points _build_info _encoder _bottleneck _remote_batch _solve _load _processes
    _recordings movies _recursive _learning retina plot sklearn cli __main__ __init__"""


@pytest.mark.parametrize(
    ("folder", "files", "pattern", "order"),
    [
        ("cpp/src", "*/*pp", r'^#include "(\w+)/', CPP),
        (
            "python/gaussib",
            "**/*.py",
            r"^(?<!if TYPE_CHECKING:\n) *from gaussib(?:\.| import )(\w+)",
            PYTHON,
        ),
    ],
)
def test_no_layer_uses_a_later_one(folder, files, pattern, order):
    layers = order.split()
    uses = {
        (path.relative_to(ROOT / folder).parts[0].removesuffix(".py"), used)
        for path in (ROOT / folder).glob(files)
        for used in re.findall(pattern, path.read_text("utf-8"), re.MULTILINE)
    }
    assert len(uses) > len(layers)
    assert [(a, b) for a, b in uses if layers.index(b) > layers.index(a)] == []
