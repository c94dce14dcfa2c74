"""The best predictive filter differentiates a clean sensor, and integrates a noisy one.

Usage: python examples/sensor_noise.py [output directory]
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import gaussib as gb

DT = 0.1
PAST = 25


def leading_filters(sensor_vars: np.ndarray) -> np.ndarray:
    """(noise levels, PAST): the weights that best predict the true position 1/ω ahead."""
    process = gb.oscillator(1, DT, observe="position", sensor_var=sensor_vars)
    return process.bottleneck(past=PAST, lag=10, target="signal").filters[:, 0, :, 0]


figure, axes = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")

shown = np.array([1e-4, 1e-2, 0.3, 10])
filters = leading_filters(shown)
names = [f"sensor variance {variance:g}" for variance in shown]
gb.plot.filters(filters / filters[:, :1], ax=axes[0], modes=4, dt=DT, time_unit="1/ω", labels=names)
axes[0].set(title="The leading filter", ylabel="weight, relative to the newest")

levels = np.geomspace(1e-6, 1e2, 200)
weights = leading_filters(levels)
balance = np.abs(weights.sum(axis=1)) / np.abs(weights).sum(axis=1)
axes[1].semilogx(levels, balance, color=gb.plot.COLOURS[0])
axes[1].set(xlabel="sensor variance", ylabel="|Σ w| / Σ |w|", ylim=(0, 1.05))
axes[1].set_title("From differentiating (0) to integrating (1)")
axes[1].spines[["top", "right"]].set_visible(False)

path = Path(sys.argv[1] if len(sys.argv) > 1 else ".") / "sensor_noise.png"
path.parent.mkdir(parents=True, exist_ok=True)
figure.savefig(path, dpi=130)
print(f"|Σ w| / Σ |w| rises from {balance[0]:.2f} to {balance[-1]:.2f}; wrote {path}")
