"""The figures that the commands write."""

from typing import Any, BinaryIO

from gaussib import plot
from gaussib._bottleneck import Bottleneck
from gaussib._encoder import Encoder
from gaussib._extras import require
from gaussib.plot._style import literal, shortened


def new_figure(title: str, panels: int) -> tuple[Any, Any]:
    """A row of axes outside pyplot, which would start a window system."""
    figure = require("matplotlib.figure", "plot").Figure((5 * panels, 4), layout="constrained")
    figure.suptitle(literal(shortened(title, 90)))
    return figure, figure.subplots(1, panels)


def result_figure(
    ib: Bottleneck, encoder: Encoder | None, title: str, time_unit: str | None = None
) -> Any:
    """The curve, beside the leading filters, or the spectrum if there is no time or no mode."""
    figure, (left, right) = new_figure(title, 2)
    marked = encoder is not None and encoder.dimension > 0
    plot.curve(ib, ax=left, points={"the code": encoder} if marked else None)
    sample_shape = ib._unstack(ib.leading_vectors(0)).shape[2:]
    if not ib.correlations.size or (ib.past == 1 and len(sample_shape) == 1):
        plot.spectrum(ib, ax=right)
    elif sample_shape in ((1,), (2,)):
        plot.filters(ib, ax=right, time_unit=time_unit)
    else:
        plot.space_time(ib, ax=right, time_unit=time_unit)
    return figure


def write_figure(figure: Any, file: BinaryIO) -> None:
    figure.savefig(file, format="png", dpi=120)
