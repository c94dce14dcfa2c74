"""The process around the solver: threads, forks, signals, pickles and memory."""

import copy
import os
import pickle
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import threadpoolctl
from numpy.testing import assert_allclose, assert_array_equal

import gaussib as gb
from fresh_process import run_python
from problems import random_problem, transformed, with_correlations

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and CPU affinity")


@pytest.mark.parametrize(("n", "count"), [(2, 50_001), (9, 3001), (30, 101), (70, 9)])
def test_any_thread_count_gives_the_same_batch(n, count):
    problems = random_problem(n, n, batch=(count,))
    one, *others = (gb.solve(*problems, threads=threads) for threads in (1, 2, 7))
    for other in others:
        assert_array_equal(other.vectors, one.vectors)
        assert_array_equal(other.curve(rate=[1, 2, 3]), one.curve(rate=[1, 2, 3]))
        assert_array_equal(other.encoder(beta=9).cov_ty, one.encoder(beta=9).cov_ty)


def test_any_thread_count_gives_the_same_large_solution():
    problem = random_problem(400, 390)
    one, *others = (gb.solve(*problem, threads=threads) for threads in (1, 2, 7))
    for other in others:
        assert_allclose(other.eigenvalues, one.eigenvalues, atol=1e-14)
        assert_allclose(other.vectors, one.vectors, atol=1e-9)


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_the_first_bad_problem_is_named_at_any_thread_count(threads):
    cov_xy = np.full((1_000_000, 1, 1), 0.5)
    cov_xy[499_999:] = 2
    with pytest.raises(ValueError, match="problem 499999:"):
        gb.solve(1, 1, cov_xy, threads=threads)


def test_the_blas_keeps_its_thread_count():
    gb.solve(1, 1, 0.5)
    with threadpoolctl.threadpool_limits(2):
        before = threadpoolctl.threadpool_info()
        gb.solve(*random_problem(70, 70, batch=(9,)))
        gb.solve(*random_problem(200, 200), threads=1)
        assert threadpoolctl.threadpool_info() == before


@linux_only
def test_the_default_thread_count_respects_the_environment():
    threads = "print(gb.build_info()['threads'])"
    assert int(run_python(threads, OMP_NUM_THREADS="1")) == 1
    assert (
        int(run_python("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n" + threads)) == 1
    )
    assert int(run_python(threads, OMP_NUM_THREADS="")) == len(os.sched_getaffinity(0))


def test_joblib_workers_share_the_cpus():
    joblib = pytest.importorskip("joblib")
    infos = joblib.Parallel(n_jobs=2)(joblib.delayed(gb.build_info)() for _ in range(2))
    assert max(info["threads"] for info in infos) <= max(joblib.cpu_count() // 2, 1)


@posix_only
def test_a_forked_pool_finishes():
    program = """
        import multiprocessing
        def work(_):
            batch = gb.solve(1, 1, np.full((500_000, 1, 1), 0.5))
            large = gb.solve(np.eye(400), np.eye(400), np.diag(np.linspace(0, 0.5, 400)))
            return batch.correlations.max() + large.correlations[0]
        work(0)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(sum(pool.map(work, range(4))))
    """
    assert float(run_python(program)) == pytest.approx(4)


def long_batch():
    """About a minute of work on little memory, by broadcasting."""
    cov_x, cov_y, cov_xy = random_problem(60, 60)
    cov_xy = np.broadcast_to(cov_xy, (1_000_000, 60, 60))
    return lambda: gb.solve(cov_x, cov_y, cov_xy, modes=1)


@posix_only
@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_stops_a_long_batch():
    """The signal comes from a Python thread, which can run only if the GIL is released."""
    earlier = gb.solve(*random_problem(3, 3))
    work = long_batch()
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    start = time.monotonic()
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        work()
    assert time.monotonic() - start < 5
    assert_array_equal(gb.solve(*random_problem(3, 3)).vectors, earlier.vectors)


@pytest.mark.parametrize("count", [1, 1_000_000])
def test_python_exits_cleanly_while_a_daemon_thread_computes(count):
    program = f"""
        import threading, time
        cross = np.broadcast_to(np.eye(30) / 2, ({count}, 30, 30))
        def work():
            while True:
                gb.solve(np.eye(30), np.eye(30), cross, modes=1)
        class SlowToGo:
            def __del__(self, sleep=time.sleep):
                sleep(0.2)
        gb.solve(1, 1, 0.5)
        sys.keep = SlowToGo()
        threading.Thread(target=work, daemon=True).start()
        print("done")
        time.sleep(0.1)
    """
    assert run_python(program).split() == [b"done"]


def test_many_python_threads_share_a_result():
    problem = random_problem(120, 120)
    shared, expected = gb.solve(*problem), gb.solve(*problem).vectors

    def work(count):
        assert_allclose(shared.leading_vectors(count), expected[:count], atol=1e-10)
        assert_allclose(gb.solve(*problem).vectors, expected, atol=1e-10)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(0, 120, 3)))


def results():
    small = random_problem(3, 2)
    batch = gb.solve(
        small[0], small[1], small[2] * np.array([1, 0.5, 9])[:, None, None], errors="nan"
    )
    return [
        gb.solve(*small),
        gb.solve(*transformed(small, np.diag([1, 0, 0]), np.eye(2))),
        gb.solve(*random_problem(30, 25)),
        gb.solve(*random_problem(30, 25), modes=9),
        gb.solve(*with_correlations(0.9 ** np.arange(1, 9), 400, 400), modes=3),
        batch,
        batch[1],
        batch[::-1],
    ]


def describe(ib):
    encoder = ib.encoder(rate=0.2)
    return [ib.vectors, ib.information, ib.rank_x, encoder.cov_y_given_t, ib.score(encoder.matrix)]


def test_pickles_and_copies_are_whole():
    originals = results()
    program = "sys.stdout.buffer.write(pickle.dumps(pickle.load(sys.stdin.buffer)))"
    travelled = pickle.loads(run_python(program, pickle.dumps(originals)))
    for original, *twins in zip(originals, travelled, copy.deepcopy(originals), strict=True):
        for twin in twins:
            for found, expected in zip(describe(twin), describe(original), strict=True):
                assert_allclose(found, expected, atol=1e-12)
        encoder = original.encoder(rate=0.2)
        assert_array_equal(pickle.loads(pickle.dumps(encoder)).matrix, encoder.matrix)


def test_a_broadcast_input_is_held_once():
    cov_y = np.broadcast_to(np.eye(100, dtype=np.float32), (1000, 100, 100))
    ib = gb.solve(np.linspace(1, 2, 1000)[:, None, None], cov_y, np.full((1, 100), 0.01))
    assert len(pickle.dumps(ib)) < 200_000


def test_arrays_outlive_their_result():
    problem = random_problem(30, 30)
    kept = gb.solve(*problem).vectors, gb.solve(*problem).encoder(rate=3).alphas
    fresh = gb.solve(*problem)
    assert_array_equal(kept[0], fresh.vectors)
    assert_array_equal(kept[1], fresh.encoder(rate=3).alphas)
