#include "theory/source.hpp"

#include <array>

namespace gaussib {

const char* name_of(Route route) {
  constexpr std::array kNames = {"small",   "dense",    "lanczos",  "markov",    "lanes",
                                 "stacked", "doubling", "toeplitz", "corrected", "loaded"};
  static_assert(kNames.size() == static_cast<std::size_t>(Route::loaded) + 1);
  return kNames.at(static_cast<std::size_t>(route));
}

void Source::cov_yx(Index problem, View out) const {
  Scratch identity(out.cols(), out.cols());
  identity.setIdentity();
  times_cov_yx(problem, identity, out);
}

void Source::conditional(Index problem, const ConstView& b, View out) const {
  using linalg::multiply;
  using linalg::Op;
  const Spectrum modes = spectrum(problem);
  Scratch v(b.rows(), modes.count);
  Scratch product(b.rows(), b.cols());
  Scratch rest(b.rows(), b.cols());
  Scratch along(modes.count, b.cols());
  vectors(problem, v);
  times_cov_x(problem, b, product);
  multiply(v, Op::transposed, product, Op::plain, along);
  rest = b;
  multiply(v, Op::plain, along, Op::plain, rest, -1, 1);
  times_cov_x(problem, rest, product);
  multiply(rest, Op::transposed, product, Op::plain, out);
  for (Index i = 0; i < modes.count; ++i) along.row(i) *= std::sqrt(modes.eigenvalues[i]);
  multiply(along, Op::transposed, along, Op::plain, out, 1, 1);
}

Index Source::mode_count(Index problem) const {
  const Ranks rank = ranks(problem);
  return spectrum(problem).failed() ? sizes().modes
                                    : std::min<Index>({sizes().modes, rank.x, rank.y});
}

}  // namespace gaussib
