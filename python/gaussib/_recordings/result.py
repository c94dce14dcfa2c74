"""What a recording gives."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaussib import _core
from gaussib._arguments import Array
from gaussib._bottleneck import Bottleneck
from gaussib._channels import Channels
from gaussib._recordings import evidence as printed
from gaussib._recordings.evidence import Evidence
from gaussib._series.fills import FillValues
from gaussib._series.outliers import Outliers, counted, outliers_from_state, outliers_state
from gaussib._state import State, Stateful, require_finite


class Inputs(NamedTuple):
    """What was done to the samples, and what encoders do to theirs."""

    outliers: Outliers
    fill_values: FillValues
    marginals: Array | None
    """As copula.normal_scores gives them."""


class Fit(Bottleneck, kind="fit"):
    """The bottleneck of a recording, and the evidence that it rests on.

    If it is corrected, it holds only the modes that can be told from noise, which may be none.
    `cov_x` and `cov_y` are then the sample's, and `cov_xy` is what the corrected modes imply.
    """

    def __init__(
        self,
        core: _core.Batch,
        channels: Channels,
        evidence: Evidence,
        inputs: Inputs,
    ) -> None:
        super().__init__(core, channels)
        self._evidence = evidence
        self._outliers, self._fill_values, self._marginals = inputs

    @property
    def windows(self) -> int:
        """The number of windows that were used."""
        return self._evidence.windows

    @property
    def dropped_windows(self) -> int:
        """The number of windows that were left out because they touch a gap."""
        return self._evidence.dropped_windows

    @property
    def outliers(self) -> Outliers:
        """The glitches and fill values that were taken for gaps."""
        return self._outliers

    @property
    def corrected(self) -> bool:
        """Whether this is the corrected estimate, rather than the textbook's."""
        return self._evidence.corrected

    @property
    def sample_correlations(self) -> Array:
        """The textbook estimates of ρ, which are inflated."""
        return self._evidence.sample_correlations

    @property
    def heldout_correlations(self) -> Array:
        """What the sample's leading modes come to on windows that they were not fitted to.

        It covers the modes that are tested one by one: those above the bulk of the noise, and eight
        more. There are none if not `corrected`.
        """
        return self._evidence.heldout_correlations

    @property
    def heldout_errors(self) -> Array:
        """Their standard errors if they were noise, allowing for the series' own memory."""
        return self._evidence.heldout_errors

    @property
    def p_values(self) -> Array:
        """For each of them, the chance that noise would do as well."""
        return self._evidence.p_values

    @property
    def held_out(self) -> str:
        """What was held out: "time", "rows", "trials" or "groups"; "" if nothing is known."""
        return self._evidence.held_out

    @property
    def between_trials(self) -> Array:
        """The share of each mode's variance that lies in the differences between trials' means."""
        return self._evidence.between_trials[: len(self.correlations)]

    @property
    def heldout_information(self) -> float:
        """The bits that the kept modes showed on held-out windows; NaN if not `corrected`."""
        return self._evidence.heldout_information

    @property
    def kept(self) -> Array:
        """Each mode's index in `sample_correlations`."""
        modes = len(self.correlations)
        return self._evidence.kept[:modes] if self.corrected else np.arange(modes)

    @property
    def shrinkage(self) -> float:
        """The shrinkage that was used."""
        return self._evidence.shrinkage

    @property
    def noise_floor(self) -> float:
        """The noise floor that was used. The covariances include it."""
        return self._evidence.noise_floor

    def _columns(self) -> dict[str, list[str]]:
        return printed.columns(self._evidence, self.kept)

    def _remarks(self) -> list[str]:
        gaps = [f"Rows taken for gaps: {counted(self._outliers)}."] if self._outliers else []
        return printed.remarks(self._evidence, self.between_trials) + gaps

    def _state(self) -> State:
        copula = {} if self._marginals is None else {"marginals": self._marginals}
        return {
            **super()._state(),
            **self._evidence._asdict(),
            **copula,
            **outliers_state(self._outliers),
            **self._fill_values.state(),
        }

    @classmethod
    def _from_state(cls, state: State) -> "Fit":
        require_finite(state, "marginals")
        result = super()._from_state(state)
        values = {name: np.asarray(state[name]) for name in Evidence._fields if name in state}
        fields: State = {name: each if each.ndim else each.item() for name, each in values.items()}
        result._evidence = Evidence(**fields)
        result._marginals = state.get("marginals")
        result._outliers = outliers_from_state(state)
        result._fill_values = FillValues.from_state(state)
        return result


@dataclass(frozen=True, eq=False)
class WindowChoice(Stateful, kind="window_choice"):
    """Window lengths compared by held-out information, all on the same windows."""

    pasts: Array
    futures: Array
    information: Array
    """(pasts, futures), in bits."""
    past: int
    """With `future`, the shortest windows that come within the tolerance of the best."""
    future: int
    fit: Fit
    """The corrected bottleneck of the chosen lengths."""

    def _state(self) -> State:
        return dict(vars(self))

    @classmethod
    def _from_state(cls, state: State) -> "WindowChoice":
        lengths = int(state["past"]), int(state["future"])
        return cls(state["pasts"], state["futures"], state["information"], *lengths, state["fit"])
