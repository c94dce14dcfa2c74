"""How results print."""

from typing import Any


class ModeTable:
    def __repr__(self: Any) -> str:
        n, m, modes = self._core.sizes()
        return f"<Bottleneck of shape {self.shape}: {modes} modes, {n} and {m} variables>"
