"""What this installation runs on."""

from typing import Any

from gaussib import _core


def build_info() -> dict[str, Any]:
    """The `version`, the `instruction_set` in use among the CPU's `instruction_sets`, the default
    number of `threads`, and the `compiler` and `eigen` that built the core."""
    return {"version": _core.version, **_core.build_info()}
