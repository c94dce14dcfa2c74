"""Five coding hypotheses on the information plane of a movie's pixels, and their filters."""

import matplotlib.pyplot as plt
import numpy as np
from _shared import movie_parser, read_movie, save

import gaussib as gb
from gaussib import retina

arguments = movie_parser(__doc__).parse_args()
frames = read_movie(arguments)
movie = gb.fit(gb.movies.patches(frames, size=1), past=8, future=4)
rates = np.linspace(0.05, 6, 60)
sweep = [retina.hypotheses(movie, rate=rate, slow=1) for rate in rates]
codes = retina.hypotheses(movie, rate=2)

figure, (plane, shapes) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for (name, code), colour in zip(codes.items(), gb.plot.COLOURS, strict=False):
    print(f"{name:22} {code.relevance:.3f} bits of 2, efficiency {code.efficiency:.2f}")
    plane.plot(rates, [point[name].relevance for point in sweep], color=colour)
plane.set(xlabel="rate I(X;T) (bits)", ylabel="relevance I(T;Y) (bits)", title="At equal rate")
leading = [code.filters[0] / np.linalg.norm(code.filters[0]) for code in codes.values()]
gb.plot.filters(leading, ax=shapes, modes=len(codes), labels=list(codes), time_unit="frames")
shapes.lines[3].set_linestyle("--")  # It coincides with efficient coding's first filter.
shapes.legend(frameon=False, fontsize="small")
shapes.set(ylabel="weight (unit length)", title="The first filter of each at 2 bits")

save(figure, arguments.out / "coding_hypotheses.png")
