"""The frames of one file, each (height, width) or (height, width, colours)."""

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

IMAGE_SUFFIXES = (".png", ".tif", ".tiff", ".jpg", ".jpeg", ".gif", ".bmp", ".pgm", ".ppm")
_IMAGE_FORMATS = ("PNG", "TIFF", "JPEG", "GIF", "BMP", "PPM")
_GREY_MODES = ("1", "L", "I", "F", "I;16", "I;16L", "I;16B")
_TS_PACKET_BYTES = (188, 192, 204)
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


def array_frames(file: Path) -> Iterator[Array]:
    with _reading(file, "a .npy array of numbers", ValueError, EOFError, TokenError):
        movie = np.lib.format.open_memmap(file, mode="r")
    coloured = movie.ndim == 4 and movie.shape[-1] in (1, 3, 4)
    if not (movie.ndim == 3 or coloured) or movie.dtype.kind not in "fiub" or movie.size == 0:
        raise ValueError(
            f"{file} must hold real numbers shaped (time, height, width), or with a last axis of "
            f"RGB or RGBA; found {movie.dtype} of shape {movie.shape}"
        )
    return iter(movie[..., 0] if movie.shape[3:] == (1,) else movie)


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


def video_frames(file: Path) -> Iterator[Array]:
    av = require("av", "movies")
    # Tags are never used, but before version 19 PyAV fails on any that is not UTF-8.
    lenient = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
    # FFmpeg gets an open file and no protocol, so a playlist cannot make it open anything else.
    with (
        file.open("rb") as handle,
        _reading(file, "a video", av.FFmpegError, EOFError, OSError),
        av.open(handle, container_options={"protocol_whitelist": "none"}, **lenient) as container,
    ):
        stream = container.streams.best("video")
        if stream is None or not stream.codec_context or stream.codec_context.name in _TEXT_CODECS:
            raise EOFError("it has no video stream")
        stream.codec_context.options = {"err_detect": "crccheck+explode"}
        reformatter = av.video.reformatter.VideoReformatter()
        end = 0.0
        for packet in container.demux():
            time = packet.dts if packet.pts is None else packet.pts
            if time is not None:
                end = max(end, float((time + (packet.duration or 0)) * packet.time_base))
            if packet.stream is not stream:
                continue
            for frame in packet.decode():
                if packet.is_corrupt or frame.is_corrupt:
                    raise EOFError(f"a frame near {end:.2f} s is incomplete")
                deep = frame.format.components[0].bits > 8
                grey = reformatter.reformat(frame, format="gray16le" if deep else "gray")
                yield np.rot90(grey.to_ndarray(), round(frame.rotation / 90))
        _check_duration(container, stream, end)
        if container.format.name == "mpegts" and all(container.size % n for n in _TS_PACKET_BYTES):
            raise EOFError("it ends within a packet")


def _check_duration(container: Any, stream: Any, end: float) -> None:
    """A file that is cut between two frames decodes cleanly; only its header knows of more."""
    if container.format.name == "avi":  # FFmpeg scales an AVI's duration to the bytes it finds.
        declared = float(stream.frames * stream.time_base)
    else:
        declared = (container.duration or 0) / 1e6
    # A header may count a sound codec's delay and padding, of up to two frames of 1024 samples.
    rates = [getattr(sound.codec_context, "sample_rate", 0) for sound in container.streams.audio]
    padding = sum(max(0.05, 2048 / (rate or 8000)) for rate in rates)
    slack = 1.5 / float(stream.guessed_rate or 1) + padding
    if end < declared - slack:
        raise EOFError(f"it ends after {end:.2f} of its {declared:.2f} s")
