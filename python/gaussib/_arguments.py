"""Turns what users pass into what the core takes, or says what is wrong with it."""

import operator
import os
import sys
from typing import Any, Literal, TypeAlias, Union

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from gaussib._dask import is_dask_array

Array: TypeAlias = NDArray[Any]
PerProblem: TypeAlias = Any
"""A number for one problem, or an array of the batch's shape."""
Seed: TypeAlias = Union["np.random.Generator", int]  # Importing np.random is slow.
ErrorPolicy: TypeAlias = Literal["raise", "nan"]
PathLike: TypeAlias = str | os.PathLike[str]

AXES = ("beta", "rate", "relevance")
_FLOAT64 = np.dtype(np.float64)


def real_array(name: str, value: ArrayLike) -> Array:
    """An aligned float64 or float32 array; a view if possible. Masked entries become NaN."""
    if type(value) is np.ndarray and value.dtype is _FLOAT64 and value.flags.aligned:
        return value
    if is_dask_array(value):  # Whole conversion would drop a mask, as it would of a file's array.
        value = value.compute()  # type: ignore[union-attr]
    elif hasattr(value, "set_auto_mask"):
        value = value[...]  # type: ignore[index]
    try:
        array = np.asarray(value)
        if array.dtype.kind == "O" and value is not None:
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must be a rectangular array of real numbers: {error}") from None
    if array.dtype.kind not in "fiub":
        found = "complex numbers" if array.dtype.kind == "c" else f"{value!r:.60}"
        raise TypeError(f"{name} must hold real numbers; found {found}")
    narrow = array.dtype.kind == "f" and array.dtype.itemsize <= 4
    dtype = np.float32 if narrow else np.float64
    if array.dtype != dtype or not array.flags.aligned:
        array = compact_copy(array, dtype)
    mask = getattr(value, "_mask", None) if hasattr(value, "filled") else None
    return array if mask is None else np.where(mask, dtype(np.nan), array)


def compact_copy(array: Array, dtype: DTypeLike | None = None) -> Array:
    """A copy that holds the repeats of a broadcast array once."""
    distinct = array[(*(slice(None if step else 1) for step in array.strides), ...)]
    copy = np.array(distinct, dtype)
    return copy if copy.shape == array.shape else np.broadcast_to(copy, array.shape)


def matrices(name: str, value: ArrayLike) -> Array:
    """(..., rows, columns). A single number stands for a 1 x 1 matrix."""
    array = real_array(name, value)
    if array.ndim >= 2:
        return array
    if array.size != 1:
        raise ValueError(f"{name} must be a matrix or a batch of them; found shape {array.shape}")
    return array.reshape(1, 1)


def integer(name: str, value: Any, minimum: int | None = None) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer; found {value!r}")
    number = operator.index(value)
    if minimum is not None and number < minimum:
        raise ValueError(f"{name} must be at least {minimum}; found {number}")
    if abs(number) >= 2**53:
        raise ValueError(f"{name} is too large; found {number}")
    return number


def mode_limit(modes: int | None) -> int:
    return sys.maxsize if modes is None else integer("modes", modes, 1)


def thread_count(threads: int | None) -> int:
    """0 tells the core to take its default."""
    return 0 if threads is None else min(integer("threads", threads, 1), 1024)


def tolerates_errors(errors: ErrorPolicy) -> bool:
    if errors not in ("raise", "nan"):
        raise ValueError(f'errors must be "raise" or "nan"; found {errors!r}')
    return errors == "nan"


def curve_target(*given: ArrayLike | None) -> tuple[int, Array]:
    """Which one of (beta, rate, relevance) was given, and its values."""
    chosen = [(axis, value) for axis, value in enumerate(given) if value is not None]
    if len(chosen) != 1:
        *others, last = AXES[: len(given)]
        found = " and ".join(AXES[axis] for axis, _ in chosen) or "none"
        raise ValueError(f"give exactly one of {', '.join(others)} and {last}; found {found}")
    axis, value = chosen[0]
    return axis, real_array(AXES[axis], value)


def common_shape(what: str, *shapes: tuple[int, ...]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        found = " and ".join(map(str, shapes))
        raise ValueError(f"the batch shapes of {what} do not broadcast: {found}") from None


def unwrapped(array: Array) -> PerProblem:
    """A Python number for shape (), else the array."""
    return array if array.ndim else array.item()
