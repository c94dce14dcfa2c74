"""Measured filters beside optimal ones: from spikes to the information plane."""

from gaussib.retina._average import spike_triggered_average
from gaussib.retina._hypotheses import Code, hypotheses
from gaussib.retina._model import LinearNonlinear
from gaussib.retina._nearest import BiphasicMatch, OptimalMatch, nearest_biphasic, nearest_optimal
from gaussib.retina._plane import Placement, place, place_points, resample

__all__ = [
    "BiphasicMatch",
    "Code",
    "LinearNonlinear",
    "OptimalMatch",
    "Placement",
    "hypotheses",
    "nearest_biphasic",
    "nearest_optimal",
    "place",
    "place_points",
    "resample",
    "spike_triggered_average",
]
