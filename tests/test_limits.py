"""Requests that cannot fit are refused before they allocate, and repeated calls leak nothing."""

import sys

import pytest

from fresh_process import run_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS and /proc")

TOO_LARGE = [
    "gb.solve(np.broadcast_to(1.0, (12_000, 12_000)), 1, np.zeros(12_000))",
    "gb.solve(1, 1, np.broadcast_to(0.5, (10**9, 1, 1)))",
    "gb.solve(1, 1, np.zeros((10**5, 1, 1))).curve(rate=np.ones(10**5))",
    "gb.solve(1, 1, 0.5).score(np.ones((10**5, 1)))",
    "gb.fit(np.ones((10**5, 8)), past=5000, future=5000)",
    "gb.fractional_noise(0.7).bottleneck(past=10**5, future=10**5).correlations",
    "gb.oscillator(0.5, 1).sample(10**10, 0)",
    "gb.oscillator(0.5, 1).bottleneck(past=10**6).cov_x",
]


def test_requests_beyond_a_memory_cap_are_refused():
    program = f"""
        import resource
        gb.solve(1, 1, 0.5)
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
        for call in {TOO_LARGE}:
            try:
                eval(call)
            except ValueError as error:
                print("GB" in str(error))
    """
    assert run_python(program, OPENBLAS_NUM_THREADS="1").split() == [b"True"] * len(TOO_LARGE)


def test_a_million_calls_leak_nothing():
    """One leaked block of 32 bytes per round would add 4 MB."""
    program = """
        eye, cross, bad = np.eye(2), np.diag([0.5, 0.3]), np.full((2, 2), 0.9)
        def resident_after(rounds):
            for i in range(rounds):
                ib = gb.solve(eye, eye, cross)
                encoder = ib.encoder(rate=1)
                ib.vectors, ib.information, ib.curve(beta=9), ib.score(eye)
                encoder.cov_ty, encoder.transform(eye)
                if i % 10 == 0:
                    gb.solve(eye, eye, bad, errors="nan")
                    gb.oscillator(0.5, 1).bottleneck().vectors
                    gb.Moments(past=1, future=1).add(eye)
            return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGESIZE")
        print(-resident_after(5000) + resident_after(125_000))
    """
    assert int(run_python(program)) < 1e6
