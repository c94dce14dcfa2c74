// Where a recursive filter lies on the information plane of a process.
#include "recursive/problem.hpp"

#include <algorithm>
#include <cmath>

#include "theory/score.hpp"

namespace gaussib {

void RecursiveProblem::State::require_size(Index states) const {
  constexpr Index kLargest = 256;
  if (states < 1 || outputs > kLargest / states) {
    refuse("states times outputs must be from 1 to ", kLargest, "; found ", states, " times ",
           outputs);
  }
}

recursive::Covariances RecursiveProblem::State::covariances_of(
    const RecursiveFilter& filter) const {
  require_size(filter.states());
  if (filter.channels() != input.observation.rows()) {
    refuse("gain must have ", input.observation.rows(),
           " columns, one for each channel of the process; found ", filter.states(), " x ",
           filter.channels());
  }
  const Matrix unit_noise = Matrix::Identity(filter.states(), filter.states());
  recursive::Covariances code(input, {filter.gain(), filter.feedback(), unit_noise}, outputs);
  if (!code.is_valid()) refuse("feedback amplifies the filter's noise too much to score it");
  return code;
}

RecursiveProblem::RecursiveProblem(const StateSpace& process, const Horizon& horizon, Index outputs)
    : state_(std::make_shared<const State>(State{process, horizon, outputs})) {
  if (outputs < 1) refuse("outputs must be at least 1; found ", outputs);
}

const Bottleneck& RecursiveProblem::bound() const { return state_->bound; }

Score RecursiveProblem::score(const RecursiveFilter& filter) const {
  const recursive::Covariances code = state_->covariances_of(filter);
  if (!std::isfinite(code.rate() - code.relevance()) ||
      !(code.rounding() < recursive::kMostRounding)) {
    refuse("the filter's noise is lost in the rounding of its signal; scale its gain down");
  }
  const double rate = std::max(code.rate(), 0.0);
  const double relevance = std::max(code.relevance(), 0.0);
  return {rate, relevance, efficiency_of(bound().view().spectrum(), rate, relevance)};
}

RecursiveFilter RecursiveProblem::at_rate(const RecursiveFilter& filter, Rate rate) const {
  require_valid(rate);
  const auto [scale, reached] = state_->covariances_of(filter).scale_for_rate(rate.value);
  if (!reached) refuse("no gain gives this filter a rate of ", rate.value, " bits");
  return {std::sqrt(scale) * filter.gain(), filter.feedback(), filter.mean()};
}

void RecursiveProblem::write_stacked(const RecursiveFilter& filter, bool noise,
                                     detail::MatrixOut out) const {
  if (!state_->input.has_window()) refuse("the stacked map needs a finite past");
  const recursive::Covariances code = state_->covariances_of(filter);
  out.assign(noise ? code.stacked_noise_cov() : code.stacked_map());
}

}  // namespace gaussib
