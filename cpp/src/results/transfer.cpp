#include "results/batch_encoder.hpp"

namespace gaussib {

void transfer(const Batch& designed_for, const Batch& used_on, double rate, Score* out) {
  const Index n = designed_for.source().sizes().x;
  if (used_on.source().sizes().x != n) {
    refuse("the processes must have the same channels; their pasts have ", n, " and ",
           used_on.source().sizes().x, " variables");
  }
  const BatchEncoder encoders(designed_for, Axis::rate, StackView::packed(&rate, 1, 1, {}));
  const Index rows = encoders.rows();
  require_memory(static_cast<double>(designed_for.size()) * static_cast<double>(n * rows),
                 "the encoders", "use a shorter past");
  Matrix columns(n, rows * designed_for.size());
  encoders.columns(columns.data());

  const Index group = 64 / (rows + 1) + 1;  // Encoders go to the source a few dozen rows at a time.
  const auto score_all = [&](Index j) {
    const Source& source = used_on.source();
    const Index problem = used_on.problem(j);
    Matrix products(n, columns.cols());
    if (rows > 0) source.times_cov_x(problem, columns, products);
    const Spectrum spectrum = used_on.spectrum(j);
    for (Index first = 0; first < designed_for.size(); first += group) {
      const Index count = std::min(group, designed_for.size() - first);
      Matrix conditional(count * rows, count * rows);
      if (rows > 0) {
        source.conditional(problem, columns.middleCols(first * rows, count * rows), conditional);
      }
      for (Index i = first; i < first + count; ++i) {
        const auto size = static_cast<Index>(encoders.points()[i].dimension);
        const Index corner = (i - first) * rows;
        Scratch signal(size, size);
        linalg::multiply(columns.middleCols(i * rows, size), linalg::Op::transposed,
                         products.middleCols(i * rows, size), linalg::Op::plain, signal);
        out[i * used_on.size() + j] =
            spectrum.failed() || designed_for.spectrum(i).failed()
                ? kFailedScore
                : score_at_rate(signal, conditional.block(corner, corner, size, size), rate,
                                spectrum);
      }
      check_interrupt();
    }
  };
  for_each_item(
      used_on,
      5000 + (200 + item_nanoseconds(used_on, n * rows)) * static_cast<double>(designed_for.size()),
      score_all, [&](Index j) {
        for (Index i = 0; i < designed_for.size(); ++i) {
          out[i * used_on.size() + j] = kFailedScore;
        }
      });
}

}  // namespace gaussib
