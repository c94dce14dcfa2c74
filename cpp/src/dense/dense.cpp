#include "dense/dense.hpp"

namespace gaussib {

template class Whitener<>;
template class Whitener<kMaxFixedSize>;
template class WhitenedSource<>;
template class WhitenedSource<kMaxFixedSize, kMaxFixedSize>;
template class BasicDenseSource<>;
template class BasicDenseSource<kMaxFixedSize, kMaxFixedSize>;

void require_dense_memory(Index size_x, Index size_y, const char* remedy) {
  const auto n = static_cast<double>(size_x);
  const auto m = static_cast<double>(size_y);
  require_memory(2 * n * n + m * m + n * m, "the dense solver", remedy);
}

}  // namespace gaussib
