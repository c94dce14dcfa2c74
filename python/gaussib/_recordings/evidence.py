"""What a fit rests on, and how that is printed."""

from typing import NamedTuple

import numpy as np

from gaussib._arguments import Array
from gaussib._display import SHOWN_MODES, counted

_HELD_OUT = {"time": "stretches of time", "rows": "rows", "trials": "trials", "groups": "groups"}


class Evidence(NamedTuple):
    """As `Fit` describes it. Files of format 1 lack the fields that have a default."""

    dropped_windows: int
    shrinkage: float
    corrected: bool
    windows: int
    sample_correlations: Array
    heldout_correlations: Array
    heldout_errors: Array
    heldout_information: float
    kept: Array
    held_out: str = ""
    p_values: Array = np.empty(0)
    pooled_p_value: float = 1.0
    keeps_pooled: bool = False
    between_trials: Array = np.empty(0)
    noise_floor: float = 0.0


def columns(evidence: Evidence, kept: Array) -> dict[str, list[str]]:
    """What each mode was in the sample, and what it came to on held-out windows."""
    if not evidence.corrected:
        return {}
    shown = kept[:SHOWN_MODES].tolist()
    return {
        "in sample": [f"{evidence.sample_correlations[i]:.4f}" for i in shown],
        "held out": [_held_out(evidence, i) for i in shown],
        "p": [f"{evidence.p_values[i]:.1g}" if i < len(evidence.p_values) else "" for i in shown],
    }


def remarks(evidence: Evidence, between_trials: Array) -> list[str]:
    if not evidence.corrected:
        return []
    if not evidence.kept.size:
        return _why_no_mode(evidence)
    lines = []
    if evidence.keeps_pooled:
        lines.append(
            f"The weakest modes hold only together (p = {evidence.pooled_p_value:.1g}): their "
            f"total is known, but not their number."
        )
    if (modes := np.flatnonzero(between_trials > 0.5) + 1).size:
        named = ", ".join(map(str, modes[:SHOWN_MODES]))
        lines.append(
            f"Most of mode{'s' * (modes.size > 1)} {named} lies in the differences between the "
            f"trials' means. To leave those out, centre each trial or group."
        )
    return lines


def _held_out(evidence: Evidence, mode: int) -> str:
    if mode >= len(evidence.heldout_correlations):
        return "pooled"
    return f"{evidence.heldout_correlations[mode]:.4f} ± {evidence.heldout_errors[mode]:.4f}"


def _why_no_mode(evidence: Evidence) -> list[str]:
    if not evidence.heldout_correlations.size:
        return ["No mode: nothing in the sample correlates."]
    held_out = _HELD_OUT.get(evidence.held_out, "windows")
    lines = [
        f"No mode can be told from noise. The strongest has a correlation of "
        f"{evidence.sample_correlations[0]:.4f} in the sample, and {_held_out(evidence, 0)} on "
        f"held-out {held_out}."
    ]
    # Independent windows would err by √(2/N).
    if evidence.heldout_correlations[0] > 4 * np.sqrt(2 / evidence.windows):
        lines.append(
            "It varies too much from part to part to trust, as a shared drift, a few baselines or "
            "a few events do. If the rows are independent samples in sorted order, shuffle them."
        )
    else:
        lines.append(
            f"{counted(evidence.windows, 'window')} show no more. A weak mode needs a longer "
            f"recording, shorter windows or fewer channels."
        )
    return lines
