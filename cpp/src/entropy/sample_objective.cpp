#include "entropy/sample_objective.hpp"

namespace gaussib {

SampleObjective::SampleObjective(const WindowMatrix& past, const WindowMatrix& future,
                                 Index filters, int threads)
    : past_(&past), future_(&future), filters_(filters), threads_(threads) {
  bool paired = past.piece_count() == future.piece_count();
  for (Index i = 0; paired && i < past.piece_count(); ++i) {
    paired = past.piece(i).count == future.piece(i).count;
  }
  if (!paired) refuse("the past and future windows must come in runs of the same lengths");
  chunk_ = past.pieces_per_chunk(filters * (past.size() + future.size()));
  require_memory(2 * static_cast<double>(filters * past.count()), "the codes of all windows",
                 "use fewer windows, such as by a larger stride between patches");
  storage_ = Buffer<>(2 * filters * past.count());
}

SampleLoss SampleObjective::operator()(const ConstMatrixMap& filters,
                                       const ConstMatrixMap& predictor, const RateCost& cost) {
  if (filters.cols() != filters_ || predictor.cols() != filters_) {
    refuse("expected ", filters_, " filters and predictors; found ", filters.cols(), " and ",
           predictor.cols());
  }
  past_->check_filters(filters);
  future_->check_filters(predictor);
  project(filters, predictor);
  const Index count = past_->count();
  const double rate = blurred_entropy(code(0, count), true, threads_);
  const double relevance = rate - blurred_entropy(residual(0, count), true, threads_);
  const double excess = rate - cost.goal;
  const Matrix gradient = pull_back(cost.weight + cost.stiffness * excess - 1);
  return {cost.weight * rate - relevance + 0.5 * cost.stiffness * excess * excess, rate, relevance,
          gradient.topRows(past_->size()), -gradient.bottomRows(future_->size())};
}

MatrixMap SampleObjective::code(Index first, Index count) {
  return {storage_.data() + first * filters_, filters_, count};
}

void SampleObjective::project(const ConstMatrixMap& filters, const ConstMatrixMap& predictor) {
  parallel_for(past_->piece_count(), chunk_, threads_, [&](Index begin, Index end) {
    WindowMatrix::Reader past(*past_);
    WindowMatrix::Reader future(*future_);
    for (Index i = begin; i < end; ++i) {
      MatrixMap whole = code(past_->piece(i).first, past_->piece(i).count);
      MatrixMap rest = residual(past_->piece(i).first, past_->piece(i).count);
      past.apply(i, filters, whole.data());
      future.apply(i, predictor, rest.data());
      rest = whole - rest;
    }
  });
}

Matrix SampleObjective::pull_back(double code_weight) {
  const Matrix zero = Matrix::Zero(past_->size() + future_->size(), filters_);
  const auto chunks = static_cast<std::size_t>((past_->piece_count() + chunk_ - 1) / chunk_);
  std::vector<Matrix> parts(chunks);
  parallel_for(past_->piece_count(), chunk_, threads_, [&](Index begin, Index end) {
    WindowMatrix::Reader past(*past_);
    WindowMatrix::Reader future(*future_);
    Matrix& part = parts[static_cast<std::size_t>(begin / chunk_)] = zero;
    for (Index i = begin; i < end; ++i) {
      const MatrixMap whole = code(past_->piece(i).first, past_->piece(i).count);
      const MatrixMap rest = residual(past_->piece(i).first, past_->piece(i).count);
      past.add_adjoint(i, code_weight * whole + rest, part.topRows(past_->size()));
      future.add_adjoint(i, rest, part.bottomRows(future_->size()));
    }
  });
  return std::accumulate(parts.begin(), parts.end(), zero);
}

}  // namespace gaussib
