#include "dense/small.hpp"

namespace gaussib {

SmallTolerances::SmallTolerances(Index size, double precision)
    : rounding(Tolerance(size, precision).rounding),
      float_rounding(Tolerance(size, std::max(precision, kFloatEpsilon)).rounding),
      asymmetry(Tolerance(size, precision).asymmetry) {}

ModeArrays ModeArrays::from(Index problem, Index size_x, Index modes) const {
  const Index first = problem * modes;
  return {correlations + first, eigenvalues + first, vectors + first * size_x};
}

void copy_modes(const Source& source, Index modes, const ModeArrays& out) {
  const Spectrum spectrum = source.spectrum(0);
  for (Index i = 0; i < modes; ++i) {
    out.correlations[i] = spectrum[i].correlation;
    out.eigenvalues[i] = spectrum[i].eigenvalue;
  }
  MatrixMap vectors(out.vectors, source.sizes().x, modes);
  source.vectors(0, vectors.leftCols(spectrum.count));
  vectors.rightCols(modes - spectrum.count).setZero();
}

}  // namespace gaussib
