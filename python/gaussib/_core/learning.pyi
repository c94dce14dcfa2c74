from collections.abc import Sequence

from gaussib._arguments import Array
from gaussib._core import _Bound

most_filters: int

class GridTooLarge(ValueError): ...

class WindowMatrix(metaclass=_Bound):
    def __init__(
        self, samples: Array, offsets: Sequence[int], taps: int, starts: Array, counts: Array
    ) -> None: ...
    def apply(self, filters: Array, threads: int, /) -> Array: ...

class Objective(metaclass=_Bound):
    def __init__(
        self, past: WindowMatrix, future: WindowMatrix, filters: int, threads: int, /
    ) -> None: ...
    def __call__(
        self, filters: Array, predictor: Array, rate_weight: float, stiffness: float, goal: float, /
    ) -> tuple[float, float, float, Array, Array]: ...

def triggered_average(
    stimuli: Sequence[Array], counts: Sequence[Array], past: int, lag: int, /
) -> tuple[float, Array, Array]: ...
def filter_trials(series: Array, filters: Array, mean: Array, past: int, /) -> Array: ...
def blurred_entropy(points: Array, threads: int, /) -> float: ...
