#include "state_space/horizon.hpp"

namespace gaussib {

Readout Readout::observing(const ConstView& observation) {
  return {observation, Matrix::Identity(observation.rows(), observation.rows())};
}

Predicted::Predicted(Kind which, Index channel, const MatrixIn& weights)
    : kind(which),
      index(channel),
      rows(weights.rows),
      cols(weights.cols),
      entries(static_cast<std::size_t>(weights.size())) {
  MatrixMap(entries.data(), rows, cols) = copy_of(weights);
}

Readout readout_of(const Predicted& target, const ConstView& observation) {
  using Kind = Predicted::Kind;
  const Kind kind = target.kind;
  const Index index = target.index;
  const ConstMatrixMap matrix(target.entries.data(), target.rows, target.cols);
  const Index channels = observation.rows();
  const Index states = observation.cols();
  const auto clean = [&](const Matrix& rows) {
    return Readout{rows, Matrix::Zero(rows.rows(), channels)};
  };
  if (kind == Kind::observation) return Readout::observing(observation);
  if (kind == Kind::signal) return clean(observation);
  if (kind == Kind::state) return clean(Matrix::Identity(states, states));
  if (kind == Kind::channel) {
    if (index < 0 || index >= channels) {
      refuse("target must be a channel from 0 to ", channels - 1, "; found ", index);
    }
    return {observation.row(index), Vector::Unit(channels, index).transpose()};
  }
  if (matrix.cols() != states || matrix.rows() == 0) {
    refuse("target must have rows of ", states, " weights, one for each hidden variable; found ",
           matrix.rows(), " x ", matrix.cols());
  }
  linalg::require_finite(strided(matrix), "target");
  return clean(matrix);
}

void Horizon::validate() const {
  for (const auto& [name, length] : {std::pair{"past", past}, std::pair{"future", future}}) {
    if (length < 1 || (length > kLongestWindow && length != kForever)) {
      refuse(name, " must be from 1 to ", kLongestWindow, ", or infinite; found ", length);
    }
  }
  if (lag < -kLongestWindow || lag > kLongestWindow)
    refuse("lag must be within ±", kLongestWindow, "; found ", lag);
}

void detail::write_root(const MatrixView& cov, const char* name, double precision, MatrixOut root) {
  if (cov.rows != cov.cols) refuse(name, " must be square; found ", cov.rows, " x ", cov.cols);
  Matrix storage;
  const StridedMap given = as_doubles(StackView::of(cov), storage);
  const Tolerance tolerance(cov.rows,
                            std::max({precision, precision_of(cov), apparent_precision({&given})}));
  const Whitener<> whitener(given, name, tolerance);
  MatrixMap out = root.resize(cov.rows, whitener.rank());
  out.setIdentity();
  if (out.size() > 0) whitener.colour(out);
}

}  // namespace gaussib
