"""What `fit`, `solve` and `movie` print and write."""

import json
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from gaussib import _state
from gaussib._bottleneck import Bottleneck
from gaussib._display import counted, printable
from gaussib._encoder import Encoder
from gaussib._recordings import Fit
from gaussib.cli._folder import Writer, check_folder, write_folder

_DEFAULT_SHARE = 0.9
_FIT_KEYS = (
    "windows",
    "dropped_windows",
    "sample_correlations",
    "heldout_correlations",
    "heldout_errors",
    "p_values",
    "between_trials",
)
_KEYS = ("information", "correlations", "eigenvalues", "critical_betas", "channels", "dt")
_RESULT, _FIGURE = "result.npz", "figure.png"
CODE_TABLE, CODE_ARRAY = "code.csv", "code.npy"
CodeWriter = Callable[[Encoder, BinaryIO], None]


def check_output(options: Namespace, inputs: Sequence[Path], *code: str) -> None:
    if options.out is not None:
        check_folder(options.out, (_RESULT, _FIGURE, *code), inputs)


def report(
    ib: Bottleneck,
    options: Namespace,
    title: str,
    notes: Sequence[str] = (),
    code: tuple[str, CodeWriter] | None = None,
    time_unit: str | None = None,
) -> None:
    """`code` is the name and the writer of the file for the code's time series."""
    encoder = _encoder(ib, options)
    writers: dict[str, Writer] = {}
    if options.out is not None:
        writers[_RESULT] = partial(_state.write, ib)
        if encoder is not None and not ib.shape:
            from gaussib.cli._figures import result_figure, write_figure

            if code is not None:
                writers[code[0]] = partial(code[1], encoder)
            writers[_FIGURE] = partial(write_figure, result_figure(ib, encoder, title, time_unit))
        inputs = {path.name for path in getattr(options, "files", ())}
        write_folder(options.out, writers, {_FIGURE, CODE_TABLE, CODE_ARRAY} - inputs)
    written = [options.out / name for name in writers]
    if options.json:
        print(json.dumps(_summary(ib, encoder, options, notes, written), indent=2))
        return
    print(*map(printable, [title, *notes]), ib, sep="\n")
    if ib.shape:
        print("--json gives the values of each problem")
    elif not ib.correlations.size and getattr(options, "correct", False):
        print("--no-correct gives the textbook estimate")
    elif encoder is not None:
        print(
            f"code at beta {encoder.beta:.4g}: {counted(encoder.dimension, 'dimension')}, "
            f"rate {encoder.rate:.4f} bits, relevance {encoder.relevance:.4f} bits"
        )
    for path in written:
        print(printable(f"wrote {path}"))


def _encoder(ib: Bottleneck, options: Namespace) -> Encoder | None:
    if options.beta is not None or options.rate is not None:
        return ib.encoder(beta=options.beta, rate=options.rate)
    if options.out is None or ib.shape:
        return None
    # With --modes, or with infinite information, the curve ends short of the usual share.
    return ib.encoder(relevance=_DEFAULT_SHARE * _reach(ib))


def _reach(ib: Bottleneck) -> float:
    end = float(ib.curve().relevance[-1])
    return float(ib.information) if _DEFAULT_SHARE * ib.information < end else end


def _summary(
    ib: Bottleneck,
    encoder: Encoder | None,
    options: Namespace,
    notes: Sequence[str],
    written: list[Path],
) -> dict[str, Any]:
    keys = (*_KEYS, "time_unit", "target_channels", *_FIT_KEYS)
    summary = {key: _plain(getattr(ib, key)) for key in keys if hasattr(ib, key)}
    if isinstance(ib, Fit):
        summary |= {key: getattr(ib.outliers, key) for key in ("glitch_count", "fill_count")}
    settings = ("past", "future", "lag", "correct")
    summary |= {key: getattr(options, key) for key in settings if key in options}
    if encoder is not None:
        point = ("beta", "rate", "relevance", "dimension")
        summary["code"] = {key: _plain(getattr(encoder, key)) for key in point}
    return summary | {"notes": list(notes), "written": list(map(str, written))}


def _plain(value: Any) -> Any:
    """JSON has no infinity or NaN, so they become null."""
    array = np.asarray(value)
    if array.dtype.kind == "f":
        array = np.where(np.isfinite(array), array.astype(object), np.array(None))
    return array.tolist()
