"""How much one oscillator's state can say of its future at a fixed rate, by damping and lag.

Usage: python examples/oscillator_map.py [output directory]
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import gaussib as gb

RATE = 5  # bits

damping = np.geomspace(0.05, 20, 400)
lag = np.geomspace(0.01, 10, 400)
ib = gb.oscillator(damping[:, None], lag).bottleneck()
point = ib.curve(rate=RATE)
position, velocity = np.moveaxis(ib.vectors[..., 0, :], -1, 0)

figure, axes = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
labels = {"xlabel": "lag (1/ω)", "ylabel": "damping ζ"}
gb.plot.parameter_map(lag, damping, point.relevance, ax=axes[0], **labels)
axes[0].contour(lag, damping, point.dimension, levels=[1.5], colors="white", linewidths=1)
axes[0].set_title(f"What {RATE} bits predict (two modes below the line)")

share = velocity**2 / (position**2 + velocity**2)
gb.plot.parameter_map(lag, damping, share, ax=axes[1], label="share of the velocity", **labels)
axes[1].set_title("What the leading mode measures")

path = Path(sys.argv[1] if len(sys.argv) > 1 else ".") / "oscillator_map.png"
path.parent.mkdir(parents=True, exist_ok=True)
figure.savefig(path, dpi=130)
print(f"{point.relevance.size:,} oscillators at {RATE} bits; wrote {path}")
