"""Series, fitted at once or streamed."""

import gaussib as gb
from case import use


def recordings(case):
    channels = case.size(3)
    series = case.series(channels)
    if series.size and case.rng.random() < 0.3:
        series = series.astype(float)
        series.flat[case.rng.integers(min(series.size, 12))] = 10 ** case.rng.uniform(3, 160)
    series = case.spoil(series, 0.5)
    if case.rng.random() < 0.3:
        moments = gb.Moments(**case.windows()).add(case.series(channels)).extend(series)
        yield from use(case, (moments + moments).bottleneck(correct=case.pick(True, False)))
        return
    series = case.pick(series, series, [series, case.series(channels, case.size(30))])
    options = case.options(shrinkage=case.pick(0, 0, 0.1, "auto"), modes=case.pick(None, 1))
    options |= {"correct": case.pick(True, False), "copula": case.rng.random() < 0.1}
    target = case.pick(None, case.spoil(case.series(1)))
    yield from use(case, gb.fit(series, target, **case.windows(), **options))


WEIGHTS = {recordings: 3}
