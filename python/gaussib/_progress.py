"""A bar for long work in a terminal or a notebook, and silence otherwise."""

import importlib
import importlib.util
import sys
import time
from typing import Any

PATIENCE = 1.0  # seconds before a bar appears


class Progress:
    """Use it in a `with` statement. The bar needs tqdm, from the `progress` extra."""

    def __init__(self, description: str, total: float) -> None:
        self._description = description
        self._total = total
        self._due = time.monotonic() + PATIENCE
        self._bar: Any = None

    def reach(self, done: float) -> None:
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif time.monotonic() >= self._due and done < self._total:
            self._due = float("inf")
            if _is_watched() and importlib.util.find_spec("tqdm"):
                self._bar = importlib.import_module("tqdm").tqdm(
                    desc=self._description,
                    total=self._total,
                    initial=done,
                    leave=False,
                    bar_format="{l_bar}{bar}| {remaining} left",
                )

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar is not None:
            self._bar.close()


def _is_watched() -> bool:
    if sys.stderr is None:
        return False
    return sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")
