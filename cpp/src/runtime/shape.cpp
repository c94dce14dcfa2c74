#include "runtime/shape.hpp"

namespace gaussib {

double volume(const Shape& shape) {
  double count = 1;
  for (const Index size : shape) count *= static_cast<double>(size);
  return count;
}

std::string to_text(const Shape& shape) {
  std::string text = "(";
  for (const Index size : shape) text += (text.size() > 1 ? ", " : "") + std::to_string(size);
  return text + (shape.size() == 1 ? ",)" : ")");
}

std::string problem_label(const Shape& shape, Index problem) {
  if (shape.empty()) return "";
  Shape position(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; problem /= shape[axis]) {
    position[axis] = problem % shape[axis];
  }
  return "problem " + (shape.size() == 1 ? std::to_string(position[0]) : to_text(position)) + ": ";
}

Shape broadcast(Shape first, Shape second, const char* names) {
  if (first.size() < second.size()) std::swap(first, second);
  Shape result = first;
  for (std::size_t back = 1; back <= second.size(); ++back) {
    Index& size = result[result.size() - back];
    const Index other = second[second.size() - back];
    if (size != other && size != 1 && other != 1) {
      refuse("the batch shapes of ", names, " do not broadcast: ", to_text(first), " against ",
             to_text(second));
    }
    if (size == 1) size = other;
  }
  return result;
}

Shape packed_strides(const Shape& shape, Index item) {
  Shape strides(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; item *= shape[axis]) strides[axis] = item;
  return strides;
}

Offsets::Offsets(const Shape& batch, const Shape& shape, const Shape& strides) {
  for (std::size_t back = 1; back <= batch.size(); ++back) {
    const Index size = batch[batch.size() - back];
    const bool varies = back <= shape.size() && shape[shape.size() - back] != 1;
    const Index stride = varies ? strides[shape.size() - back] : 0;
    if (size == 1) continue;
    if (stride != slowest_.size * slowest_.stride) {
      if (slowest_.size > 1) faster_.push_back(slowest_);
      slowest_ = {1, stride};
    }
    slowest_.size *= size;
  }
}

Index Offsets::operator()(Index problem) const {
  Index offset = 0;
  for (const Axis& axis : faster_) {
    offset += problem % axis.size * axis.stride;
    problem /= axis.size;
  }
  return offset + problem * slowest_.stride;
}

bool Offsets::has_step(Index step) const {
  return faster_.empty() && (slowest_.stride == step || slowest_.size == 1);
}

}  // namespace gaussib
