#include "runtime/stack.hpp"

namespace gaussib {

Shape StackView::distinct_shape() const {
  Shape distinct = shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (strides[axis] == 0 && shape[axis] > 1) distinct[axis] = 1;
  }
  return distinct;
}

Stack::Stack(const StackView& view, const Shape& batch)
    : rows_(view.rows),
      cols_(view.cols),
      shape_(view.distinct_shape()),
      count_(count_of(shape_)),
      offsets_(batch, shape_, packed_strides(shape_, rows_ * cols_)),
      values_(count_ * rows_ * cols_) {
  if (!shape_.empty() && broadcast(batch, shape_, "the arguments") != batch) {
    refuse("an argument of batch shape ", to_text(shape_), " does not fit ", to_text(batch));
  }
}

Stack Stack::copy_of(const StackView& view, const Shape& batch, int threads) {
  Stack stack(view, batch);
  stack.fill_all(view, threads);
  return stack;
}

void Stack::fill(const StackView& view, Index begin, Index end) {
  if (view.is_float) {
    fill_from(static_cast<const float*>(view.data), view, begin, end);
  } else {
    fill_from(static_cast<const double*>(view.data), view, begin, end);
  }
}

void Stack::fill_all(const StackView& view, int threads) {
  parallel_for(count_, chunk_size(static_cast<double>(rows_ * cols_)), threads,
               [&](Index begin, Index end) { fill(view, begin, end); });
}

ConstMatrixMap Stack::distinct(Index i) const {
  return {values_.data() + i * rows_ * cols_, rows_, cols_};
}

}  // namespace gaussib
