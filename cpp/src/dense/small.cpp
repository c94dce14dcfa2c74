#include "dense/small.hpp"

namespace gaussib {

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
