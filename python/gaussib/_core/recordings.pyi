from typing import Any

from gaussib._arguments import Array
from gaussib._core import Batch, _Bound

def windows_to_correct(variables: int, /) -> int: ...

class Evidence(metaclass=_Bound):
    def __init__(self, *args: Any, **kwargs: Any) -> None: ...
    def reported(self) -> tuple[Any, ...]: ...
    def interval(self, information: float, level: float, /) -> tuple[float, float]: ...
    def deviations(self) -> tuple[Array, float]: ...

class RunningSums(metaclass=_Bound):
    def __init__(
        self,
        channels: int,
        target_channels: int,
        past: int,
        future: int,
        lag: int,
        blocks: int,
        strips: int | None,
        /,
    ) -> None: ...
    def add(
        self,
        series: list[Array],
        targets: list[Array],
        weights: list[float],
        groups: list[int],
        continues: bool,
        simultaneous: bool,
        must_finish: bool,
        threads: int,
        /,
    ) -> float: ...
    def copy(self) -> RunningSums: ...
    def append(self, other: RunningSums, continues: bool, /) -> None: ...
    def windows(self) -> int: ...
    def dropped_windows(self) -> int: ...
    def strips(self) -> int: ...
    def covariances(self) -> tuple[Array, Array, Array, Array, Array]: ...
    def bottleneck(
        self,
        correct: bool,
        modes: int,
        shrinkage: float,
        past: int,
        future: int,
        threads: int,
        noise_floor: float,
        centring: float,
        names: tuple[str, ...],
        target_names: tuple[str, ...],
        /,
    ) -> tuple[Batch, Evidence]: ...
    def write(self) -> dict[str, Array]: ...
    def read(self, arrays: dict[str, Array], /) -> None: ...
