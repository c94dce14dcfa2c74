"""The folder of `--out`, in which a run replaces only what an earlier run wrote."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, TypeAlias

from gaussib._extras import require
from gaussib._io.atomic import replacing

Writer: TypeAlias = Callable[[BinaryIO], None]
_RECORD = ".gaussib-out"
"""The name and size of each file that was written."""


def check_folder(folder: Path, names: Iterable[str], inputs: Sequence[Path] = ()) -> None:
    """Fails before the work if its results could not be written, or would replace other files."""
    require("matplotlib", "plot")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise ValueError(f"--out needs a folder that can be written to; {nearest} is none")
    ours = _written_before(folder)
    for path in (folder / name for name in names):
        if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
            raise ValueError(f"--out would overwrite the input {path}; choose another folder")
        if os.path.lexists(path) and path.name not in ours:
            raise ValueError(
                f"--out would overwrite {path}, which is not as an earlier run left it; "
                "remove it, or choose another folder"
            )


def write_folder(folder: Path, writers: Mapping[str, Writer], outdated: Iterable[str] = ()) -> None:
    """No file is replaced until all are whole. An earlier run's `outdated` files are removed."""
    sizes = _written_before(folder)
    stale = [name for name in outdated if name not in writers and sizes.pop(name, None) is not None]
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as drafts:
        record = drafts.enter_context(replacing(folder / _RECORD))
        for name, write in writers.items():
            file = drafts.enter_context(replacing(folder / name))
            write(file)
            file.flush()
            sizes[name] = file.tell()
        record.write(json.dumps(sizes).encode())
    for name in stale:
        (folder / name).unlink()


def _written_before(folder: Path) -> dict[str, int]:
    try:
        sizes = dict(json.loads((folder / _RECORD).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
    paths = (path for path in folder.iterdir() if path.name in sizes)
    return {path.name: size for path in paths if (size := path.lstat().st_size) == sizes[path.name]}
