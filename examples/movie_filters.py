"""Predictive filters of a natural movie against β: Gaussian, learned, and in space and time."""

import matplotlib.pyplot as plt
import numpy as np
from _shared import movie_parser, read_movie, save

import gaussib as gb

arguments = movie_parser(__doc__).parse_args()
frames = read_movie(arguments)
pixels = gb.movies.patches(frames, size=1)
betas = [2, 3, 5, 10, 30]
path = gb.learn_filter_path(pixels, past=8, future=4, beta=betas, holdout=0.4)
path = [learned for learned in path if learned.dimension]

# Both kinds of filter are made from the first 60% of the frames, and scored on the rest.
split = round(0.6 * len(frames))
early, late = gb.movies.patches(frames[:split], size=1), gb.movies.patches(frames[split:], size=1)
gaussian = gb.fit(early, past=8, future=4, correct=False)
formula = gb.fit(late, past=8, future=4, correct=False)
learned_scores = [learned.evaluate(late) for learned in path]
gaussian_scores = [
    gb.evaluate_filters(gaussian.filters[0], late, future=4, rate=learned.rate) for learned in path
]

print("beta  rate  relevance: learned  Gaussian filter  Gaussian curve")
for learned, ours, theirs in zip(path, learned_scores, gaussian_scores, strict=True):
    curve = formula.curve(rate=ours.rate).relevance
    print(
        f"{learned.beta:4g} {ours.rate:5.2f} {ours.relevance:19.2f} {theirs.relevance:16.2f} "
        f"{curve:15.2f}"
    )

figure, axes = plt.subplot_mosaic(
    [["filters", "plane"], ["patches", "patches"]], figsize=(10, 8), layout="constrained"
)
labels = [f"β = {learned.beta:g}" for learned in path]
weights = np.array([learned.matrix[0] for learned in path])
gb.plot.filters(weights, ax=axes["filters"], modes=len(path), labels=labels, time_unit="frames")
axes["filters"].set_title("Learned filters of one pixel")

gb.plot.curve(formula, ax=axes["plane"], max_rate=path[-1].rate + 0.5, label="Gaussian curve")
for name, scores in [("Gaussian filter", gaussian_scores), ("learned filter", learned_scores)]:
    rates, relevances, _ = np.transpose(scores)
    gb.plot.points(rates, relevances, ax=axes["plane"], label=name, fillstyle="none")
axes["plane"].set_title("On held-out frames")

space_time = gb.fit(gb.movies.patches(frames, size=4), past=8, future=4)
gb.plot.space_time(space_time, ax=axes["patches"], time_unit="frames")
onsets = ", ".join(f"{beta:.2f}" for beta in space_time.critical_betas[:3])
axes["patches"].set_title(f"Gaussian modes of 4 × 4 patches, active from β = {onsets}")

save(figure, arguments.out / "movie_filters.png")
