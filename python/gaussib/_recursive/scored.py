"""Recursive filters together with their place on a process's information plane."""

import math

from numpy.typing import ArrayLike

from gaussib._arguments import Array, integer
from gaussib._bottleneck import Bottleneck
from gaussib._channels import Channels
from gaussib._points import Score
from gaussib._processes import Process, StateSpace
from gaussib._processes.parameters import number
from gaussib._processes.process import Horizon, Predicted, ProcessBottleneck
from gaussib._recursive.filter import RecursiveFilter
from gaussib._recursive.problem import Problem, problem_of
from gaussib._series.fills import FillValues
from gaussib._series.screening import Missing, OutlierPolicy
from gaussib._series.trials import Series
from gaussib._state import State


class ScoredRecursiveFilter(RecursiveFilter, kind="scored_recursive_filter"):
    """A recursive filter, with the exact rate and relevance of its last `outputs` values."""

    def __init__(
        self, gain: ArrayLike, feedback: ArrayLike, problem: Problem, rate: float | None = None
    ) -> None:
        super().__init__(gain, feedback, mean=problem.mean)
        if rate is not None:
            self._core = problem.core.at_rate(self._core, number("rate", rate))
        self._channels, self._problem = problem.channels, problem
        self._fill_values = problem.fill_values
        self._score = Score(*problem.core.score(self._core))

    @property
    def rate(self) -> float:
        """The bits that the code holds on the past."""
        return float(self._score.rate)

    @property
    def relevance(self) -> float:
        """The bits that the code holds on the future."""
        return float(self._score.relevance)

    @property
    def efficiency(self) -> float:
        """The relevance over the bound's at the same rate; 1 if that is zero."""
        return float(self._score.efficiency)

    @property
    def outputs(self) -> int:
        """How many of the latest values of y make up the code."""
        return self._problem.outputs

    @property
    def bound(self) -> Bottleneck:
        """The closed-form bottleneck of the same past and future, which no filter exceeds."""
        return self._problem.bound

    @property
    def process(self) -> StateSpace:
        """The process that the scores hold for: the given one, or the model fitted to it."""
        return self._problem.process

    def stacked_map(self, past: int | None = None) -> Array:
        """H of code = H (z[t], ..., z[t-past+1]) + noise, (outputs · states, past · channels).

        Both sides are newest first, and the noise is independent of those inputs. `past` is by
        default the bound's.
        """
        return self._problem.against(past).stacked_map(self._core)

    def stacked_noise_cov(self, past: int | None = None) -> Array:
        """The covariance of the noise in `stacked_map`: ξ, its echoes, and the older inputs."""
        return self._problem.against(past).stacked_noise_cov(self._core)

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} with gain of shape {self.gain.shape}: rate {self.rate:.6g} "
            f"bits, relevance {self.relevance:.6g} bits, efficiency {self.efficiency:.4g}>"
        )

    def _state(self) -> State:
        return {**super()._state(), "bound": self.bound, "outputs": self.outputs}

    @classmethod
    def _from_state(cls, state: State) -> "ScoredRecursiveFilter":
        return cls(state["gain"], state["feedback"], _saved_problem(state))


class LearnedRecursiveFilter(ScoredRecursiveFilter, kind="learned_recursive_filter"):
    """The best recursive filter that `learn_recursive` found."""

    def __init__(
        self, gain: ArrayLike, feedback: ArrayLike, problem: Problem, beta: float, converged: bool
    ) -> None:
        super().__init__(gain, feedback, problem)
        self._beta = beta
        self._converged = converged

    @property
    def beta(self) -> float:
        """The trade-off: the one asked for, or the one at which the rate asked for is best."""
        return self._beta

    @property
    def objective(self) -> float:
        """rate - β relevance, in bits."""
        return self.rate - self._beta * self.relevance if self.relevance else self.rate

    @property
    def converged(self) -> bool:
        """Whether the search ended because it could not improve the filter any further."""
        return self._converged

    def _state(self) -> State:
        return {**super()._state(), "beta": self._beta, "converged": self._converged}

    @classmethod
    def _from_state(cls, state: State) -> "LearnedRecursiveFilter":
        outcome = float(state["beta"]), bool(state["converged"])
        return cls(state["gain"], state["feedback"], _saved_problem(state), *outcome)


def score_recursive(
    process: Process | Series,
    gain: ArrayLike,
    feedback: ArrayLike,
    *,
    rate: float | None = None,
    future: float = 10,
    lag: int = 1,
    past: float = math.inf,
    outputs: int = 1,
    target: Predicted = None,
    order: int | None = None,
    missing: Missing = None,
    outliers: OutlierPolicy = "gap",
) -> ScoredRecursiveFilter:
    """Scores the filter y[t] = gain z[t] + feedback y[t-1] + ξ[t], with ξ of unit covariance.

    With a `rate`, the gain is first multiplied so that the filter has that rate. The other
    arguments are those of `learn_recursive`.
    """
    horizon = Horizon.of(past, future, lag, target, None)
    problem = problem_of(process, order, horizon, outputs, missing, outliers)
    return ScoredRecursiveFilter(gain, feedback, problem, rate)


def _saved_problem(state: State) -> Problem:
    bound = state["bound"]
    if not (isinstance(bound, ProcessBottleneck) and isinstance(bound.process, StateSpace)):
        raise TypeError("the bound of a recursive filter must be that of a StateSpace")
    outputs = integer("outputs", state["outputs"], 1)
    inputs = state["mean"], Channels.from_state(state), FillValues.from_state(state)
    return Problem(bound.process, bound.horizon, outputs, *inputs)
