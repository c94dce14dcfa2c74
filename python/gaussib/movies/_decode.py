"""The frames of one file, each (height, width) or (height, width, colours)."""

import os
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from gaussib._arguments import Array
from gaussib._extras import require
from gaussib.movies._container import Extent, open_video, require_whole

IMAGE_SUFFIXES = (".png", ".tif", ".tiff", ".jpg", ".jpeg", ".gif", ".bmp", ".pgm", ".ppm")
_IMAGE_FORMATS = ("PNG", "TIFF", "JPEG", "GIF", "BMP", "PPM")
_GREY_MODES = ("1", "L", "I", "F", "I;16", "I;16L", "I;16B")
_TEXT_CODECS = ("ansi", "bintext", "idf", "xbin")  # FFmpeg renders text files as video.


@contextmanager
def _reading(file: Path, kind: str, *failures: type[Exception]) -> Iterator[None]:
    try:
        yield
    except failures as error:
        reason = getattr(error, "strerror", None) or error
        raise ValueError(
            f"cannot read {file}: it is truncated, damaged or not {kind} ({reason})"
        ) from error


def array_frames(file: Path) -> Array:
    """All of them, mapped and not yet read."""
    with _reading(file, "a .npy array of numbers", ValueError, EOFError, TokenError):
        movie = np.asarray(np.lib.format.open_memmap(file, mode="r"))
    coloured = movie.ndim == 4 and movie.shape[-1] in (1, 3, 4)
    if not (movie.ndim == 3 or coloured) or movie.dtype.kind not in "fiub" or movie.size == 0:
        raise ValueError(
            f"{file} must hold real numbers shaped (time, height, width), or with a last axis of "
            f"RGB or RGBA; found {movie.dtype} of shape {movie.shape}"
        )
    return movie[..., 0] if movie.shape[3:] == (1,) else movie


def image_frames(file: Path) -> Iterator[Array]:
    pillow = require("PIL.Image", "movies")
    failures = (OSError, ValueError, EOFError, SyntaxError, TypeError, LookupError, struct.error)
    failures_of_size = (UserWarning, pillow.DecompressionBombError)
    with file.open("rb") as handle, _reading(file, "an image", *failures, *failures_of_size):
        with warnings.catch_warnings():
            # Pillow only warns when the list of a TIFF's pages breaks off.
            warnings.filterwarnings("error", "(?i).*(corrupt|truncated|than file)", UserWarning)
            image = pillow.open(handle, formats=_IMAGE_FORMATS)
            pages = getattr(image, "n_frames", 1)
        _check_imagej_pages(image, pages)
        for page in range(pages):
            image.seek(page)
            is_grey = image.mode in _GREY_MODES and image.format != "GIF"
            yield np.asarray(image if is_grey else image.convert("RGBA").convert("F"))
        if image.format == "GIF":  # Pillow takes the end of the file for a GIF's closing mark.
            handle.seek(-16, os.SEEK_END)
            if not handle.read().rstrip(b"\0\r\n").endswith(b";"):
                raise EOFError(f"it ends after {pages} frames")


def _check_imagej_pages(image: Any, pages: int) -> None:
    """ImageJ lists only the first page of a stack above 4 GB, and interleaves channels."""
    description = str(getattr(image, "tag_v2", {}).get(270, ""))
    if description.startswith("ImageJ="):
        sizes = {key: int(n) for key, n in re.findall(r"(?m)^(\w+)=(\d+)$", description)}
        axes = [axis for axis in ("channels", "slices", "frames") if sizes.get(axis, 1) > 1]
        if sizes.get("images", pages) != pages:
            raise ValueError(f"it lists {pages} of its {sizes['images']} pages")
        if len(axes) > 1:
            raise ValueError(f"its pages mix {' and '.join(axes)}; save one series of frames")


@contextmanager
def _video(file: Path) -> Iterator[tuple[Any, Any]]:
    """The container and its video stream."""
    with (
        file.open("rb") as handle,
        _reading(file, "a video", require("av", "movies").FFmpegError, EOFError, OSError),
        open_video(handle) as container,
    ):
        stream = container.streams.best("video")
        if stream is None or not stream.codec_context or stream.codec_context.name in _TEXT_CODECS:
            raise EOFError("it has no video stream")
        yield container, stream


def video_length(file: Path) -> int:
    """About how many frames a video says that it has; 0 if it does not say."""
    with _video(file) as (container, stream):
        return int(stream.frames or (container.duration or 0) / 1e6 * (stream.average_rate or 0))


def video_frames(file: Path) -> Iterator[Array]:
    av = require("av", "movies")
    with _video(file) as (container, stream):
        # Frames are decoded one at a time: with several at once, damage in the last goes unseen.
        stream.codec_context.options = {"err_detect": "crccheck+explode"}
        reformatter = av.video.reformatter.VideoReformatter()
        extent = Extent()
        for packet in container.demux():
            extent.add(packet)
            if packet.stream is not stream:
                continue
            frames = packet.decode()
            if packet.is_corrupt or any(frame.is_corrupt for frame in frames):
                raise EOFError(f"a frame near {extent.seconds:.2f} s is incomplete")
            for frame in frames:
                deep = frame.format.components[0].bits > 8
                grey = reformatter.reformat(frame, format="gray16le" if deep else "gray")
                yield np.rot90(grey.to_ndarray(), round(frame.rotation / 90))
        require_whole(file, container, stream, extent)
