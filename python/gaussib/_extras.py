"""Optional dependencies, loaded when first needed."""

import importlib
from typing import Any


def require(module: str, extra: str) -> Any:
    """Imports `module`, or names the command that installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        missing = (error.name or module).partition(".")[0]
        raise ModuleNotFoundError(
            f'this needs {missing}; install it with: pip install "gaussib[{extra}]"', name=missing
        ) from error
