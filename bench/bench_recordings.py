"""From a recording to an encoder, beside chunked NumPy and the neighbouring libraries."""

import functools
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import scipy.linalg
import scipy.signal
import scipy.special
import scipy.stats
from numpy.lib.stride_tricks import sliding_window_view

import gaussib as gb
from harness import Row, best_time, compare, peak_bytes

BETA = 10.0
MODES = 4  # that are compared, and that the iterative peers are asked for

Peer = Callable[[np.ndarray, int], np.ndarray]


def recording(shape: tuple[int, ...]) -> np.ndarray:
    """(..., time, channels): four slow sources of different speeds, mixed, under sensor noise."""
    rng = np.random.default_rng(0)
    sources = [
        scipy.signal.lfilter([1], [1, -pole], rng.standard_normal(shape[:-1]))
        for pole in (0.95, 0.9, 0.8, -0.85)
    ]
    return np.stack(sources, -1) @ rng.standard_normal((4, shape[-1])) + rng.standard_normal(shape)


def windows(z: np.ndarray, length: int) -> np.ndarray:
    """A view (..., windows, length * channels)."""
    channels = z.shape[-1]
    flat = z.reshape(*z.shape[:-2], -1)
    return sliding_window_view(flat, length * channels, axis=-1)[..., ::channels, :]


def encoder_of(cov: np.ndarray) -> np.ndarray:
    """Builds the encoder from the joint covariance, and returns the correlations."""
    n = len(cov) // 2
    factor = scipy.linalg.cho_factor(cov[n:, n:], check_finite=False)
    explained = cov[:n, n:] @ scipy.linalg.cho_solve(factor, cov[n:, :n], check_finite=False)
    squares, vectors = scipy.linalg.eigh(explained, cov[:n, :n], check_finite=False)
    return with_encoder(np.sqrt(np.abs(squares[::-1])), vectors[:, ::-1])


def with_encoder(correlations: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    active = BETA * correlations**2 > 1
    squares = correlations[active] ** 2
    _matrix = np.sqrt((BETA * squares - 1) / (1 - squares))[:, None] * vectors[:, active].T
    return correlations


def chunked_numpy(z: np.ndarray, k: int) -> np.ndarray:
    view = windows(z - z.reshape(-1, z.shape[-1]).mean(axis=0), 2 * k)
    size = view.shape[-1]
    step = max(4096 // (view.shape[1] if view.ndim == 3 else 1), 1)
    total, sums = np.zeros((size, size)), np.zeros(size)
    for first in range(0, len(view), step):
        chunk = np.ascontiguousarray(view[first : first + step]).reshape(-1, size)
        total += chunk.T @ chunk
        sums += np.ones(len(chunk)) @ chunk
    count = view.size // size
    return encoder_of((total - np.outer(sums, sums / count)) / (count - 1))


def deeptime_vamp(z: np.ndarray, k: int) -> np.ndarray:
    from deeptime.decomposition import VAMP

    view = windows(z, 2 * k)
    n = view.shape[-1] // 2
    step = max(16384 // (view.shape[1] if view.ndim == 3 else 1), 1)
    vamp = VAMP(lagtime=1, epsilon=1e-12)
    for first in range(0, len(view), step):
        chunk = view[first : first + step]
        vamp.partial_fit((chunk[..., :n].reshape(-1, n), chunk[..., n:].reshape(-1, n)))
    model = vamp.fetch_model()
    return with_encoder(model.singular_values, model.instantaneous_coefficients)


def dca(z: np.ndarray, k: int) -> np.ndarray:
    """Its covariance is made Toeplitz, so it agrees with the rest only roughly."""
    from dca.cov_util import calc_cov_from_cross_cov_mats, calc_cross_cov_mats_from_data

    chunks = len(z) // 16384 if z.ndim == 2 and len(z) > 32768 else None
    lagged = calc_cross_cov_mats_from_data(z, 2 * k, chunks=chunks)
    return encoder_of(calc_cov_from_cross_cov_mats(lagged))


def halves(z: np.ndarray, k: int) -> list[np.ndarray]:
    return [np.ascontiguousarray(half) for half in np.split(windows(z, 2 * k), 2, axis=-1)]


def score_correlations(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.abs(np.corrcoef(x, y, rowvar=False).diagonal(MODES))


def scikit_learn(z: np.ndarray, k: int) -> np.ndarray:
    from sklearn.cross_decomposition import CCA

    return score_correlations(*CCA(MODES).fit_transform(*halves(z, k)))


def cca_zoo(z: np.ndarray, k: int) -> np.ndarray:
    from cca_zoo.linear import CCA

    return score_correlations(*CCA(MODES).fit_transform(halves(z, k)))


def ours(z: np.ndarray, k: int, correct: bool) -> np.ndarray:
    fit = gb.fit(z, past=k, future=k, correct=correct)
    _matrix = fit.encoder(beta=BETA).matrix
    return fit.sample_correlations


PEERS: dict[str, tuple[Peer, float]] = {  # with the tolerance to which each must agree
    "chunked NumPy": (chunked_numpy, 1e-9),
    "deeptime": (deeptime_vamp, 1e-6),
    "DCA": (dca, 0.05),
    "scikit-learn": (scikit_learn, 1e-2),
    "cca-zoo": (cca_zoo, 1e-6),
}


def rows(
    shape: tuple[int, ...], k: int, targets: tuple[float, float], peers: int = 3
) -> Iterator[Row]:
    z = recording(shape)
    results = [best_time(functools.partial(ours, z, k, correct)) for correct in (False, True)]
    times = {}
    for name, (peer, tolerance) in list(PEERS.items())[:peers]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            peer(z[..., : 200 * k, :2], 2)  # Imports are not timed.
            times[name], correlations = best_time(functools.partial(peer, z, k))
        for _, found in results:
            np.testing.assert_allclose(found[:MODES], correlations[:MODES], atol=tolerance)
    work = f"{' × '.join(f'{size:,}' for size in shape)}, windows of {k}"
    for label, (seconds, _), target in zip(
        ("correct=False", "default"), results, targets, strict=True
    ):
        yield Row(f"{work}, {label}", seconds, times, target)


def long_recording() -> Iterator[Row]:
    return rows((1_000_000, 16), 32, (25, 15))


def one_channel() -> Iterator[Row]:
    return rows((3_000_000, 1), 64, (25, 15))


def many_channels() -> Iterator[Row]:
    return rows((100_000, 64), 16, (6, 3))


def many_trials() -> Iterator[Row]:
    return rows((2000, 300, 8), 16, (3, 1))


def small_fit() -> Iterator[Row]:
    yield from rows((1000, 4), 5, (3, 1))
    yield from rows((300, 1), 11, (2, 1), peers=1)


def agree(found: np.ndarray, expected: np.ndarray) -> None:
    np.testing.assert_allclose(found[..., :MODES], expected[..., :MODES], atol=1e-8)


def paired_samples() -> Iterator[Row]:
    """The peer gives only the textbook estimate, which takes one solve for the default's six."""
    for samples, size in ((10_000, 600), (5003, 101)):
        z = recording((samples, 2 * size))
        sides = [np.ascontiguousarray(side) for side in np.hsplit(z, 2)]

        def fit(correct: bool, sides: list[np.ndarray] = sides) -> np.ndarray:
            found = gb.fit(*sides, past=1, future=1, lag=0, correct=correct)
            _matrix = found.encoder(beta=BETA).matrix
            return found.sample_correlations

        peers = {"NumPy": lambda z=z: encoder_of(np.cov(z, rowvar=False))}
        for label, correct in (("correct=False", False), ("default", True)):
            work = f"{samples:,} pairs of {size} and {size}, {label}"
            yield compare(work, functools.partial(fit, correct), peers, agree)


def streams() -> Iterator[Row]:
    """The peer carries the end of each chunk over, and sums its explicit windows."""
    k = 8
    for chunk, count in ((1, 2000), (50, 500)):
        z = recording((chunk * count, 8))
        chunks = np.split(z, count)

        def streamed(chunks: list[np.ndarray] = chunks) -> np.ndarray:
            moments = gb.Moments(past=k, future=k)
            for each in chunks:
                moments.extend(each)
            return moments.bottleneck(correct=False).correlations

        def explicit(chunks: list[np.ndarray] = chunks) -> np.ndarray:
            held, total, sums, seen = chunks[0][:0], np.zeros((128, 128)), np.zeros(128), 0
            for each in chunks:
                held = np.concatenate([held[1 - 2 * k :], each])
                if len(held) >= 2 * k:
                    view = np.ascontiguousarray(windows(held, 2 * k))
                    total += view.T @ view
                    sums += view.sum(axis=0)
                    seen += len(view)
            return encoder_of((total - np.outer(sums, sums / seen)) / (seen - 1))

        work = f"`extend` by {count:,} chunks of {chunk} × 8, windows of {k}"
        yield compare(work, streamed, {"NumPy": explicit}, agree)


def copula() -> Iterator[Row]:
    z = np.exp(recording((200_003, 7)) / 3)

    def ranked() -> np.ndarray:
        shares = scipy.stats.rankdata(z, axis=0) / (len(z) + 1)
        return chunked_numpy(scipy.special.ndtri(shares), 7)

    yield compare(
        "200,003 × 7, windows of 7, default with the copula",
        lambda: gb.fit(z, past=7, future=7, copula=True).sample_correlations,
        {"SciPy's ranks and chunked NumPy": ranked},
        agree,
    )


def all_libraries() -> Iterator[Row]:
    return rows((20_000, 8), 8, (2, 2), len(PEERS))


def from_disk() -> Iterator[Row]:
    """The memory is the rise in resident size, with the file's own pages."""
    part = recording((125_000, 16))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "recording.bin"
        with path.open("wb") as file:
            for _ in range(250):
                part.tofile(file)
        for gigabytes in (0.4, 4):
            shape = (round(gigabytes * 1e9) // (8 * 16), 16)
            z = np.memmap(path, np.float64, "r", shape=shape)
            work = f"{gigabytes:g} GB file of 16 channels, windows of 8, default"
            yield Row(work, best_time(functools.partial(ours, z, 8, True))[0], {})
            setup = (
                "import numpy as np, scipy.linalg, gaussib as gb\n"
                f"z = np.memmap({str(path)!r}, np.float64, 'r', shape={shape})"
            )
            memory = peak_bytes(setup, "gb.fit(z, past=8, future=8).encoder(beta=10).matrix")
            yield Row(f"{work}: peak memory", memory, {}, unit="B")


GROUPS = [
    long_recording,
    one_channel,
    many_channels,
    many_trials,
    small_fit,
    paired_samples,
    streams,
    copula,
    all_libraries,
    from_disk,
]
