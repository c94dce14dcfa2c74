from typing import Any

from gaussib._arguments import Array
from gaussib._core import Batch, _Bound
from gaussib._core.screening import Screening, _Found

def windows_to_correct(variables: int, /) -> int: ...

class Evidence(metaclass=_Bound):
    def __init__(self, *args: Any, **kwargs: Any) -> None: ...
    def reported(self) -> tuple[Any, ...]: ...
    def channel_moments(self) -> tuple[Array, Array]: ...
    def interval(self, information: float, level: float, /) -> tuple[float, float]: ...
    def deviations(self) -> tuple[Array, float]: ...

class ScreenedSums(metaclass=_Bound):
    def __init__(
        self,
        channels: int,
        target_channels: int,
        past: int,
        future: int,
        lag: int,
        blocks: int,
        strips: int | None,
        screening: Screening,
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
        ends_trial: bool,
        is_screened: bool,
        must_finish: bool,
        threads: int,
        /,
    ) -> None: ...
    def copy(self) -> ScreenedSums: ...
    def append(self, other: ScreenedSums, continues: bool, /) -> None: ...
    def counts(self) -> tuple[int, int]: ...
    def outliers(self) -> _Found: ...
    def additions(self) -> int: ...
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
