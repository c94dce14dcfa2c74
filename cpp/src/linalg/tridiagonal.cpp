#include "linalg/tridiagonal.hpp"

#include <cmath>

#include "runtime/crew.hpp"

namespace gaussib::linalg {

Reduction best_reduction(Index n) {
  return n <= 2300 ? Reduction::one_stage : Reduction::two_stage;
}

Tridiagonal::Tridiagonal(Index n, const WriteLower& write, Reduction method, int threads)
    : diagonal_(n),
      subdiagonal_(n - 1),
      padded_(round_up(n, simd::kMaxWidth)),
      matrix_(padded_, padded_, Use::triangle) {
  const ThreadLimit limit(threads);
  write(matrix_.topLeftCorner(n, n));
  if (method == Reduction::two_stage && n > kBandwidth) {
    reduce_to_band();
    chase_bulges();
  } else {
    reduce_in_one_stage();
  }
}

void Tridiagonal::transform_back(View vectors, int threads) const {
  const Index count = tau_.size();
  if (!chase_.empty()) apply_in_turn(chase_, vectors, threads);
  apply_reflectors(matrix_.block(size() - count, 0, count, count), tau_, vectors.bottomRows(count));
}

void Tridiagonal::reduce_in_one_stage() {
  const Index n = size();
  tau_.resize(n - 1);
  matrix_.bottomRows(padded_ - n).setZero();
  for (Index i = 0; i < padded_; i += simd::kMaxWidth) {
    mirror_lower(matrix_.block(i, i, simd::kMaxWidth, simd::kMaxWidth));
  }
  // Both count entries of the matrix. Waking a thread takes about as long as the second.
  constexpr Index kEntriesPerPart = 50000;
  constexpr double kHeadStart = 48000;

  // A pass is shared among as many threads as it has parts that are worth waking one for.
  const auto parts_of_pass = [&](Index rest) { return rest * rest / 2 / kEntriesPerPart; };
  const Index threads =
      parts_of_pass(n) < 2 ? 1 : std::min<Index>(parts_of_pass(n), available_threads());
  Storage<> work(padded_, 3 + threads);
  work.setZero();
  FusedState state{matrix_.data(), n, padded_, &work(0, 0), &work(0, 1), &work(0, 2), &work(0, 3)};
  const auto pass = GAUSSIB_DISPATCH(update_and_multiply);
  const auto add_scaled = GAUSSIB_DISPATCH(add_scaled);
  Index j = 0;
  Index parts = 1;
  // Parts are equal in area, but for the caller's, which has a head start while the others wake.
  const auto edge = [&](Index part) {
    if (part == 0) return Index{0};
    const double area = std::pow(static_cast<double>(padded_ - j), 2) - 2 * kHeadStart;
    const double rest =
        std::sqrt(area * static_cast<double>(parts - part) / static_cast<double>(parts));
    return padded_ - static_cast<Index>(rest) / simd::kMaxWidth * simd::kMaxWidth;
  };
  const std::function<void(Index)> part_of_pass = [&](Index part) {
    pass(state, j, edge(part), edge(part + 1), part == 0 ? state.y : &work(0, 3 + part));
  };
  for (;; ++j) {
    const double tau = GAUSSIB_DISPATCH(begin_column)(state, j);
    diagonal_[j] = matrix_(j, j);
    if (j + 1 == n) break;
    subdiagonal_[j] = matrix_(j + 1, j);
    tau_[j] = tau;
    parts = std::min(parts_of_pass(n - j), threads);
    if (parts < 2) {
      pass(state, j, 0, padded_, state.y);
    } else {
      run_parts(parts, part_of_pass);
      for (Index part = 1; part < parts; ++part)
        add_scaled(1, &work(j, 3 + part), state.y + j, n - j);
    }
    GAUSSIB_DISPATCH(finish_column)(state, j, tau);
    if (n - j > 256) check_interrupt();
    std::swap(state.v, state.u);
    std::swap(state.w, state.y);
  }
}

void Tridiagonal::reduce_to_band() {
  const Index n = size();
  tau_.resize(n - kBandwidth);
  for (Index j = 0; j + kBandwidth < n; j += kBandwidth) {
    const Index rows = n - j - kBandwidth;
    const Index count = std::min(rows, kBandwidth);
    auto panel = matrix_.block(j + kBandwidth, j, rows, kBandwidth);
    auto rest = matrix_.block(j + kBandwidth, j + kBandwidth, rows, rows);
    factor_qr(panel, tau_.segment(j, count));
    // Qᵀ A Q = A - V Wᵀ - W Vᵀ with Y = A V S⁻ᵀ and W = Y - V S⁻¹ Vᵀ Y / 2.
    const BlockReflector q(panel, tau_.segment(j, count));
    Matrix w(rows, count);
    Matrix overlap(count, count);
    multiply_symmetric(rest, q.v, w);
    solve_triangular(Side::right, q.s, Op::transposed, w);
    multiply(q.v, Op::transposed, w, Op::plain, overlap);
    solve_triangular(Side::left, q.s, Op::plain, overlap);
    multiply(q.v, Op::plain, overlap, Op::plain, w, -0.5, 1);
    subtract_symmetrised(q.v, w, rest);
    check_interrupt();
  }
}

void Tridiagonal::chase_bulges() {
  constexpr Index kGroup = 32;
  constexpr Index kStride = 2 * kBandwidth;  // Room for the bulge: entry (i, j) at i + j kStride.
  const Index n = size();
  Matrix band = Matrix::Zero(kStride + 1, n + kBandwidth);
  for (Index j = 0; j < n; ++j) {
    const Index length = std::min(kBandwidth + 1, n - j);
    band.col(j).head(length) = matrix_.col(j).segment(j, length);
  }
  const auto blocks = [n](Index sweep) { return (n - sweep - 2) / kBandwidth + 1; };
  Index slot = 0;
  for (Index first = 0; first < n - 1; first += kGroup) slot += kGroup * blocks(first);
  chase_.assign(static_cast<std::size_t>(slot), {});
  chase_vectors_ = Buffer<>(slot * kBandwidth);

  const auto step = GAUSSIB_DISPATCH(chase_step);
  for (Index first = 0; first < n - 1; first += kGroup) {
    slot -= kGroup * blocks(first);
    for (Index time = 0; time < blocks(first) + kGroup; ++time) {
      for (Index s = 0; s <= std::min(time, kGroup - 1); ++s) {
        const Index block = time - s;
        const Index row = first + s + 1 + block * kBandwidth;
        if (row >= n) continue;
        const Index place = slot + block * kGroup + kGroup - 1 - s;
        Reflection* here = chase_.data() + place;
        double* v = &chase_vectors_[place * kBandwidth];
        const double tau = step(band.data(), kStride, row, block > 0 ? here - kGroup : nullptr, v);
        *here = {v, tau, static_cast<int>(row), static_cast<int>(std::min(kBandwidth, n - row))};
      }
    }
    check_interrupt();
  }
  const auto is_identity = [](const Reflection& h) { return h.tau == 0; };
  chase_.erase(std::remove_if(chase_.begin(), chase_.end(), is_identity), chase_.end());
  diagonal_ = band.row(0).head(n);
  subdiagonal_ = band.row(1).head(n - 1);
}

}  // namespace gaussib::linalg
