"""Opens a video's container, and asks FFmpeg whether the file holds all of it.

A file that is cut between two frames decodes cleanly, and each kind of container shows the loss in
its own way.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from gaussib._extras import require

_TS_PACKET_BYTES = (188, 192, 204)
_EMPTY_OGG_PAGE_BYTES = 28  # Each stream of a whole file may end with one.


@dataclass
class Extent:
    """How far the packets of all streams reach."""

    packets: int = 0
    seconds: float = 0
    byte: int = 0

    def add(self, packet: Any) -> None:
        self.packets += packet.size > 0
        time = packet.dts if packet.pts is None else packet.pts
        if time is not None:
            end = (time + (packet.duration or 0)) * float(packet.time_base)
            self.seconds = max(self.seconds, end)
        if packet.pos is not None:
            self.byte = packet.pos + packet.size


def open_video(handle: Any, **options: str) -> Any:
    av = require("av", "movies")
    # Tags are never used, but before version 19 PyAV fails on any that is not UTF-8.
    lenient = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
    # FFmpeg gets an open file and no protocol, so a playlist cannot make it open anything else.
    return av.open(handle, container_options={"protocol_whitelist": "none", **options}, **lenient)


def require_whole(file: Path, container: Any, stream: Any, extent: Extent) -> None:
    """Raises EOFError if the file ends early. `extent` has seen all of its packets."""
    declared = _declared_seconds(file, container, stream)
    # A header may count a sound codec's delay and padding, of up to two frames of 1024 samples.
    rates = [getattr(sound.codec_context, "sample_rate", 0) for sound in container.streams.audio]
    padding = sum(max(0.05, 2048 / (rate or 8000)) for rate in rates)
    frame = max(1 / float(stream.guessed_rate or 1), extent.seconds / max(extent.packets - 1, 1))
    if extent.seconds < declared - 1.5 * frame - padding:
        raise EOFError(f"it ends after {extent.seconds:.2f} of its {declared:.2f} s")
    if _ends_within_a_packet(file, container, extent):
        raise EOFError(f"it ends within a packet, after {extent.seconds:.2f} s")


def _declared_seconds(file: Path, container: Any, stream: Any) -> float:
    if container.format.name == "avi":  # FFmpeg scales an AVI's duration to the bytes it finds.
        return float(stream.frames * stream.time_base)
    if container.format.name == "asf":  # It drops a WMV's if it can see that bytes are missing.
        with _streamed(file, container.size) as blind:
            return max((s.duration or 0) * float(s.time_base or 0) for s in blind.streams)
    return float(container.duration or 0) / 1e6


def _ends_within_a_packet(file: Path, container: Any, extent: Extent) -> bool:
    match container.format.name:
        case "mpegts":
            return all(container.size % size for size in _TS_PACKET_BYTES)
        case "yuv4mpegpipe":
            return bool(extent.byte < container.size)
        case "mpeg":  # Joining packets into frames loses the mark of one that was cut.
            with _streamed(file, container.size, fflags="noparse+nofillin") as raw:
                return any(packet.is_corrupt for packet in raw.demux())
        case "ogg":  # An unfinished page gives no packets, so a little less of it loses none.
            size = container.size - _EMPTY_OGG_PAGE_BYTES * len(container.streams) - 1
            with suppress(EOFError), _streamed(file, size) as shorter:
                return sum(packet.size > 0 for packet in shorter.demux()) == extent.packets
    return False


@contextmanager
def _streamed(file: Path, size: int, **options: str) -> Iterator[Any]:
    """The container of the first `size` bytes, in which FFmpeg cannot seek."""
    with file.open("rb") as handle:
        pipe = SimpleNamespace(read=lambda count: handle.read(min(count, size - handle.tell())))
        with open_video(pipe, **options) as container:
            yield container
