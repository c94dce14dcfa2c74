// Paths of a batch of state-space processes. For short paths of small ones, setting up the runs of
// draw_path would take far longer than following the recursion.
#pragma once

#include <algorithm>
#include <array>

#include "state_space/sampling.hpp"

namespace gaussib {
namespace detail {

class StepwisePaths {
 public:
  static bool suits(const LinearModel& model, Index length);

  StepwisePaths(const LinearModel& model, const Normals& normals);

  /// False, with nothing drawn, if a covariance has lost digits that its root needs.
  bool draw(Index problem, MatrixMap out);

 private:
  struct Root {
    std::array<double, kFewStates * kFewStates> entries{};
    Index rank = 0;

    bool take(const ConstMatrixMap& cov);
  };

  // out = matrix state + root noise, and `noise` moves on.
  static void advance(const double* matrix, const double* state, Index cols, const Root& root,
                      const double*& noise, double* out, Index rows);

  // Normal numbers are drawn for many problems at once.
  const double* take(Index count, Index problem);

  const LinearModel& model_;
  const Normals& normals_;
  Root start_;
  Root process_;
  Root sensor_;
  Matrix drawn_;
  Index used_ = 0;
};

}  // namespace detail

/// Writes a path of every problem, each channels x length, one after another.
void draw_paths(const LinearModel& model, Index length, const Normals& normals, double* out);

}  // namespace gaussib
