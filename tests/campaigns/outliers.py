"""How many real samples the screen rejects, and how many glitches it finds.

`python tests/campaigns/outliers.py` prints the tables of docs/outliers.md.
"""

import sys
from pathlib import Path

import numpy as np

import gaussib as gb

sys.path.insert(0, str(Path(__file__).parents[1]))
from wild_series import KINDS, smoothed

SAMPLES = 2_000_000
REPEATS = 1000
SIZES = 10 * 2 ** (np.arange(28) / 2)


def rejected(trials: np.ndarray) -> int:
    found = gb.Moments(past=1, future=1, blocks=1).add(trials[..., None]).outliers
    return found.glitch_count + found.fill_count


def losses() -> None:
    """Rows lost, of each kind that loses any, in one trial and cut into shorter ones."""
    kinds = {**KINDS, "Cauchy": lambda rng, n: rng.standard_cauchy(n)}
    for name, draw in kinds.items():
        z = draw(np.random.default_rng(1), SAMPLES).astype(float)
        counts = [rejected(z.reshape(-1, length)) for length in (SAMPLES, 1000, 100)]
        if any(counts):
            print(f"| {name} |", *(f"{count} |" for count in counts), flush=True)
    print(f"of {len(kinds)} kinds")


def finds() -> None:
    """The least size, in deviations, at which a lone glitch is found in 95% of trials."""
    rng = np.random.default_rng(2)
    kinds = {
        "white noise": lambda rng, n: rng.normal(size=n),
        "AR(0.9)": lambda rng, n: smoothed(rng.normal(size=n)),
        **{name: KINDS[name] for name in ("Student's t, 5 degrees", "log-normal", "rainfall")},
    }
    for name, draw in kinds.items():
        cells = []
        for length in (2000, 240, 100, 50):
            z = draw(rng, REPEATS * length).reshape(REPEATS, length)
            spike = z.std() * (np.arange(length) == rng.integers(length, size=(REPEATS, 1)))
            enough = (size for size in SIZES if rejected(z + size * spike) >= 0.95 * REPEATS)
            cells.append(next((f"{float(f'{size:.2g}'):,.0f}" for size in enough), "none"))
        print(f"| {name} |", *(f"{cell} |" for cell in cells), flush=True)


if __name__ == "__main__":
    losses()
    finds()
