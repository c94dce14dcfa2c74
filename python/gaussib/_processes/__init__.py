"""Bottlenecks of models: state-space and stationary processes."""

from gaussib._processes.catalogue import autoregression, ornstein_uhlenbeck, oscillator
from gaussib._processes.process import Process
from gaussib._processes.state_space import Kalman, StateSpace
from gaussib._processes.stationary import Stationary, fractional_noise
from gaussib._processes.transfer import transfer

__all__ = [
    "Kalman",
    "Process",
    "StateSpace",
    "Stationary",
    "autoregression",
    "fractional_noise",
    "ornstein_uhlenbeck",
    "oscillator",
    "transfer",
]
