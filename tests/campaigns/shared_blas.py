"""gaussib in a process whose NumPy uses the same BLAS. `.ci/blas` runs this on several builds.

The argument is how threadpoolctl's "library/threading layer" must start.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import threadpoolctl

import gaussib as gb

RNG = np.random.default_rng(0)


def problem(size, batch=()):
    root = RNG.standard_normal((*batch, 2 * size, 3 * size))
    joint = root @ root.swapaxes(-1, -2)
    return joint[..., :size, :size], joint[..., size:, size:], joint[..., :size, size:]


def the_users_products_stay_right(seconds=8):
    """While gaussib solves in one thread, NumPy multiplies in another."""
    a, b = RNG.integers(-8, 8, (2, 400, 400))
    exact, a, b = a @ b, a.astype(float), b.astype(float)
    problems = [problem(70, (6,)), problem(200)]
    expected = [gb.solve(*given).eigenvalues for given in problems]
    end = time.monotonic() + seconds

    def solve():
        while time.monotonic() < end:
            for given, eigenvalues in zip(problems, expected, strict=True):
                np.testing.assert_allclose(gb.solve(*given).eigenvalues, eigenvalues, atol=1e-12)

    with ThreadPoolExecutor(1) as pool:
        solving = pool.submit(solve)
        right = []
        while time.monotonic() < end:
            right.append(np.array_equal(a @ b, exact))
        solving.result()
    print(f"{right.count(False)} of {len(right)} of NumPy's products were wrong")
    return all(right)


def one_thread_means_one():
    given = problem(900)
    time.sleep(0.5)  # The BLAS's threads spin for a while after NumPy's product.
    process, thread = time.process_time(), time.thread_time()
    gb.solve(*given, threads=1).leading_vectors(900)
    share = 1 - (time.thread_time() - thread) / (time.process_time() - process)
    print(f"other threads took {share:.0%} of the CPU time under threads=1")
    return share < 0.05


def main():
    gb.solve(1, 1, 0.5)
    before = threadpoolctl.threadpool_info()
    (blas,) = (info for info in before if info["user_api"] == "blas")
    kind = f"{blas['internal_api']}/{blas['threading_layer']}"
    print(kind, blas["version"], "on", blas["num_threads"], "threads")
    assert kind.startswith(sys.argv[1])
    assert blas["num_threads"] > 1, "this check needs two CPUs"
    passed = [one_thread_means_one(), the_users_products_stay_right()]
    assert all(passed)
    assert threadpoolctl.threadpool_info() == before, "the BLAS's thread count was not restored"


if __name__ == "__main__":
    main()
