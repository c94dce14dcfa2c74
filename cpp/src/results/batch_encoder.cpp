#include "results/batch_encoder.hpp"

namespace gaussib {

BatchEncoder::BatchEncoder(Batch batch, Axis axis, const StackView& values)
    : batch_(std::move(batch)) {
  const Stack targets = Stack::copy_of(values, batch_.shape(), batch_.policy().threads);
  for (Index i = 0; i < targets.count(); ++i) require_valid({axis, targets.distinct(i)(0, 0)});
  const Index most = batch_.modes();
  const auto items = static_cast<double>(batch_.size());
  require_memory(items * static_cast<double>(most + 5), "the encoders", "split the batch");
  points_ = Buffer<Point>(batch_.size());
  alphas_ = Buffer<>(batch_.size() * most);
  const auto find = [&](Index i) {
    const Spectrum spectrum = batch_.spectrum(i);
    points_[i] = point_at(spectrum, {axis, *targets.data(i)});
    write_alphas(spectrum, points_[i], VectorMap(alphas_.data() + i * most, most));
  };
  const auto fail = [&](Index i) {
    points_[i] = kFailedPoint;
    std::fill_n(alphas_.data() + i * most, most, kNaN);
  };
  const bool in_lanes = axis != Axis::relevance && batch_.is_whole() && items > 1 && most > 0 &&
                        most == batch_.source().sizes().modes && !batch_.is_truncated();
  const auto lanes = axis == Axis::beta ? GAUSSIB_DISPATCH(encoders_in_lanes<Axis::beta>)
                                        : GAUSSIB_DISPATCH(encoders_in_lanes<Axis::rate>);
  const Index chunk =
      round_up(chunk_size(static_cast<double>(most + 1) * (in_lanes ? 4 : 30)), simd::kMaxWidth);
  parallel_for(batch_.size(), chunk, batch_.policy().threads, [&](Index begin, Index end) {
    if (in_lanes) {
      lanes(batch_.spectrum(begin), targets, begin, end - begin, &points_[begin],
            &alphas_[begin * most]);
    }
    for (Index i = begin; i < end; ++i) {
      if (!in_lanes || !(alphas_[i * most] < 1e150)) attempt_item(batch_, i, find, fail);
    }
  });
  rows_ = batch_.shape().empty() ? static_cast<Index>(points_[0].dimension) : most;
}

void BatchEncoder::columns(double* out) const {
  const Index n = batch_.source().sizes().x;
  const double* vectors =
      batch_.size() > 1 && batch_.is_whole() ? batch_.source().all_vectors() : nullptr;
  if (vectors == nullptr) {
    write_items(batch_, n, rows_, out,
                [&](Index i, const View& columns) { write_columns(i, columns); });
    return;
  }
  // The vectors lie ready, one after another, like the weights.
  const Index chunk = chunk_size(static_cast<double>(n) / 2 + 1);
  parallel_for(batch_.size() * rows_, chunk, batch_.policy().threads, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      for (Index j = i * n; j < (i + 1) * n; ++j) out[j] = alphas_[i] * vectors[j] + 0.0;
    }
  });
}

void BatchEncoder::write(void (Code::*quantity)(View) const, Index rows, Index cols,
                         double* out) const {
  const Index n = batch_.source().sizes().x;
  write_items(batch_, rows, cols, out, [&](Index i, View result) {
    if (std::isnan(points_[i].rate)) {
      result.setConstant(kNaN);
      return;
    }
    Scratch columns(n, rows_);
    write_columns(i, columns);
    const Code code{batch_.source(), batch_.problem(i), alphas(i), {columns.data(), n, rows_}};
    (code.*quantity)(result);
  });
}

void BatchEncoder::write_columns(Index i, const View& out) const {
  write_encoder(batch_.source(), batch_.problem(i), alphas(i),
                static_cast<Index>(points_[i].dimension), out);
}

}  // namespace gaussib
