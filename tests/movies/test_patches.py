import pickle

import numpy as np
import pytest

import gaussib as gb


@pytest.fixture(scope="module")
def movie():
    """A texture that drifts one pixel to the right per frame, under noise."""
    rng = np.random.default_rng(0)
    texture = rng.standard_normal((9, 140))
    frames = np.stack([texture[:, 120 - t : 132 - t] for t in range(120)])
    return (128 + 20 * frames + 8 * rng.standard_normal(frames.shape)).astype(np.uint8)


def explicit(movie, height, width, stride, shots):
    return [
        movie[first:after, y : y + height, x : x + width].reshape(after - first, -1)
        for first, after in shots
        for y in range(0, movie.shape[1] - height + 1, stride)
        for x in range(0, movie.shape[2] - width + 1, stride)
    ]


def test_trials_are_the_patches_of_each_shot(movie):
    trials = gb.movies.patches(movie, (2, 3), stride=2, cuts=[70, 0, 30])
    expected = explicit(movie, 2, 3, 2, [(0, 30), (30, 70), (70, 120)])
    batched = [trial for batch in trials.batches() for trial in batch]
    for found in (trials, batched, pickle.loads(pickle.dumps(trials))):
        for trial, wanted in zip(found, expected, strict=True):
            np.testing.assert_array_equal(trial, wanted)
    assert np.shares_memory(trials.frames, movie)


def test_no_window_crosses_a_cut(movie):
    ib = gb.fit(gb.movies.patches(movie, (2, 3), cuts=[50]), past=3, future=2, correct=False)
    rows = [
        np.concatenate([trial[t - 2 : t + 1][::-1].ravel(), trial[t + 1 : t + 3].ravel()])
        for trial in explicit(movie, 2, 3, 1, [(0, 50), (50, 120)])
        for t in range(2, len(trial) - 2)
    ]
    cov = np.cov(rows, rowvar=False)
    assert ib.filters.shape == (12, 3, 2, 3)
    np.testing.assert_allclose(ib.cov_x, cov[:18, :18], atol=1e-8)
    np.testing.assert_allclose(ib.cov_xy, cov[:18, 18:], atol=1e-8)


def test_filters_look_where_the_future_comes_from(movie):
    trials = gb.movies.patches(movie, (1, 2))
    ib = gb.fit(trials, past=2, future=1)
    assert np.abs(ib.filters[0]).argmax() == 0  # the newest frame's left pixel
    code = ib.encoder(rate=1).transform(trials)
    assert np.shape(code) == (len(trials), 119, 1)


def test_overlapping_patches_of_noise_hold_nothing():
    for seed in range(4):
        noise = np.random.default_rng(seed).standard_normal((200, 20, 20))
        assert gb.fit(gb.movies.patches(noise, 4), past=3, future=3).information < 0.02


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 10}, "size must fit in the frames, which are 9 x 12"),
        ({"size": (1, 2, 3)}, "one side or"),
        ({"size": 0}, "at least 1"),
        ({"stride": 0}, "at least 1"),
        ({"cuts": [121]}, "within the 120 frames"),
        ({"cuts": [-1]}, "at least 0"),
    ],
)
def test_refusals(movie, options, message):
    with pytest.raises(ValueError, match=message):
        gb.movies.patches(movie, **options)


def test_a_movie_that_is_too_short_or_not_grey_is_refused(movie):
    with pytest.raises(ValueError, match="grey"):
        gb.movies.patches(np.zeros((5, 8, 8, 3)))
    with pytest.raises(ValueError, match="too few windows: found 0"):
        gb.fit(gb.movies.patches(movie[:10], 2), past=8, future=4)
    with pytest.raises(ValueError, match=r"spans 12 samples.*has 10"):
        gb.learn_filters(gb.movies.patches(movie[:10], 2), past=8, future=4, beta=10)
    with pytest.raises(ValueError, match="too short"):
        gb.learn_filters(gb.movies.patches(movie[:30], 2), past=8, future=4, beta=10)
