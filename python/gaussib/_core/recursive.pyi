from collections.abc import Callable
from typing import Any

from gaussib._arguments import Array
from gaussib._core import _Bound
from gaussib._core.state_space import StateSpace
from gaussib._core.stationary import Stationary

class Filter(metaclass=_Bound):
    def __init__(self, gain: Array, feedback: Array, mean: Array, /) -> None: ...
    def gain(self) -> Array: ...
    def feedback(self) -> Array: ...
    def mean(self) -> Array: ...
    def run(
        self, series: Array, standard_normal: Callable[..., Any] | None, threads: int, /
    ) -> Array: ...
    def impulse_response(self, length: int, /) -> Array: ...
    def to_text(self) -> str: ...

class Problem(metaclass=_Bound):
    def __init__(
        self,
        process: StateSpace,
        outputs: int,
        past: int,
        future: int,
        lag: int,
        target_kind: int,
        target_channel: int,
        target_weights: Array,
        /,
    ) -> None: ...
    def learn(
        self,
        axis: int,
        value: float,
        states: int,
        restarts: int,
        seed: int,
        max_iterations: int,
        threads: int,
        start: Filter | None,
        /,
    ) -> tuple[Filter, float, bool]: ...
    def score(self, filter: Filter, /) -> tuple[float, float, float]: ...
    def stacked_map(self, filter: Filter, /) -> Array: ...
    def stacked_noise_cov(self, filter: Filter, /) -> Array: ...
    def at_rate(self, filter: Filter, rate: float, /) -> Filter: ...

def fit_recording(
    cov_x: Array, cov_y: Array, cov_xy: Array, windows: int, order: int, /
) -> tuple[Array, Array]: ...
def fit_stationary(process: Stationary, order: int, /) -> tuple[Array, Array]: ...
