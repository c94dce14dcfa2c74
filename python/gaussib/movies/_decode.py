"""The frames of one file, each (height, width) or (height, width, colours)."""

import logging
import os
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from gaussib._arguments import Array
from gaussib._extras import require

TIFF_SUFFIXES = (".tif", ".tiff")
IMAGE_SUFFIXES = (".png", *TIFF_SUFFIXES, ".jpg", ".jpeg", ".gif", ".bmp", ".pgm", ".ppm")
_IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM")
_GREY_MODES = ("1", "L", "I", "F", "I;16")
_TEXT_CODECS = ("ansi", "bintext", "idf", "xbin")  # FFmpeg renders text files as video.
_FULL_RANGE = 2  # FFmpeg's AVCOL_RANGE_JPEG


@contextmanager
def _reading(file: Path, kind: str, *failures: type[Exception]) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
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
    with (
        file.open("rb") as handle,
        _reading(file, "an image", *failures, pillow.DecompressionBombError),
    ):
        image = pillow.open(handle, formats=_IMAGE_FORMATS)
        is_grey = image.mode in _GREY_MODES and image.format != "GIF"
        if not is_grey and (image.format == "PPM" or ";16B" in str(image.tile)):
            yield from video_frames(file, in_colour=True)  # Pillow keeps 8 bits of colour.
            return
        for page in range(getattr(image, "n_frames", 1)):
            image.seek(page)
            yield np.asarray(image if is_grey else image.convert("RGBA").convert("F"))
        if image.format == "GIF":  # Pillow takes the end of the file for a GIF's closing mark.
            handle.seek(-16, os.SEEK_END)
            if not handle.read().rstrip(b"\0\r\n").endswith(b";"):
                raise EOFError(f"it ends after {page + 1} frames")


def tiff_length(file: Path) -> int:
    """How many pages a TIFF says that it has. ImageJ lists only the first of a stack above 4 GB."""
    tifffile = require("tifffile", "movies")
    with file.open("rb") as handle, _reading_tiff(file):
        return _declared_pages(tifffile.TiffFile(handle))


def tiff_frames(file: Path) -> Iterator[Array]:
    tifffile = require("tifffile", "movies")
    with file.open("rb") as handle:
        with _reading_tiff(file):
            tiff = tifffile.TiffFile(handle)
            first, pages, mixture = tiff.series[0], len(tiff.pages), _mixture(tiff)
            if pages < _declared_pages(tiff) and not (first.is_truncated or first.is_multifile):
                raise EOFError(f"it lists {pages} of its {_declared_pages(tiff)} pages")
        if mixture:
            raise ValueError(
                f"{file} holds {mixture}, not one series of grey or RGB frames; choose (time, "
                f"height, width) from tifffile.imread(path), and pass that to patches"
            )
        for index in range(pages):
            with _reading_tiff(file):
                page = tiff.pages[index].aspage()
                pixels = first.asarray(out="memmap") if first.is_truncated else page.asarray()
                # From (pages, planar samples, depth, height, width, interleaved samples).
                frames = np.moveaxis(pixels.reshape(-1, *page.shaped), 1, -1)
                frames = frames.reshape(-1, *page.shaped[2:4], page.samplesperpixel)
                if page.photometric == tifffile.PHOTOMETRIC.PALETTE and not tiff.is_imagej:
                    frames = (page.colormap.T >> 8).astype(np.uint8)[frames[..., 0]]
            yield from frames if frames.shape[-1] > 2 else frames[..., 0]


def _declared_pages(tiff: Any) -> int:
    return int(max(len(tiff.pages), (tiff.imagej_metadata or {}).get("images", 0)))


def _mixture(tiff: Any) -> str:
    """What keeps the pages of a TIFF from being one movie, if anything does."""
    if tiff.is_ome and len(tiff.series) > 1:
        return f"{len(tiff.series)} separate images"
    for series in tiff.series:
        page, stacked = series.keyframe, series.axes.strip("YXS")
        colours = page.samplesperpixel - sum(map(bool, page.extrasamples))  # without alpha
        kind = getattr(page.photometric, "name", "unknown")
        if len(stacked) > 1 or stacked == "C":
            return f"the axes {dict(zip(series.dims, series.shape, strict=True))}"
        if kind != "RGB" and colours != (3 if kind == "YCBCR" else 1):
            return f"{colours} {kind} samples a pixel"
        if series.dtype.kind not in "fiub":
            return f"{series.dtype} pixels"
    return ""


@contextmanager
def _reading_tiff(file: Path) -> Iterator[None]:
    """tifffile only logs some damage, such as a list of pages that breaks off, and goes on."""
    logger, thread, errors = logging.getLogger("tifffile"), threading.get_ident(), []

    def passes(record: logging.LogRecord) -> bool:
        if is_error := record.thread == thread and record.levelno >= logging.ERROR:
            errors.append(record.getMessage())
        return not is_error

    logger.addFilter(passes)
    try:
        with _reading(file, "a TIFF", Exception):
            yield
            if errors:
                raise EOFError(errors[0])
    finally:
        logger.removeFilter(passes)


@contextmanager
def _video(file: Path) -> Iterator[tuple[Any, Any]]:
    """The container and its video stream."""
    av = require("av", "movies")
    with (
        file.open("rb") as handle,
        _reading(file, "a video", av.FFmpegError, EOFError, OSError, UnicodeError),
        # FFmpeg gets an open file and no protocol, so a playlist cannot make it open anything else.
        av.open(handle, container_options={"protocol_whitelist": "none"}) as container,
    ):
        stream = container.streams.best("video")
        if stream is None or not stream.codec_context or stream.codec_context.name in _TEXT_CODECS:
            raise EOFError("it has no video stream")
        yield container, stream


def video_length(file: Path) -> int:
    """About how many frames a video says that it has; 0 if it does not say."""
    with _video(file) as (container, stream):
        return int(stream.frames or (container.duration or 0) / 1e6 * (stream.average_rate or 0))


def video_frames(file: Path, in_colour: bool = False) -> Iterator[Array]:
    reformatter = require("av", "movies").video.reformatter.VideoReformatter()
    with _video(file) as (container, stream):
        # Frames are decoded one at a time: with several at once, damage in the last goes unseen.
        stream.codec_context.options = {"err_detect": "crccheck+explode"}
        count, seconds = 0, 0.0
        for packet in container.demux():
            if (time := packet.dts if packet.pts is None else packet.pts) is not None:
                seconds = max(seconds, float((time + (packet.duration or 0)) * packet.time_base))
            if packet.stream is not stream:
                continue
            frames = packet.decode()
            if packet.is_corrupt or any(frame.is_corrupt for frame in frames):
                raise EOFError(f"frame {count} is incomplete")
            for frame in frames:
                count += 1
                yield np.rot90(_pixels(frame, reformatter, in_colour), round(frame.rotation / 90))
        if count == 0:
            raise EOFError("it has no frames")
        # Time is compared, not the count: a whole file may drop frames, or hide some by an edit.
        declared = max((container.duration or 0) / 1e6, float(stream.frames * stream.time_base))
        sound_padding = 0.3 * bool(container.streams.audio)
        frame_time = max(1 / float(stream.guessed_rate or 1), seconds / max(count - 1, 1))
        if seconds < declared - 1.5 * frame_time - sound_padding:
            raise EOFError(f"it ends after {seconds:.2f} of its {declared:.2f} s")


def _pixels(frame: Any, reformatter: Any, in_colour: bool) -> Array:
    layout = frame.format
    luma, *others = layout.components
    if layout.is_rgb or layout.has_palette:
        targets = ("rgb24", "rgb48le") if in_colour else ("gray", "gray16le")
    elif (
        luma.bits >= 8
        and all(component.plane for component in others)
        and (frame.color_range == _FULL_RANGE or not others)
    ):
        # Straight from its plane: the converter rescales deep samples, and in some versions clips.
        order, kind = "<>"[layout.is_big_endian], "uf"[layout.name.startswith("grayf")]
        plane, dtype = frame.planes[0], np.dtype(f"{order}{kind}{(luma.bits + 7) // 8}")
        shape, strides = (frame.height, frame.width), (plane.line_size, dtype.itemsize)
        return np.ndarray(shape, dtype, plane, strides=strides)
    else:
        targets = "gray", "gray16le"
    pixels: Array = reformatter.reformat(frame, format=targets[luma.bits > 8]).to_ndarray()
    return pixels
