"""The Gaussian and predictive information bottleneck."""

import importlib
from types import ModuleType

from gaussib import _core
from gaussib._bottleneck import Bottleneck
from gaussib._build_info import build_info
from gaussib._encoder import Encoder
from gaussib._files import *  # noqa: F403
from gaussib._learning import *  # noqa: F403
from gaussib._points import Curve, Score
from gaussib._processes import *  # noqa: F403
from gaussib._recordings import *  # noqa: F403
from gaussib._recursive import *  # noqa: F403
from gaussib._solve import solve

__version__ = _core.version

__all__ = ["Bottleneck", "Curve", "Encoder", "Score", "build_info", "solve"]


def __getattr__(name: str) -> ModuleType:
    if name in ("movies", "plot", "retina", "sklearn"):
        return importlib.import_module(f"gaussib.{name}")
    raise AttributeError(f"module 'gaussib' has no attribute {name!r}")
