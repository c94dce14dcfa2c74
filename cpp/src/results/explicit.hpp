// What sources share that hold their covariances and all their vectors as plain matrices.
#pragma once

#include "theory/source.hpp"

namespace gaussib {

class ExplicitSource : public Source {
 public:
  void vectors(Index problem, View out) const override {
    const Sizes size = sizes();
    out = ConstMatrixMap(all_vectors() + problem * size.x * size.modes, size.x, out.cols());
  }

  void cov_x(Index problem, View out) const override { symmetrise(given_x(problem), out); }
  void cov_y(Index problem, View out) const override { symmetrise(given_y(problem), out); }
  void cov_yx(Index problem, View out) const override { out = given_yx(problem); }

  void times_cov_x(Index problem, const ConstView& b, View out) const override {
    linalg::multiply(given_x(problem), linalg::Op::plain, b, linalg::Op::plain, out);
  }

  void times_cov_yx(Index problem, const ConstView& b, View out) const override {
    linalg::multiply(given_yx(problem), linalg::Op::plain, b, linalg::Op::plain, out);
  }

  virtual ConstMatrixMap given_x(Index problem) const = 0;
  virtual ConstMatrixMap given_y(Index problem) const = 0;
  virtual ConstMatrixMap given_yx(Index problem) const = 0;

 private:
  static void symmetrise(const ConstMatrixMap& cov, View& out) {
    out = 0.5 * cov + 0.5 * cov.transpose();
  }
};

}  // namespace gaussib
