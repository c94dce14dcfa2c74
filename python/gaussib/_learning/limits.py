"""What learning refuses."""

import math
from typing import Any

from gaussib._arguments import real_array
from gaussib._core import learning

_WINDOWS_PER_CODE = 16


def check_count(name: str, count: int) -> None:
    if count > learning.most_filters:
        raise ValueError(
            f"{name}: at most {learning.most_filters} filters are supported, since their joint "
            f"entropy is measured on a grid; found {count}. gaussib.fit gives any number of "
            "Gaussian ones"
        )


def measurable_rate(windows: int) -> float:
    return max(math.log2(windows / _WINDOWS_PER_CODE), 0)


def check_sampling(windows: int, rate: float) -> None:
    if rate > measurable_rate(windows):
        raise ValueError(
            f"the {windows} windows that are scored can measure a rate of at most "
            f"{measurable_rate(windows):.2f} bits, but it is {rate:.2f} or more; use more data, "
            "or a lower beta, rate or gain"
        )


def non_negative(name: str, value: Any) -> float:
    number = real_array(name, value)
    if number.ndim or not 0 <= number < math.inf:
        raise ValueError(f"{name} must be one finite number that is not negative; found {value!r}")
    return float(number)
