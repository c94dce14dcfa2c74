"""Grey frames from a video, an image stack or a .npy file."""

import errno
import glob
import itertools
import os
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from gaussib._arguments import Array, integer
from gaussib._state import PathLike
from gaussib.movies._decode import IMAGE_SUFFIXES, array_frames, image_frames, video_frames

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # ITU-R BT.601


def read(
    path: PathLike | Iterable[PathLike],
    *,
    downscale: int = 1,
    start: int = 0,
    stop: int | None = None,
) -> Array:
    """Reads a movie from local files as grey frames, (time, height, width).

    Grey levels keep the file's own scale and type, except that means of blocks or of colour
    channels are floating-point.

    Args:
        path: A video, a multi-page TIFF or a .npy file; a folder of images or a pattern such as
            "frames/*.png", read in the order of the numbers in their names; or a list of files.
        downscale: Average blocks of this many pixels a side. Partial blocks are dropped.
        start: The first frame to keep.
        stop: The frame after the last to keep. The rest of the file is not read.

    Raises:
        ValueError: If a file is unreadable, damaged or truncated.
        OSError: If it is missing or cannot be opened.
    """
    factor, first = integer("downscale", downscale, 1), integer("start", start, 0)
    last = None if stop is None else integer("stop", stop, first + 1)
    files = _files(path)
    with closing(_alike_frames(files)) as frames:
        kept = (_shrunk(_grey(frame), factor) for frame in itertools.islice(frames, first, last))
        head = next(kept, None)
        if head is None:
            raise ValueError(f"{files[0]} has no frames" + (f" from {first} on" if first else ""))
        frame_type = np.dtype((head.dtype.newbyteorder("="), head.shape))
        return np.fromiter(itertools.chain([head], kept), frame_type)


def _files(path: PathLike | Iterable[PathLike]) -> list[Path]:
    if not isinstance(path, str | os.PathLike):
        if not isinstance(path, Iterable) or isinstance(path, bytes | np.ndarray):
            raise TypeError(f"path must be a file's name or a list of names; found {path!r:.60}")
        files = [file for each in path for file in _files(each)]
        if not files:
            raise ValueError("path must name at least one file; found an empty list")
        return files
    name = Path(path).expanduser()
    if name.is_dir():
        files = [
            file
            for file in name.iterdir()
            if file.suffix.lower() in IMAGE_SUFFIXES and not file.name.startswith(".")
        ]
        if not files:
            raise ValueError(f"the folder {name} holds no images ({', '.join(IMAGE_SUFFIXES)})")
    else:
        files = [name] if name.exists() else [Path(match) for match in glob.glob(str(name))]
        if not files:
            raise FileNotFoundError(errno.ENOENT, "No such local file", os.fspath(path))
    return sorted(files, key=_natural_order)


def _natural_order(file: Path) -> list[int | str]:
    """Puts frame2 before frame10."""
    parts = re.split(r"(\d+)", str(file).casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)]


def _alike_frames(files: list[Path]) -> Generator[Array, None, None]:
    expected = None
    for file in files:
        for frame in _frames(file):
            found = f"{frame.shape} {frame.dtype.name}"
            expected = expected or found
            if found != expected:
                raise ValueError(
                    f"all frames must have one size and type, but {file} has one of {found} "
                    f"after frames of {expected}"
                )
            yield frame


def _frames(file: Path) -> Iterator[Array]:
    suffix = file.suffix.lower()
    if suffix == ".npy":
        return array_frames(file)
    return image_frames(file) if suffix in IMAGE_SUFFIXES else video_frames(file)


def _grey(frame: Array) -> Array:
    return frame if frame.ndim == 2 else frame[..., :3] @ _LUMA


def _shrunk(frame: Array, factor: int) -> Array:
    if factor == 1:
        return frame
    height, width = frame.shape[0] // factor, frame.shape[1] // factor
    if height == 0 or width == 0:
        raise ValueError(
            f"downscale must be at most {min(frame.shape)} for frames of {frame.shape[0]} x "
            f"{frame.shape[1]}; found {factor}"
        )
    dtype = np.promote_types(frame.dtype, np.float32)
    bands = frame[: height * factor, : width * factor].reshape(height, factor, -1)
    blocks = bands.sum(axis=1, dtype=dtype).reshape(height, width, factor)
    means: Array = np.einsum("ijk->ij", blocks) / factor**2
    return means
