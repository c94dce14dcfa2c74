"""Grey frames from a video, an image stack or a .npy file."""

import errno
import glob
import itertools
import os
import re
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from gaussib._arguments import Array, PathLike, integer
from gaussib._core import require_memory
from gaussib.movies._decode import (
    IMAGE_SUFFIXES,
    TIFF_SUFFIXES,
    array_frames,
    image_frames,
    tiff_frames,
    tiff_length,
    video_frames,
    video_length,
)
from gaussib.movies._frames import Frames

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # ITU-R BT.601
_BLOCK_VALUES = 2**19
_READERS: dict[str, Callable[[Path], Iterable[Array]]] = {
    ".npy": array_frames,
    **dict.fromkeys(IMAGE_SUFFIXES, image_frames),
    **dict.fromkeys(TIFF_SUFFIXES, tiff_frames),
}


def read(
    path: PathLike | Iterable[PathLike],
    *,
    downscale: int = 1,
    start: int = 0,
    stop: int | None = None,
) -> Array:
    """Reads a movie from local files as grey frames, (time, height, width), for `patches`.

    Grey levels keep the file's own scale and type, except that means of blocks or of colour
    channels are floating-point.

    Args:
        path: A video, a multi-page TIFF or a .npy file; a folder of images or a pattern such as
            "frames/*.png", read in the order of the numbers in their names; or a list of files.
        downscale: Average blocks of this many pixels a side. Partial blocks are dropped.
        start: The first frame to keep.
        stop: The frame after the last to keep. The rest of the file is not read.

    Raises:
        ValueError: If a file is unreadable, damaged or truncated, or too large for memory.
        OSError: If it is missing or cannot be opened.
    """
    factor, first = integer("downscale", downscale, 1), integer("start", start, 0)
    last = None if stop is None else integer("stop", stop, first + 1)
    files = _files(path)
    if len(files) == 1 and files[0].suffix.lower() == ".npy":
        return _read_array(files[0], first, last, factor).view(Frames)
    with closing(_alike_frames(files)) as frames:
        chosen = itertools.islice(frames, first, last)
        kept = (_shrunk(_grey(frame[None]), factor)[0] for frame in chosen)
        head = next(kept, None)
        length = sum(map(_stated_length, files))
        frame_type = _frame_type(files[0], head, len(range(length)[first:last]), first)
        return np.fromiter(itertools.chain([head], kept), frame_type).view(Frames)


def _read_array(file: Path, first: int, last: int | None, factor: int) -> Array:
    """Many frames at a time, which is far faster for small ones."""
    frames = array_frames(file)[first:last]
    head = _shrunk(_grey(frames[:1]), factor)[0] if len(frames) else None
    movie = np.empty(len(frames), _frame_type(file, head, len(frames), first))
    step = _BLOCK_VALUES // frames[0].size + 1
    for begin in range(0, len(frames), step):
        movie[begin : begin + step] = _shrunk(_grey(frames[begin : begin + step]), factor)
    return movie


def _frame_type(file: Path, head: Array | None, length: int, first: int) -> np.dtype[Any]:
    """That of the first frame to keep, if there is one and `length` of them fit in memory."""
    if head is None:
        raise ValueError(f"{file} has no frames" + (f" from {first} on" if first else ""))
    remedy = "read it with downscale, or in parts with start and stop"
    require_memory(length * head.nbytes / 8, f"the {length} frames", remedy)
    return np.dtype((head.dtype.newbyteorder("="), head.shape))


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
        for frame in _READERS.get(file.suffix.lower(), video_frames)(file):
            found = frame.shape, frame.dtype.newbyteorder("=")
            expected = expected or found
            if found != expected:
                raise ValueError(
                    f"all frames must have one size and type, but {file} has one of {found[0]} "
                    f"{found[1]} after frames of {expected[0]} {expected[1]}"
                )
            yield frame


def _stated_length(file: Path) -> int:
    """About how many frames a file has, as far as that is quickly known."""
    if file.suffix.lower() == ".npy":
        return len(array_frames(file))
    if file.suffix.lower() in TIFF_SUFFIXES:
        return tiff_length(file)
    return 1 if file.suffix.lower() in IMAGE_SUFFIXES else video_length(file)


def _grey(frames: Array) -> Array:
    return frames if frames.ndim == 3 else frames[..., :3] @ _LUMA


def _shrunk(frames: Array, factor: int) -> Array:
    if factor == 1:
        return frames
    height, width = (side // factor for side in frames.shape[1:])
    if height == 0 or width == 0:
        raise ValueError(
            f"downscale must be at most {min(frames.shape[1:])} for frames of {frames.shape[1]} x "
            f"{frames.shape[2]}; found {factor}"
        )
    dtype = np.promote_types(frames.dtype, np.float32)
    bands = frames[:, : height * factor, : width * factor].reshape(-1, factor, width * factor)
    is_narrow = frames.dtype == np.uint8 and factor <= 256
    blocks = bands.sum(axis=1, dtype=np.uint16 if is_narrow else dtype).reshape(-1, factor)
    sums = blocks[:, 0].astype(dtype)
    for column in range(1, factor):
        sums += blocks[:, column]
    means: Array = sums.reshape(-1, height, width) / factor**2
    return means
