"""docs/estimator.md in plain NumPy, on explicit windows. The package never uses it."""

from types import SimpleNamespace

import numpy as np
from scipy.special import digamma, stdtr

import reference

FOLDS, LEAST_TRAINING, SPARE_MODES, LEVEL, LEAST_VARIANCE, ALIKE = (
    5,
    0.4,
    8,
    0.005,
    0.25,
    2,
)


def estimate(trials, targets=None, *, past, future, lag=1, groups=False, blocks=20):
    """The corrected fit of a list of trials, each its own group if `groups`."""
    pairs = zip(trials, targets or [None] * len(trials), strict=True)
    rows = [np.hstack(reference.windows(x, past, future, lag, y)) for x, y in pairs]
    units, sizes = partition([len(each) for each in rows], blocks)
    z = np.vstack(rows)
    data = SimpleNamespace(
        blocks=np.split(z - z.mean(0), np.cumsum(sizes)[:-1]),
        shares=sizes / len(z),
        size=len(z),
        n=past * np.reshape(trials[0], (len(trials[0]), -1)).shape[1],
        has_target=targets is not None,
    )
    data.m = z.shape[1] - data.n
    plan = folds(data, units, past + future - 2, past == future == 1 and lag == 0, groups)
    held = cross_validate(data, plan)
    tests = significance(data, plan, held)
    nats = strengths(data, plan, held, tests)
    kept = sorted(nats, key=lambda i: -nats[i])
    return SimpleNamespace(
        kept=kept,
        correlations=np.sqrt(-np.expm1([-2 * nats[i] for i in kept])),
        heldout_correlations=tests.r,
        heldout_errors=tests.errors,
        p_values=tests.p_values,
        held_out=plan.kind,
    )


def partition(lengths, capacity):
    """Each block's unit and size."""
    units, sizes, length = [], [], 1
    for trial, left in enumerate(lengths):
        while left:
            if len(sizes) == capacity:
                whole = [unit != trial and units.count(unit) == 1 for unit in units]
                size, i = min(
                    (sizes[i] + sizes[i + 1], i)
                    for i in range(capacity - 1)
                    if units[i] == units[i + 1] or (whole[i] and whole[i + 1])
                )
                sizes[i : i + 2], length = [size], max(length, size)
                del units[i + 1]
            units.append(trial)
            sizes.append(min(left, length))
            left -= sizes[-1]
    return np.unique(units, return_inverse=True)[1], np.array(sizes)


def folds(data, units, overlap, paired, groups):
    shares, count = data.shares, len(data.shares)
    parts = np.arange(count)

    def stretches(number):
        places = ((np.cumsum(shares) - shares / 2) * number - 1e-9).astype(int)
        return np.unique(places, return_inverse=True)[1]

    unit_sizes = np.bincount(units, shares * data.size).round()
    if data.size**2 > (FOLDS - 1) * unit_sizes @ unit_sizes:
        kind, loads, fold_of = "groups" if groups else "trials", np.zeros(FOLDS), np.zeros(count)
        for unit in np.argsort(-unit_sizes, kind="stable"):
            fold_of[units == unit] = loads.argmin()
            loads[loads.argmin()] += unit_sizes[unit]
        parts = units if groups else parts
    elif paired and lack_memory(data):
        kind, fold_of = "rows", parts % FOLDS
    else:
        kind, fold_of = "time", stretches(FOLDS)
        if 2 * data.size < count * overlap:
            parts = stretches(max(2 * data.size // overlap, FOLDS))

    plan = SimpleNamespace(kind=kind, folds=[], parts=np.eye(parts.max() + 1)[parts].T * shares)
    plan.count = 1 / np.sum(plan.parts.sum(1) ** 2)
    least = max(LEAST_TRAINING, (data.n + data.m) / data.size) + 1e-9
    for fold in np.unique(fold_of):
        held, training = np.flatnonzero(fold_of == fold), fold_of != fold
        nearest, gaps = {-1: held[0] - 1, 1: held[-1] + 1}, {-1: 0, 1: 0}
        for side in [-1, 1] * count * (kind == "time"):
            block = nearest[side]
            is_needed = 0 <= block < count and gaps[side] < max(overlap, 1)
            if is_needed and shares[training].sum() - shares[block] > least:
                training[block] = False
                gaps[side] += len(data.blocks[block])
                nearest[side] += side
        plan.folds.append((held, np.flatnonzero(training)))
    return plan


def lack_memory(data):
    cov = np.cov(np.vstack(data.blocks).T)
    means = np.array([block.mean(0) for block in data.blocks]) * np.sqrt(data.shares)[:, None]
    x, y, both = (
        np.trace(means[:, s] @ np.linalg.solve(cov[s, s], means[:, s].T))
        for s in (slice(data.n), slice(data.n, None), slice(None))
    )
    count = len(means)
    most = 1 + data.size / count / 2 / np.sqrt(data.n * data.m)
    sides = [(x, data.n, 0), (y, data.m, 0), (both - x, data.m, x), (both - y, data.n, y)]
    return any(data.size * s < most * size * (count - 1 - fitted) for s, size, fitted in sides)


def canonical(z, n):
    """ρ, and the directions in X and in Y as columns."""
    cov_x, cov_y, cov_xy = reference.split(np.cov(z.T), n)
    white_x, white_y = (np.linalg.inv(np.linalg.cholesky(cov)).T for cov in (cov_x, cov_y))
    u, rho, vt = np.linalg.svd(white_x.T @ cov_xy @ white_y, full_matrices=False)
    return rho, white_x @ u, white_y @ vt.T


def cross_validate(data, plan):
    """Tables of (blocks, modes), with the tested modes in the order of the whole's."""
    z, n = np.vstack(data.blocks), data.n
    rho, whole, _ = canonical(z, n)
    a, b = n / data.size, data.m / data.size
    edge = np.sqrt(a * (1 - b)) + np.sqrt(b * (1 - a))
    tested = min(len(rho), np.sum(rho > edge) + SPARE_MODES)
    out = SimpleNamespace(sample=rho, tested=tested)
    out.rho, out.p, out.q, out.pp, out.qq, out.pq = np.zeros((6, len(data.blocks), len(rho)))
    out.loudness, out.training, out.usage = np.zeros((3, len(data.blocks)))

    def loudness(variances):
        ratios = variances / z.var(0)
        return ratios[:n].mean() + ratios[n:].mean()

    for held, training in plan.folds:
        seen = np.vstack([data.blocks[i] for i in training])
        trained, v, w = canonical(seen, n)
        p, q = (
            [(data.blocks[i] - seen.mean(0))[:, s] @ u for i in held]
            for s, u in ((slice(n), v), (slice(n, None), w))
        )
        for i, block in enumerate(held):
            squares = ((data.blocks[block] - seen.mean(0)) ** 2).mean(0)
            out.loudness[block] = loudness(squares) / loudness(seen.var(0, ddof=1))
            loudest = np.maximum((p[i] ** 2).mean(0), (q[i] ** 2).mean(0))
            is_event = loudest > max(1 / data.shares[block], ALIKE**2 * out.loudness[block])
            scales = np.where(is_event & (np.arange(len(rho)) < tested), loudest**-0.5, 1)
            p[i], q[i] = p[i] * scales, q[i] * scales
        variances = 1 + (np.vstack(p) ** 2 - 1).sum(0) / data.size
        overlaps = (whole.T @ np.atleast_2d(np.cov(z[:, :n].T)) @ v / np.sqrt(variances))[
            :tested, :tested
        ]
        order, signs, sizes = np.arange(len(rho)), np.ones(len(rho)), np.abs(overlaps)
        for _ in range(tested):
            i, j = np.unravel_index(sizes.argmax(), sizes.shape)
            order[i], signs[i] = j, np.sign(overlaps[i, j])
            sizes[i], sizes[:, j] = -1, -1
        for block, of_x, of_y in zip(held, p, q, strict=True):
            of_x, of_y = of_x[:, order] * signs, of_y[:, order] * signs
            out.p[block], out.q[block] = of_x.mean(0), of_y.mean(0)
            out.pp[block], out.qq[block] = (of_x**2).mean(0), (of_y**2).mean(0)
            out.pq[block], out.rho[block] = (of_x * of_y).mean(0), trained[order]
        out.training[held] = len(seen)
        out.usage[training] += (
            data.shares[held].sum() * data.shares[training] * data.size / len(seen)
        )
    return out


def persistence(values):
    count, values = len(values), values - values.mean(0)
    sample = (values[1:] * values[:-1]).sum(0) / (values**2).sum(0)
    return np.clip((sample * count + 1) / max(count - 4, 1), 0, 1)


def student(data, plan, values, drift=0, factor=1, surest=np.inf):
    """The p-value and the standard error of the blocks' mean."""
    mean, count = data.shares @ values, plan.count
    shown = ((plan.parts @ (values - mean)) ** 2).sum(0) * count / (count - 1)
    variance = shown + drift * (factor - 1)
    steady = np.maximum(shown - drift, 0) / variance
    degrees = 1 / (steady**2 / (count - 1) + (1 - steady) ** 2 / np.maximum(count / factor - 1, 1))
    error = np.sqrt(2 * variance)
    return stdtr(np.clip(degrees, 1, count - 1), -np.minimum(mean / error, surest)), error


def significance(data, plan, held):
    s, size, count = data.shares, data.size, len(data.shares)
    p, q, pp, qq, pq = (
        table[:, : held.tested] for table in (held.p, held.q, held.pp, held.qq, held.pq)
    )
    out = SimpleNamespace(own=pq / np.sqrt(pp * qq))
    out.r = s @ pq / np.maximum(np.sqrt((s @ pp) * (s @ qq)), LEAST_VARIANCE)
    out.trained, out.strength = s @ np.arctanh(held.rho[:, : held.tested]), np.arctanh(out.r)

    out.residual = q - (s @ pq) / (s @ pp) * p
    out.factor = np.ones(held.tested)
    if data.has_target and plan.kind != "groups":
        other = p - (s @ pq) / (s @ qq) * q
        unexplained = 1 - (s @ pq) ** 2 / ((s @ pp) * (s @ qq))

        def lasting(means, variances):
            share = np.minimum(s @ means**2 / (s @ variances), 1)
            return np.maximum(persistence(means), share**2 * (plan.kind != "trials"))

        shared = np.minimum(
            lasting(p, pp) * lasting(out.residual, qq * unexplained),
            lasting(q, qq) * lasting(other, pp * unexplained),
        )
        excess = size / count * (s @ out.residual**2) / (s @ qq * unexplained)
        out.factor = np.clip(np.minimum((1 + shared) / (1 - shared + 1e-99), excess), 1, count / 2)
    drift = s**2 @ np.minimum((p * out.residual) ** 2 / (pp * qq), 1)
    surest = out.strength * np.sqrt(size)
    out.p_values, out.errors = student(data, plan, out.own, drift, out.factor, surest)
    if data.has_target:
        within = (pq - p * q) / np.sqrt((pp - p * p) * (qq - q * q))
        either = np.minimum(out.p_values, student(data, plan, within, surest=surest)[0])
        out.p_values = np.minimum(2 * either, 1)

    following = 1 / np.sqrt(size * np.log(size))
    out.level, out.passed = min(LEVEL, following), []
    for i, p_value in enumerate(out.p_values):
        alone = out.level if i == 0 else out.level / held.tested
        if p_value < (following if i - 1 in out.passed else alone):
            out.passed.append(i)
    return out


def nats_of(square):
    return np.log(np.cosh(np.sqrt(square)))


def strengths(data, plan, held, tests):
    """Each kept mode's nats, by its number."""
    s, passed = data.shares, tests.passed
    squares = (tests.trained * tests.strength)[passed]
    shape = (data.n - len(passed)) * (data.m - len(passed)) / (data.n + data.m) ** 2
    restored = squares + np.minimum(shape * (tests.trained - tests.strength)[passed] ** 2, squares)
    leaked = np.sum(np.tanh(np.sqrt(restored)) ** 2 - np.tanh(np.sqrt(squares)) ** 2)

    others = np.setdiff1d(np.arange(len(held.sample)), passed)
    scores, pooled = (held.rho * held.pq)[:, others].sum(1), False
    if others.size:
        tested = others[others < held.tested]
        between = (held.rho * held.p)[:, tested] * tests.residual[:, tested]
        drifts = (s / held.loudness) ** 2 @ between**2
        factor = drifts @ tests.factor[tested] / drifts.sum() if tested.size else 1
        values = scores / held.loudness - leaked
        surest = s @ values * np.sqrt(data.size / (s @ (held.rho[:, others] ** 2).sum(1)))
        pooled = student(data, plan, values, drifts.sum(), factor, surest)[0] < tests.level

    nats = dict(zip(passed, nats_of(squares if pooled else restored), strict=True))
    if pooled:
        sample = held.sample[others] ** 2
        factor = min(s @ scores / (s @ held.loudness) / sample.sum(), 1)
        nats |= dict(zip(others.tolist(), -np.log1p(-factor * sample) / 2, strict=True))
    if not nats:
        return nats
    unseen = (
        0 if pooled else (nats_of(restored) - nats_of(squares)) @ np.exp(-2 * nats_of(restored))
    )
    return refined(data, held, tests, nats, scores * pooled, unseen)


def refined(data, held, tests, nats, pooled_scores, unseen):
    s, kept, values = data.shares, np.array([*nats]), np.array([*nats.values()])
    shares = -np.expm1(-2 * values)

    def unbiased(correlations, size):
        i = np.arange(1, len(kept) + 1)
        used = np.array([i, data.n + data.m - len(kept) + i])
        bias = (digamma(np.maximum(size - used, 1) / 2).sum(1) @ [1, -1]) / 2
        return -np.log1p(-(correlations[kept] ** 2)).sum() / 2 - bias

    whole = unbiased(held.sample, data.size)
    trained = np.array([unbiased(*each) for each in zip(held.rho, held.training, strict=True)])
    tested, further = kept[kept < held.tested], kept[kept >= held.tested]
    pp, qq, pq = (table[:, tested] for table in (held.pp, held.qq, held.pq))
    r = tests.r[tested]
    moves = pq / np.sqrt((s @ pp) * (s @ qq)) - r / 2 * (pp / (s @ pp) + qq / (s @ qq))
    influence = moves @ (np.tanh(tests.trained[tested]) / (1 - r * r))
    influence += (held.rho * held.pq)[:, further].sum(1) / (s @ held.loudness)
    step = s @ (data.size / held.training) - 1
    jackknife = whole - (s @ trained - (held.usage - s) @ influence - whole) / step + unseen

    steady = np.arctanh(tests.own[:, tests.passed]) @ np.sqrt(shares[: len(tests.passed)])
    steady += pooled_scores / held.loudness
    scatter = s @ (trained - s @ trained) ** 2 / step
    trust = min(ALIKE**2 * (s**2 @ (steady - s @ steady) ** 2) / scatter, 1)
    change = max(trust * (jackknife - values.sum()), -shares.sum() / 4)
    return dict(zip(kept.tolist(), values + change * shares / shares.sum(), strict=True))
