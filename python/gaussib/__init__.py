"""The Gaussian and predictive information bottleneck."""

import importlib
from types import ModuleType

from gaussib import _core
from gaussib._bottleneck import Bottleneck
from gaussib._build_info import build_info
from gaussib._encoder import Encoder
from gaussib._io.read import read
from gaussib._learning import LearnedFilters, evaluate_filters, learn_filter_path, learn_filters
from gaussib._load import load
from gaussib._points import Curve, Score
from gaussib._processes import (
    Kalman,
    Process,
    StateSpace,
    Stationary,
    autoregression,
    fractional_noise,
    ornstein_uhlenbeck,
    oscillator,
    transfer,
)
from gaussib._recordings import (
    Fit,
    Intervals,
    Moments,
    RecordingWarning,
    WindowChoice,
    bootstrap,
    choose_windows,
    fit,
)
from gaussib._recursive import (
    LearnedRecursiveFilter,
    RecursiveFilter,
    ScoredRecursiveFilter,
    learn_recursive,
    score_recursive,
)
from gaussib._series.outliers import Outlier, Outliers
from gaussib._series.recording import Recording
from gaussib._solve import solve

__version__ = _core.version

__all__ = [
    "Bottleneck",
    "Curve",
    "Encoder",
    "Fit",
    "Intervals",
    "Kalman",
    "LearnedFilters",
    "LearnedRecursiveFilter",
    "Moments",
    "Outlier",
    "Outliers",
    "Process",
    "Recording",
    "RecordingWarning",
    "RecursiveFilter",
    "Score",
    "ScoredRecursiveFilter",
    "StateSpace",
    "Stationary",
    "WindowChoice",
    "autoregression",
    "bootstrap",
    "build_info",
    "choose_windows",
    "evaluate_filters",
    "fit",
    "fractional_noise",
    "learn_filter_path",
    "learn_filters",
    "learn_recursive",
    "load",
    "ornstein_uhlenbeck",
    "oscillator",
    "read",
    "score_recursive",
    "solve",
    "transfer",
]


def __getattr__(name: str) -> ModuleType:
    if name in ("movies", "plot", "retina", "sklearn"):
        return importlib.import_module(f"gaussib.{name}")
    raise AttributeError(f"module 'gaussib' has no attribute {name!r}")
