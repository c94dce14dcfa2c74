"""The optimal filter that is nearest to a measured one, and a plain family as its control."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import Array, integer, real_array
from gaussib._bottleneck import Bottleneck, one_problem
from gaussib._processes.parameters import number
from gaussib._solve import solve
from gaussib.retina._plane import interpolation

Range = float | tuple[float, float]

_REFINED = 4  # of the best points on a grid


class OptimalMatch(NamedTuple):
    """The filter of an optimal encoder that is nearest to a measured one."""

    filter: Array
    """On the measured filter's samples, with the gain and sign that fit it best."""
    similarity: float
    """The cosine of the angle between the two."""
    rate: float
    """The least rate in bits at which the encoder has this filter. Every higher one has it too."""
    mixture: Array
    """The weights of the active modes in it, as a unit vector."""
    lag: int
    """From the past to the future, in frames."""
    sensor_noise: float
    """The variance of the white noise on the past, over the stimulus' variance."""
    latency: float
    """The measured filter's sample on which the newest frame falls."""
    time_scale: float
    """The measured filter's samples to a frame."""


class BiphasicMatch(NamedTuple):
    """The Gaussian pulse, less its own running average, that is nearest to a measured filter."""

    filter: Array
    """With the gain and sign that fit best."""
    similarity: float
    """The cosine of the angle between the two."""
    peak: float
    """The sample at which the pulse peaks."""
    width: float
    """The pulse's standard deviation before its peak, in samples."""
    skew: float
    """Its standard deviation after the peak, over `width`."""
    weight: float
    """How much of the average is subtracted: at 0 or less, the filter is a low-pass."""
    decay: float
    """The time constant of the average, in samples."""


def nearest_optimal(
    filter: ArrayLike,
    stimulus: Bottleneck,
    *,
    future: int,
    modes: int = 2,
    max_rate: float = math.inf,
    sensor_noise: Range = (1e-4, 10),
    latency: Range | None = None,
    time_scale: Range | None = None,
) -> OptimalMatch:
    """Searches rate, lag, sensor noise, latency and time scale for the nearest optimal filter.

    The rate decides how many modes are active, and any mixture of those is a filter of an optimal
    encoder. So the search has 3 + `modes` free parameters, besides the gain.

    Args:
        filter: A measured temporal filter, (samples,), newest first.
        stimulus: The bottleneck of one channel at lag 1, without sensor noise. Its past is the
            optimal filters' length. Each lag is tried at which `future` frames fit in its future.
        future: How many frames are predicted.
        modes: The most modes that may be active.
        max_rate: The highest rate that may be used, in bits.
        sensor_noise: Its (lowest, highest) value, or one fixed value.
        latency: Likewise; by default up to a tenth of the filter's length past its peak.
        time_scale: Likewise; by default from 1/50 to 1/4 of the measured filter's length.
    """
    measured, size = _measured(filter)
    family = _OptimalFamily(one_problem(stimulus, "stimulus"), future, modes, max_rate)
    length = len(measured)
    noises = np.log(_range("sensor_noise", sensor_noise, positive=True))
    latencies = _delays(measured) if latency is None else _range("latency", latency)
    usual_scales = (length / 50, length / 4)
    scales = np.log(_range("time_scale", usual_scales if time_scale is None else time_scale, True))

    def nearest_at(lag: int) -> OptimalMatch:
        def basis(log_noise: Array, shift: Array, log_scale: Array) -> Array:
            spread = interpolation(length, stimulus.past, shift, np.exp(log_scale))
            return spread @ family.modes(lag, np.exp(log_noise))[0]

        found = _search(measured, basis, [noises, latencies, scales], [11, 13, 17])
        noise, scale = math.exp(found[0]), math.exp(found[2])
        fitted, weights, similarity = _project(measured, basis(*found))
        rate = family.modes(lag, np.array(noise))[1]
        mixture = weights / (np.linalg.norm(weights) or 1)
        return OptimalMatch(
            size * fitted,
            float(similarity),
            float(rate),
            mixture,
            lag,
            noise,
            float(found[1]),
            scale,
        )

    return max(map(nearest_at, family.lags), key=lambda match: match.similarity)


def nearest_biphasic(filter: ArrayLike, *, parameters: int = 5) -> BiphasicMatch:
    """The control for `nearest_optimal`: a plain family that knows nothing of the stimulus.

    Args:
        filter: A measured temporal filter, (samples,), newest first.
        parameters: How many are free, besides the gain. 4 keeps the pulse symmetric, and 5 frees
            its skew.
    """
    measured, size = _measured(filter)
    if integer("parameters", parameters) not in (4, 5):
        raise ValueError(f"parameters must be 4 or 5; found {parameters}")
    length = len(measured)
    times = np.arange(length)

    def basis(peak: Array, log_width: Array, log_skew: Array, log_decay: Array) -> Array:
        ages = times - peak[..., None]
        widths = np.exp(log_width[..., None] + (ages > 0) * log_skew[..., None])
        pulse = np.exp(-0.5 * (ages / widths) ** 2)
        keep = np.exp(-np.exp(-log_decay))[..., None]
        spectra = np.fft.rfft(pulse, 2 * length) * np.fft.rfft((1 - keep) * keep**times, 2 * length)
        return np.stack(np.broadcast_arrays(pulse, np.fft.irfft(spectra)[..., :length]), axis=-1)

    skews = (0.25, 4) if parameters == 5 else (1, 1)
    ranges = [_delays(measured), *np.log([(0.5, length / 4), skews, (0.5, 2 * length)])]
    found = _search(measured, basis, ranges, [17, 13, 5, 7])
    fitted, weights, similarity = _project(measured, basis(*found))
    width, skew, decay = np.exp(found[1:]).tolist()
    weight = float(-weights[1] / weights[0])
    return BiphasicMatch(
        size * fitted, float(similarity), float(found[0]), width, skew, weight, decay
    )


class _OptimalFamily:
    """The leading modes of a stimulus, by lag and sensor noise."""

    def __init__(self, stimulus: Bottleneck, future: int, modes: int, max_rate: float) -> None:
        if len(stimulus.cov_x) != stimulus.past:
            raise ValueError(
                f"stimulus must have one channel, such as patches of size 1; found "
                f"{len(stimulus.cov_x) // stimulus.past}"
            )
        if not stimulus.information > 0:
            raise ValueError("stimulus has no predictive information, so no filter is optimal")
        self._future = integer("future", future, 1)
        self.lags = range(1, len(stimulus.cov_y) - self._future + 2)
        if not self.lags:
            raise ValueError(
                f"future must be at most the stimulus' {len(stimulus.cov_y)}; found {future}"
            )
        if not (max_rate := number("max_rate", max_rate)) > 0:
            raise ValueError(f"max_rate must be positive; found {max_rate}")
        self._stimulus, self._max_rate = stimulus, max_rate
        self._modes = min(integer("modes", modes, 1), future, stimulus.past)

    def modes(self, lag: int, noise: Array) -> tuple[Array, Array]:
        """The modes as columns, zero unless they become active below the highest rate, and the rate
        at which the last of those does."""
        stimulus, ahead = self._stimulus, slice(lag - 1, lag - 1 + self._future)
        noise_cov = noise[..., None, None] * stimulus.cov_x[0, 0] * np.eye(stimulus.past)
        ib = solve(
            stimulus.cov_x + noise_cov, stimulus.cov_y[ahead, ahead], stimulus.cov_xy[:, ahead]
        )
        correlations = ib.correlations[..., : self._modes]
        resolved = correlations > 1e-7 * correlations[..., :1]
        rates = ib.curve(beta=np.where(resolved, ib.critical_betas[..., : self._modes], 0)).rate
        own = np.arange(noise.size)  # The curve pairs every problem with every problem's β.
        onsets = rates.reshape(noise.size, noise.size, -1)[own, own].reshape(resolved.shape)
        active = resolved & (onsets < self._max_rate)
        columns = np.swapaxes(ib.leading_vectors(self._modes) * active[..., None], -1, -2)
        return columns, (onsets * active).max(axis=-1)


def _search(
    measured: Array, basis: Callable[..., Array], ranges: Sequence[Array], steps: Sequence[int]
) -> list[Array]:
    """The parameters at which the columns of basis(*parameters) come nearest to spanning the
    filter: the best of a grid's local maxima, each refined by least squares."""
    from scipy.ndimage import maximum_filter
    from scipy.optimize import least_squares

    lows, highs = np.transpose(ranges)
    free = highs > lows
    axes = [np.unique(np.linspace(a, b, n)) for a, b, n in zip(lows, highs, steps, strict=True)]
    grid = _project(measured, basis(*np.ix_(*axes)))[2]
    peaks = np.flatnonzero(grid == maximum_filter(grid, size=3))
    unit = measured / np.linalg.norm(measured)

    def parameters(values: Array) -> list[Array]:
        full = lows.astype(float)
        full[free] = values
        return [np.array(value) for value in full]

    def misfit(values: Array) -> Array:
        residual: Array = unit - _project(unit, basis(*parameters(values)))[0]
        return residual

    def refined(peak: int) -> Array:
        place = np.unravel_index(peak, grid.shape)
        start = np.array([axis[i] for axis, i in zip(axes, place, strict=True)])[free]
        if not free.any():
            return np.empty(0)
        bounds = (lows[free], highs[free])
        return np.asarray(least_squares(misfit, start, bounds=bounds, ftol=1e-5, max_nfev=40).x)

    best = peaks[np.argsort(-grid.flat[peaks])[:_REFINED]]
    return parameters(
        min(map(refined, best), key=lambda values: float(np.sum(misfit(values) ** 2)))
    )


def _project(measured: Array, columns: Array) -> tuple[Array, Array, Array]:
    """The nearest vector in the span of (..., samples, k), its weights, and the cosine to it."""
    lengths = np.sqrt(np.einsum("...ik,...ik->...k", columns, columns))
    scales = 1 / np.where(lengths > 1e-100, lengths, np.inf)  # Columns may vanish or coincide.
    rows = np.swapaxes(columns, -1, -2) * scales[..., None]
    gram = rows @ np.swapaxes(rows, -1, -2) + 1e-12 * np.eye(columns.shape[-1])
    weights = scales * np.linalg.solve(gram, (rows @ measured)[..., None])[..., 0]
    fitted = (columns @ weights[..., None])[..., 0]
    return fitted, weights, np.linalg.norm(fitted, axis=-1) / np.linalg.norm(measured)


def _measured(filter: ArrayLike) -> tuple[Array, float]:
    """The filter with a peak of 1, and the size that it had."""
    measured = np.squeeze(real_array("filter", filter)).astype(float)
    if measured.ndim != 1 or not 8 <= len(measured) <= 2000:
        raise ValueError(
            f"filter must be one temporal filter of 8 to 2000 samples; found shape {measured.shape}"
        )
    if not (np.isfinite(measured).all() and measured.any()):
        raise ValueError("filter must be finite and not all zero")
    size = float(np.abs(measured).max())
    return measured / size, size


def _delays(measured: Array) -> Array:
    """Where a filter's first lobe may peak."""
    return np.array([0, np.abs(measured).argmax() + len(measured) / 10])


def _range(name: str, value: Range, positive: bool = False) -> Array:
    ends = real_array(name, value).astype(float)
    ends = np.repeat(ends, 2) if ends.ndim == 0 else ends
    if ends.shape != (2,) or not (0 if positive else -math.inf) < ends[0] <= ends[1] < math.inf:
        kind = "positive" if positive else "finite"
        raise ValueError(f"{name} must be a {kind} number or (lowest, highest); found {value!r}")
    return ends
