import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import gaussib as gb
from gaussib import plot

NAMES = ["_hidden", "$\\bad{$", "<b>"]


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.fixture(scope="module")
def ib():
    series = gb.oscillator(0.2, 0.5).sample(3000, 0) @ [[1, 0, 1], [0, 1, 1]]
    series += np.random.default_rng(1).standard_normal(series.shape)
    return gb.fit(pd.DataFrame(series, columns=NAMES), past=4, future=4)


def drawn(ax, label):
    (line,) = (line for line in ax.lines if line.get_label() == label)
    return line.get_xydata().T


def test_the_curve_and_its_points(ib, ax):
    assert plot.curve(ib, ax=ax, points={"cell": (2, 0.3)}) is ax
    rate, relevance = drawn(ax, "optimal")
    assert_allclose(relevance, ib.curve(rate=rate).relevance)
    assert_allclose(drawn(ax, "a mode turns on")[0], ib.curve(beta=ib.critical_betas).rate)
    assert ax.containers[0][0].get_xydata().tolist() == [[2, 0.3]]


def test_the_spectrum_and_the_weights(ib, ax):
    assert_allclose(drawn(plot.spectrum(ib, ax=ax), "kept")[1], ib.correlations)
    beta, alpha = drawn(plot.alphas(ib, ax=ax), "mode 1")
    assert_allclose(alpha**2, (beta * ib.correlations[0] ** 2 - 1) / ib.eigenvalues[0], atol=1e-9)


def test_filters(ib, ax):
    plot.filters(ib, ax=ax, channel="<b>", dt=0.5)
    assert_allclose(drawn(ax, "mode 2, <b>"), [[0, 0.5, 1, 1.5], ib.filters[1, :, 2]])
    pictures = np.arange(24.0).reshape(1, 2, 3, 4)
    image = plot.space_time(pictures, ax=ax).images[0].get_array()
    assert_allclose(image, np.hstack(pictures[0]) / 23)


@pytest.mark.parametrize("draw", [plot.filters, plot.space_time])
def test_the_units_of_channels_do_not_change_the_picture(draw):
    series = gb.oscillator(0.2, 0.5).sample(3000, 0) + np.random.default_rng(1).random((3000, 2))
    pictures = []
    for units in ([1, 1], [1e-6, 1e3]):
        ax = draw(gb.fit(series * units, past=3, future=3), ax=Figure().subplots())
        lines = [line.get_ydata() for line in ax.lines]
        pictures.append(ax.images[0].get_array() if ax.images else np.concatenate(lines))
    assert_allclose(*pictures, atol=1e-7)


@pytest.mark.parametrize("draw", [plot.curve, plot.alphas, plot.filters, plot.space_time])
def test_a_blank_plot_says_why(ax, draw):
    noise = np.random.default_rng(0).standard_normal((2000, 2))
    assert draw(gb.fit(noise, past=2, future=2), ax=ax).texts[0].get_text() == "no modes"


def test_an_ellipse_lies_at_one_deviation(ax):
    code = gb.oscillator(0.5, 1).bottleneck().encoder(rate=2)
    outline = drawn(plot.ellipses(code, ax=ax), "2 bits")
    assert_allclose((outline * np.linalg.solve(code.cov_y_given_t, outline)).sum(axis=0), 1)


def test_a_map_finds_its_scales(ax):
    plot.parameter_map([1, 10, 100], [1, 2], np.ones((2, 3)), ax=ax)
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "linear")
    with pytest.raises(ValueError, match="values must be"):
        plot.parameter_map([1, 10, 100], [1, 2], np.ones((3, 2)), ax=ax)


def test_names_stay_text(ib):
    figure = Figure()
    top, bottom = figure.subplots(2)
    plot.filters(ib, ax=top, modes=1, labels=["_mine"])
    plot.space_time(ib, ax=bottom)
    figure.draw_without_rendering()  # A bad formula would raise here.
    assert len(top.get_legend().texts) == 3
    assert "&lt;b&gt;" in ib._repr_html_()
    assert "<b>" not in ib._repr_html_()


def test_the_table_of_modes():
    lines = repr(gb.solve(1, 1, 0.9)).splitlines()
    assert "1.1980 bits" in lines[0]
    assert lines[-1].split() == ["1", "0.9000", "1.235", "1.1980"]


def test_a_batch_is_refused(ax):
    with pytest.raises(ValueError, match="index it"):
        plot.curve(gb.oscillator([0.1, 0.5], 1).bottleneck(), ax=ax)
