"""NumPy's archives."""

from typing import Any

import numpy as np

from gaussib._arguments import Array, PathLike
from gaussib._io.guards import reading, require_memory


def read_npz(path: PathLike, expected: str = "an .npz file") -> dict[str, Array]:
    """Every array of an .npz file, after its checksum."""
    with open(path, "rb") as file:
        with reading(expected):
            archive: Any = np.lib.npyio.NpzFile(file, allow_pickle=False)
        with archive:
            require_memory(sum(member.file_size for member in archive.zip.infolist()))
            with reading(expected):
                return {name: np.asarray(archive[name]) for name in archive.files}
