// The modes of a state-space process from its stacked covariances, which for many states and short
// windows is far cheaper than doubling. Covariances lose digits that roots keep, so it answers only
// where few are lost.
#pragma once

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "linalg/left_singular.hpp"
#include "state_space/linear_model.hpp"

namespace gaussib::detail {

/// How many times ε the relative error of a λ may be.
inline constexpr double kLargestGrowth = 1e6;

struct StackedModes {
  Vector squares;  // ρ²
  Matrix vectors;

  /// The leading `count` modes of finite windows, or nothing if a window is nearly singular or a λ
  /// is small.
  static std::optional<StackedModes> of(const LinearModel& model, Index problem,
                                        const Horizon& horizon, Index count) {
    using linalg::Op;
    using linalg::Side;
    const LaggedWindows windows{model.moments(problem), horizon};
    const ConstMatrixMap state_cov = model.state_cov[problem];
    const auto x = Window::of(windows.x(), windows.input, state_cov);
    if (!x) return std::nullopt;
    const bool alike =
        horizon.target.kind == Predicted::Kind::observation && horizon.past == horizon.future;
    const auto other = alike ? std::nullopt : Window::of(windows.y(), windows.target, state_cov);
    const std::optional<Window>& y = alike ? x : other;
    if (!y) return std::nullopt;

    Matrix cross;  // the covariance of white variables that span Y, or all of it that X predicts
    if (horizon.lag > 0 && model.states < y->factor.size()) {
      const ConstMatrixMap transition = model.transition[problem];
      Matrix ahead = linalg::orbit(transition.transpose(), windows.target.signal.transpose(),
                                   horizon.lag, horizon.future)
                         .transpose();
      linalg::solve_triangular(Side::left, y->factor.triangle(), Op::plain, ahead);
      Matrix behind = linalg::orbit(
          transition, linalg::outer_products(state_cov, windows.input.signal), 0, horizon.past);
      linalg::reverse_column_blocks(behind, windows.input.channels());
      cross = linalg::times(linalg::qr_triangle(std::move(ahead)), behind);
    } else {
      cross.resize(y->factor.size(), x->factor.size());
      windows.yx().write(cross);
      linalg::solve_triangular(Side::left, y->factor.triangle(), Op::plain, cross);
    }
    linalg::solve_triangular(Side::right, x->factor.triangle(), Op::transposed, cross);
    if (!(cross.array().abs() < 1).all()) return std::nullopt;

    const linalg::LeftSingular singular(cross, 1);
    if (!(x->growth + y->growth < kLargestGrowth * (1 - singular.square(0)))) return std::nullopt;
    StackedModes modes{Vector(count), Matrix(cross.cols(), count)};
    for (Index i = 0; i < count; ++i) {
      modes.squares[i] = baseline::resolved_square(singular.square(i), singular.square(0));
    }
    singular.leading_vectors(modes.vectors);
    linalg::solve_triangular(Side::left, x->factor.triangle(), Op::transposed, modes.vectors);
    linalg::reverse_blocks(modes.vectors, windows.input.channels());
    orient_filters(modes.vectors, x->variances);
    return modes;
  }

 private:
  struct Window {
    Whitener<> factor;
    Vector variances;  // of the channels
    double growth;     // of rounding, in the sum over states and then in whitening

    static std::optional<Window> of(const linalg::BlockToeplitz& cov, const Readout& readout,
                                    const ConstView& state_cov) {
      Storage<> dense(cov.rows(), cov.cols());
      cov.write(dense);
      check_interrupt();
      try {
        Window out{{strided(dense), "", {cov.rows(), kEpsilon}}, cov.diagonal(0).diagonal(), 0};
        const Vector terms = readout.signal.cwiseAbs2() * state_cov.diagonal();
        out.growth = out.factor.inverse_norm() *
                     std::max(terms.cwiseQuotient(out.variances).maxCoeff(), 1.0);
        for (Index i = 0; i < cov.rows(); ++i) {
          if (out.factor.variable(i) != i) return std::nullopt;
        }
        if (out.factor.rank() < cov.rows() || !(out.growth < kLargestGrowth)) return std::nullopt;
        return out;
      } catch (const std::invalid_argument&) {
        return std::nullopt;  // Rounding has left it indefinite.
      }
    }
  };
};

}  // namespace gaussib::detail
