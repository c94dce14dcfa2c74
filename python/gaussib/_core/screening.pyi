from collections.abc import Sequence
from typing import TypeAlias

from gaussib._arguments import Array
from gaussib._core import _Bound

_Named: TypeAlias = list[tuple[int, int, int, float]]
_Found: TypeAlias = tuple[int, _Named, int, _Named] | None

page: int
shortest_page: int
margin: int
earlier_pages: int
most_named: int

class Screening(metaclass=_Bound):
    def __init__(
        self, missing: Sequence[float], keep_outliers: bool, has_pixels: bool, /
    ) -> None: ...

def screen(
    series: Array, target: Array | None, first: int, end: int, screening: Screening, threads: int, /
) -> tuple[Array | None, _Found]: ...

class Blanker(metaclass=_Bound):
    def __init__(self, missing: Sequence[float], low: Array, high: Array, /) -> None: ...
    def blank(self, series: Array, /) -> Array | None: ...
