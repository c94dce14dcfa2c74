"""Where the wheel keeps the C++ library."""

from pathlib import Path

from gaussib import _core


def cmake_dir() -> Path:
    """The folder to give CMake as `gaussib_DIR`."""
    # Beside the extension, which an editable install keeps apart from the Python sources.
    return Path(_core.__file__).parent / "share" / "cmake" / "gaussib"
