"""Measured filters against a movie's optimal ones, with a plain biphasic family as the control.

Without --filters, the one measured filter is that of a simulated cell.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from _shared import movie_parser, read_movie, save

import gaussib as gb
from gaussib import retina

parser = movie_parser(__doc__)
parser.add_argument("--filters", type=Path, help="a .npy of (cells, samples), newest sample first")
parser.add_argument("--time-scale", type=float, help="their samples to a frame, if that is known")
arguments = parser.parse_args()


def simulated_filter() -> np.ndarray:
    """The filter that a fit recovers from 100,000 bins of an OFF cell's spikes under flicker."""
    rng = np.random.default_rng(0)
    times = np.arange(60.0)
    kernel = -((times / 10) ** 3) * np.exp(-times / 4) * np.cos(times / 8)
    drives = np.linspace(-5, 5, 100)
    cell = retina.LinearNonlinear(kernel / np.linalg.norm(kernel), drives, np.exp(drives - 2.5))
    flicker = rng.standard_normal(100_000)
    return retina.LinearNonlinear.fit(flicker, cell.simulate(flicker, rng), past=60).filter


measured = np.atleast_2d(np.load(arguments.filters) if arguments.filters else simulated_filter())
frames = read_movie(arguments)
# A future of 11 frames holds 4 frames at each lag from 1 to 8.
movie = gb.fit(gb.movies.patches(frames, size=1), past=16, future=11, correct=False)

print("parameters  optimal: median (range)  control: median (range)  optimal is nearer")
for modes in (1, 2):
    options = {"future": 4, "modes": modes, "time_scale": arguments.time_scale}
    optimal = [retina.nearest_optimal(cell, movie, **options) for cell in measured]
    control = [retina.nearest_biphasic(cell, parameters=3 + modes) for cell in measured]
    cosines = np.array([[match.similarity for match in family] for family in (optimal, control)])
    spreads = [f"{np.median(row):.3f} ({row.min():.3f} to {row.max():.3f})" for row in cosines]
    wins = np.count_nonzero(cosines[0] > cosines[1])
    print(f"{3 + modes:10}  {spreads[0]:>23}  {spreads[1]:>23}  {wins} of {len(measured)}")

summary = {
    name: [getattr(match, name) for match in optimal]
    for name in ("rate", "lag", "sensor_noise", "latency", "time_scale")
}
summary["share of the second mode"] = [match.mixture[1] ** 2 for match in optimal]
in_frames = [
    retina.resample(cell, past=16, time_scale=match.time_scale, latency=match.latency)
    for cell, match in zip(measured, optimal, strict=True)
]
summary["efficiency at 1 bit"] = [retina.place(w, movie, rate=1).efficiency for w in in_frames]
for name, values in summary.items():
    print(f"{name}: {np.median(values):.3g} ({min(values):.3g} to {max(values):.3g})")

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
typical = np.argsort(cosines[0])[len(measured) // 2]
curves = [measured[typical], optimal[typical].filter, control[typical].filter]
gb.plot.filters(curves, ax=left, labels=["measured", "nearest optimal", "nearest biphasic"])
left.set_title("The median cell" if arguments.filters else "A simulated cell")
ends = (cosines.min() - 0.01, 1)
right.plot(ends, ends, color="0.7", lw=1)
right.plot(cosines[1], cosines[0], "o", color=gb.plot.COLOURS[0])
right.set(xlabel="cosine to the nearest biphasic", ylabel="cosine to the nearest optimal")
right.set(title="With two modes", aspect="equal")

save(figure, arguments.out / "retina_filters.png")
