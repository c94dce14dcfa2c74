#include "dense/leading.hpp"

namespace gaussib {

LeadingSource::LeadingSource(const Covariances& given, Index modes, int threads)
    : WhitenedSource(given, threads) {
  constexpr Index kFewestProducts = 8;
  const Index n = x().rank();
  const Index m = y().rank();
  if (!linalg::BlockLanczos::suits(std::min(n, m), modes)) return;
  linalg::KrylovLimits limits;
  limits.products = affordable_products(linalg::BlockLanczos::block_size(modes));
  if (limits.products < kFewestProducts) return;

  const auto apply = [this](const ConstView& in, const View& out) { times_square(in, out); };

  const linalg::BlockLanczos lanczos(n, modes, apply, nullptr, limits);
  // Whether the next mode's λ is zero to rounding could not be told without its vector.
  if (!lanczos.converged() || lanczos.next_value() >= 1 - kLargestRounded) return;

  Vector squares(modes + 1);
  for (Index i = 0; i < modes; ++i) squares[i] = lanczos.value(i);
  squares[modes] = lanczos.next_value();
  correlations_.resize(modes + 1);
  eigenvalues_.resize(modes + 1);
  const auto white_vectors = [&](View out) { out = lanczos.vectors().leftCols(out.cols()); };
  write_modes(squares, white_vectors, correlations_, eigenvalues_);
  vectors_.resize(x().size(), modes);
  white_vectors(vectors_.topRows(n));
  x().to_filters(vectors_);
}

Spectrum LeadingSource::spectrum(Index /*problem*/) const {
  const Index count = vectors_.cols();
  const Mode next{correlations_[count], eigenvalues_[count]};
  return {correlations_.data(), eigenvalues_.data(), count, next};
}

double LeadingSource::information(Index /*problem*/) const {
  if (eigenvalues_[0] == 0) return kInfinity;
  if (std::isnan(information_)) {
    const Matrix white = white_cross();
    const Index size = std::min(white.rows(), white.cols());
    Matrix explained(size, size);
    linalg::gram(white, size == white.rows() ? Op::plain : Op::transposed, explained, -1);
    const double log = linalg::log1p_determinant(explained);
    information_ = std::isnan(log) ? kInfinity : std::abs(log) * (0.5 / kLn2);
  }
  return information_;
}

void LeadingSource::times_square(const ConstView& in, View out) const {
  Storage<> u(in.cols(), x().rank());
  Storage<> w(in.cols(), y().rank());
  u.noalias() = in.transpose();
  linalg::thin::solve(x().triangle(), Op::transposed, u, threads());
  w.setZero();
  linalg::thin::add_product(independent_cross(), Op::plain, u, w, 1, threads());
  linalg::thin::solve(y().triangle(), Op::plain, w, threads());
  linalg::thin::solve(y().triangle(), Op::transposed, w, threads());
  u.setZero();
  linalg::thin::add_product(independent_cross(), Op::transposed, w, u, 1, threads());
  linalg::thin::solve(x().triangle(), Op::plain, u, threads());
  out = u.transpose();
}

Index LeadingSource::affordable_products(Index block) const {
  const auto n = static_cast<double>(x().rank());
  const auto m = static_cast<double>(y().rank());
  const double k = std::min(n, m);
  const double full = n * m * (n + m + k) + 3 * k * k * k;
  return static_cast<Index>(full / (4 * (n + m) * (n + m) * static_cast<double>(block)));
}

}  // namespace gaussib
