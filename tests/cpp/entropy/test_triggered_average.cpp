// The spike-triggered average.
#include "check.hpp"
#include "entropy/triggered_average.hpp"
#include "problems.hpp"

using namespace gaussib;

namespace {

void one_spike_gives_its_own_window(Index channels, Index cells) {
  Matrix stimulus = noise(700, channels, 8);
  stimulus(699, 0) = kNaN;
  Matrix counts = Matrix::Zero(700, cells);
  counts.row(300).setOnes();
  const auto sums = triggered_average({StackView::of(stimulus)}, {StackView::of(counts)}, 5, 0);
  CHECK(sums.windows == 695);
  CHECK_NEAR(sums.averages(2 * channels, cells - 1),
             stimulus(298, 0) - stimulus.col(0).segment(2, 695).mean(), 1e-12);
}

}  // namespace

int main() {
  one_spike_gives_its_own_window(1, 1);
  one_spike_gives_its_own_window(17, 9);
  return check::report();
}
