from gaussib._recordings.fit import bootstrap, choose_windows, fit
from gaussib._recordings.intervals import Intervals
from gaussib._recordings.moments import Moments
from gaussib._recordings.result import Fit, WindowChoice
from gaussib._series.outliers import RecordingWarning

__all__ = [
    "Fit",
    "Intervals",
    "Moments",
    "RecordingWarning",
    "WindowChoice",
    "bootstrap",
    "choose_windows",
    "fit",
]
