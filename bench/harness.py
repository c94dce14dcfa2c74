"""Times gaussib beside its peers, after checking that they agree."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Job = Callable[[], Any]

PAUSE = 0.15  # seconds, for the previous contestant's idle BLAS threads to stop spinning
BUDGET = 0.4  # seconds of repeats per contestant


@dataclass(frozen=True)
class Row:
    """One line of the table. `ours` and `peers` are in `unit`; less is better."""

    work: str
    ours: float
    peers: Mapping[str, float]
    target: float | None = None
    unit: str = "s"

    @property
    def ratio(self) -> float | None:
        """How many times better gaussib is than the best peer."""
        return min(self.peers.values()) / self.ours if self.peers else None


def best_time(job: Job) -> tuple[float, Any]:
    """The fastest of as many runs as fit in the budget, and of two unless one takes over 3 s."""
    time.sleep(PAUSE)
    times: list[float] = []
    spent = 0.0
    while spent < BUDGET or (len(times) < 2 and times[0] < 3):
        result = None  # Free the last result outside the timing.
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
        spent += times[-1]
    return min(times), result


def compare(
    work: str,
    ours: Job,
    peers: Mapping[str, Job],
    agree: Callable[[Any, Any], None],
    *,
    target: float | None = None,
    per: int = 1,
) -> Row:
    """`agree(our_result, peer_result)` raises if they differ. Times are divided by `per`."""
    our_time, our_result = best_time(ours)
    peer_times = {}
    for name, job in peers.items():
        seconds, result = best_time(job)
        agree(our_result, result)
        peer_times[name] = seconds / per
    return Row(work, our_time / per, peer_times, target)


def peak_bytes(setup: str, statement: str) -> int:
    """How far `statement` raises resident memory above its level after `setup`, in a fresh
    process that can import the benchmarks. Linux only."""
    program = f"""
{setup}
def _status(key):
    return next(int(l.split()[1]) for l in open("/proc/self/status") if l.startswith(key))
open("/proc/self/clear_refs", "w").write("5")
_before = _status("VmRSS")
{statement}
print(1024 * (_status("VmHWM") - _before))
"""
    path = os.pathsep.join([str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")])
    environment = {**os.environ, "PYTHONPATH": path}
    return int(
        subprocess.check_output([sys.executable, "-c", program], env=environment).split()[-1]
    )
