"""The array that `read` returns."""

from typing import Any

import numpy as np


class Frames(np.ndarray[Any, Any]):
    """An array that knows that its first axis is time, which keeps it from passing for trials."""

    _from_movie = True

    def __array_finalize__(self, source: Any) -> None:
        self._from_movie = getattr(source, "is_movie", True)

    @property
    def is_movie(self) -> bool:
        """False once it has been reshaped, or turned so that time is no longer first."""
        steps = [abs(step) for step, n in zip(self.strides, self.shape, strict=True) if n > 1]
        return self._from_movie and self.ndim == 3 and steps[:1] == sorted(steps)[-1:]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if array.ndim == 3:
            return super().__array_wrap__(array, context)
        return np.asarray(array)[()]

    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        return np.asarray(part) if isinstance(part, Frames) and part.ndim != 3 else part

    def __reduce_ex__(self, protocol: Any) -> Any:
        return np.ndarray.view, (np.asarray(self), Frames if self.is_movie else np.ndarray)
