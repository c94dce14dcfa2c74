// The Source behind a detail::ProblemView.
#pragma once

#include "gaussib/detail/problem.hpp"
#include "results/explicit.hpp"
#include "results/layout.hpp"

namespace gaussib {

/// Serves a FixedProblem's numbers where they lie.
class FixedSource final : public ExplicitSource {
 public:
  explicit FixedSource(const detail::ProblemView& problem)
      : problem_(problem), n_(problem.outline.size_x), m_(problem.outline.size_y) {}

  Sizes sizes() const override { return {n_, m_, std::min(n_, m_)}; }
  Ranks ranks(Index /*problem*/) const override {
    return {problem_.outline.rank_x, problem_.outline.rank_y};
  }
  Route route(Index /*problem*/) const override { return problem_.outline.route; }
  Spectrum spectrum(Index /*problem*/) const override { return problem_.spectrum(); }
  const double* all_vectors() const override { return problem_.numbers + places().vectors; }
  ConstMatrixMap given_x(Index /*problem*/) const override { return {problem_.numbers, n_, n_}; }
  ConstMatrixMap given_y(Index /*problem*/) const override {
    return {problem_.numbers + places().cov_y, m_, m_};
  }
  ConstMatrixMap given_yx(Index /*problem*/) const override {
    return {problem_.numbers + places().cov_yx, m_, n_};
  }

 private:
  detail::FixedPlaces places() const { return {static_cast<int>(n_), static_cast<int>(m_)}; }

  const detail::ProblemView& problem_;
  Index n_;
  Index m_;
};

/// Either kind of source, for as long as the view lives.
class ViewedSource {
 public:
  explicit ViewedSource(const detail::ProblemView& problem)
      : fixed_(problem), source_(problem.source != nullptr ? problem.source : &fixed_) {}

  ViewedSource(const ViewedSource&) = delete;
  ViewedSource& operator=(const ViewedSource&) = delete;

  const Source& operator*() const { return *source_; }
  const Source* operator->() const { return source_; }

 private:
  FixedSource fixed_;
  const Source* source_;
};

}  // namespace gaussib
