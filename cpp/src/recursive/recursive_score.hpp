// Where a recursive filter lies on the information plane of a process.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "recursive/recursive_code.hpp"
#include "recursive/recursive_filter.hpp"

namespace gaussib {

/// One question about a process, against which any number of filters can be scored. A filter's
/// code is its last `outputs` values. With a finite horizon.past, whatever the code holds of
/// older inputs counts as noise, so that the bottleneck of the same horizon is always the bound.
class RecursiveProblem {
 public:
  RecursiveProblem(const StateSpace& process, const Horizon& horizon, Index outputs = 1)
      : RecursiveProblem(process, horizon, outputs, process.bottleneck(horizon)) {}

  /// For a caller that has process.bottleneck(horizon) already.
  RecursiveProblem(const StateSpace& process, const Horizon& horizon, Index outputs,
                   Bottleneck bound)
      : input_(process, horizon), bound_(std::move(bound)), outputs_(outputs) {
    if (outputs < 1) refuse("outputs must be at least 1; found ", outputs);
  }

  const recursive::Input& input() const { return input_; }
  const Bottleneck& bound() const { return bound_; }
  Index outputs() const { return outputs_; }

  Score score(const RecursiveFilter& filter) const {
    const recursive::Code code = code_of(filter);
    if (!std::isfinite(code.rate() - code.relevance()) ||
        !(code.rounding() < recursive::kMostRounding)) {
      refuse("the filter's noise is lost in the rounding of its signal; scale its gain down");
    }
    const double rate = std::max(code.rate(), 0.0);
    const double relevance = std::max(code.relevance(), 0.0);
    return {rate, relevance, efficiency_of(bound_.view().spectrum(), rate, relevance)};
  }

  /// The same filter, with its gain multiplied so that it has this rate.
  RecursiveFilter at_rate(const RecursiveFilter& filter, Rate rate) const {
    require_valid(rate);
    const recursive::Code code = code_of(filter);
    const auto [scale, reached] = code.scale_for_rate(rate.value);
    if (!reached) refuse("no gain gives this filter a rate of ", rate.value, " bits");
    return {std::sqrt(scale) * filter.gain(), filter.feedback(), filter.mean()};
  }

  /// H and Cov(noise) of code = H (z[t], ..., z[t-past+1]) + noise, with the noise independent
  /// of those inputs.
  Matrix stacked_map(const RecursiveFilter& filter) const {
    require_window();
    return code_of(filter).stacked_map();
  }
  Matrix stacked_noise_cov(const RecursiveFilter& filter) const {
    require_window();
    return code_of(filter).stacked_noise_cov();
  }

  /// Refuses a code whose every score would take more than about a second.
  void require_size(Index states) const {
    constexpr Index kLargest = 256;
    if (states < 1 || outputs_ > kLargest / states) {
      refuse("states times outputs must be from 1 to ", kLargest, "; found ", states, " times ",
             outputs_);
    }
  }

 private:
  void require_window() const {
    if (!input_.has_window()) refuse("the stacked map needs a finite past");
  }

  recursive::Code code_of(const RecursiveFilter& filter) const {
    require_size(filter.states());
    if (filter.channels() != input_.observation.rows()) {
      refuse("gain must have ", input_.observation.rows(),
             " columns, one for each channel of the process; found ", filter.states(), " x ",
             filter.channels());
    }
    const Matrix unit_noise = Matrix::Identity(filter.states(), filter.states());
    recursive::Code code(input_, {filter.gain(), filter.feedback(), unit_noise}, outputs_);
    if (!code.is_valid()) refuse("feedback amplifies the filter's noise too much to score it");
    return code;
  }

  recursive::Input input_;
  Bottleneck bound_;
  Index outputs_;
};

}  // namespace gaussib
