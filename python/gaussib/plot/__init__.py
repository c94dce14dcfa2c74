"""Figures of results. Each function draws on `ax`, or on a new figure, and returns the axes."""

from gaussib.plot._filters import filters, space_time
from gaussib.plot._models import ellipses, parameter_map
from gaussib.plot._modes import alphas, spectrum
from gaussib.plot._plane import curve, points
from gaussib.plot._style import COLOURS

__all__ = [
    "COLOURS",
    "alphas",
    "curve",
    "ellipses",
    "filters",
    "parameter_map",
    "points",
    "space_time",
    "spectrum",
]
