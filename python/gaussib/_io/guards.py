"""What every reader refuses, in words that name the file."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager

from gaussib import _core
from gaussib._arguments import PathLike


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Puts the path in front of a refusal."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from error.__cause__


@contextmanager
def reading(expected: str) -> Iterator[None]:
    """Libraries report a bad file by many kinds of exception; this makes each a ValueError."""
    try:
        yield
    except ImportError:
        raise
    except MemoryError as error:
        raise ValueError(f"it is damaged, or too large for the memory: {error}") from None
    except Exception as error:
        if isinstance(error, OSError) and error.filename is not None and (error.errno or 0) > 0:
            raise
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise ValueError(f"it is damaged, or is not {expected}: {cause}") from error


def require_file(path: PathLike) -> None:
    """A pipe could be read only once, and a device must not be replaced."""
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise ValueError("it is a folder, a pipe or a device, and no ordinary file")


def require_memory(size: int) -> None:
    """Refuses a file whose contents need more than the machine's memory, or the process's limit."""
    if size > (memory := _core.memory_limit()):
        raise ValueError(
            f"it needs {size / 1e9:.1f} GB of memory, but only {memory / 1e9:.1f} GB is available; "
            "a recording of any size can be read from a .npy file"
        )
