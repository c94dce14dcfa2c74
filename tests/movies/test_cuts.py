import itertools
from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.signal import lfilter

import gaussib as gb

COCKATOO = np.load(Path(__file__).parents[2] / "examples" / "data" / "cockatoo.npy")
TIME = np.arange(280)[:, None, None]
CUTS = (45, 90, 140, 190, 240)


def wander(rng, *shape):
    return lfilter([1], [1, -0.9], rng.standard_normal(shape), axis=0)


def views(rng, path, blur=2):
    scene = gaussian_filter(rng.standard_normal((100, 100)), blur, mode="wrap")
    return np.stack([np.roll(scene, shift, (0, 1))[:40, :48] for shift in path.astype(int)])


def checks(rng, side, hold):
    boards = rng.integers(2, size=(60, side, side)).repeat(hold, axis=0)
    boards = boards.repeat(24 // side, axis=1).repeat(24 // side, axis=2)
    return boards + rng.normal(0, 0.05, boards.shape)


def flashing_cells(rng):
    spikes = rng.random((1000, 32, 32)) < 1e-4
    glow = gaussian_filter(lfilter([50], [1, -0.9], spikes, axis=0), (0, 1.5, 1.5))
    return rng.normal(glow, 0.03)


WITHOUT_CUTS = {
    "hand-held": lambda rng: COCKATOO,
    "on threes": lambda rng: COCKATOO.repeat(3, axis=0),
    "flicker": lambda rng: COCKATOO * rng.uniform(0.2, 1, TIME.shape),
    "flashes": lambda rng: np.minimum(COCKATOO + 200.0 * (TIME % 40 == 20), 255),
    "fade": lambda rng: np.rint(COCKATOO * abs(TIME - 140) / 140),
    "still": lambda rng: COCKATOO[0] + 0 * TIME,
    "noisy still": lambda rng: rng.normal(COCKATOO[0] + 0 * TIME, 3),
    "slides": lambda rng: COCKATOO[::20].repeat(15, axis=0),
    "black": lambda rng: 0 * COCKATOO,
    "white noise": lambda rng: rng.standard_normal((1000, 8, 8)),
    "full field": lambda rng: rng.standard_normal((50, 1, 1)).repeat(8, 0) + np.zeros((9, 9)),
    "checkerboard": lambda rng: checks(rng, 12, 1),
    "held checkerboard": lambda rng: checks(rng, 12, 20),
    "coarse, held at random": lambda rng: checks(rng, 3, rng.geometric(0.1, 60)),
    "four patches": lambda rng: wander(rng, 3000, 2, 2).repeat(8, 1).repeat(8, 2),
    "pan": lambda rng: views(rng, np.outer(range(100), [0.3, 2])),
    "saccades": lambda rng: views(rng, np.outer(TIME / 2 + 8 * (TIME // 30), [1, 1])),
    "flashing cells": flashing_cells,
    "bar": lambda rng: abs(np.arange(48) - 24 - 3 * wander(rng, 3000, 1, 1)).repeat(4, 1) < 3,
}


@pytest.fixture(scope="module")
def film():
    """The cockatoo, turned upside down at each cut."""
    shots = np.split(COCKATOO, CUTS)
    return np.concatenate([s[:, ::way, ::way] for s, way in zip(shots, itertools.cycle([1, -1]))])


@pytest.mark.parametrize("kind", WITHOUT_CUTS)
def test_footage_without_cuts_stays_whole(kind):
    assert gb.movies.patches(WITHOUT_CUTS[kind](np.random.default_rng(7))).cuts == ()


def test_cuts_are_found_and_named(film):
    with pytest.warns(gb.RecordingWarning, match=r"frames 45, 90, 140, 190, 240 \(5 in all\)"):
        found = gb.movies.patches(film, 1)
    assert found.cuts == CUTS
    whole, cut, uncut = (
        gb.fit(trials, past=8, future=4, correct=False).information
        for trials in (
            gb.movies.patches(COCKATOO, 1, cuts=CUTS),
            found,
            gb.movies.patches(film, 1, cuts=()),
        )
    )
    assert cut == pytest.approx(whole, abs=1e-9)
    assert uncut < whole - 0.1


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_units_offsets_and_missing_pixels_hide_no_cut(film, scale):
    movie = scale * (film + 1e4)
    movie[np.random.default_rng(0).random(movie.shape) < 0.01] = np.nan
    movie[20] = np.nan
    with pytest.warns(gb.RecordingWarning):
        assert gb.movies.patches(movie).cuts == CUTS


def test_listed_cuts_are_the_only_ones(film):
    assert gb.movies.patches(film, cuts=[100]).cuts == (100,)
