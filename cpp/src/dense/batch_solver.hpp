// Fills a StoredSource: small problems one per SIMD lane, the others one per thread.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

#include "dense/solve.hpp"
#include "dense/stored.hpp"

namespace gaussib {

struct SmallJob {
  Index size_x;
  Index size_y;
  const Stack& cov_x;
  const Stack& cov_y;
  const Stack& cov_yx;
  SmallTolerances tolerances;
};

}  // namespace gaussib

#define GAUSSIB_KERNEL "dense/small_batch.inl"
#include "runtime/each_target.hpp"

namespace gaussib {

class BatchSolver {
 public:
  /// The views hold Σxᵀ, Σyᵀ and Σyx, and broadcast to `shape`.
  BatchSolver(const std::array<StackView, 3>& views, const Shape& shape, const Options& options)
      : views_(views),
        shape_(shape),
        options_(options),
        n_(views[0].rows),
        m_(views[1].rows),
        k_(std::min(n_, m_)),
        result_(std::make_shared<StoredSource>(views[0], views[1], views[2], shape,
                                               std::min(k_, options.modes), options.modes < k_,
                                               options.precision)),
        stacks_{&result_->x, &result_->y, &result_->yx},
        count_(count_of(shape)) {}

  /// With `in_lanes`, the small solver is tried first.
  std::shared_ptr<const Source> run(bool in_lanes) {
    // A stack with a matrix for every problem is copied chunk by chunk, while it is in cache.
    for (std::size_t i = 0; i < 3; ++i) {
      if (stacks_[i]->count() != count_) stacks_[i]->fill_all(views_[i], options_.threads);
    }
    const Index size = std::max(n_, m_);
    const double nanoseconds =
        10 + 0.3 * std::pow(static_cast<double>(size), 2) * static_cast<double>(k_ + 4);
    const Index chunk = round_up(chunk_size(nanoseconds), in_lanes ? simd::kMaxWidth : 1);
    parallel_for(count_, chunk, options_.threads, [&](Index begin, Index end) {
      if (in_lanes) {
        solve_in_lanes(begin, end);
        return;
      }
      copy_inputs(begin, end);
      for (Index problem = begin; problem < end; ++problem) solve_carefully(problem);
    });
    return result_;
  }

 private:
  static constexpr Index kPiece = 128;

  void copy_inputs(Index begin, Index end) {
    for (std::size_t i = 0; i < 3; ++i) {
      if (stacks_[i]->count() == count_) stacks_[i]->fill(views_[i], begin, end);
    }
  }

  void solve_in_lanes(Index begin, Index end) {
    const SmallJob job{n_,         m_,          result_->x,
                       result_->y, result_->yx, {std::max(n_, m_), options_.precision}};
    const bool alone = count_ == 1;
    const auto solve =
        alone ? baseline::solve_small_range<double, 0, 0> : GAUSSIB_DISPATCH(solve_small_batch);
    Buffer<> work(baseline::small_solver_work(n_, m_) * (alone ? 1 : simd::kMaxWidth));
    const Index most = std::min(kPiece, end - begin) * k_;
    Vector all(result_->is_truncated() ? most * (n_ + 2) : 0);
    std::array<SmallOutcome, kPiece> outcomes{};
    for (Index first = begin; first < end; first += kPiece) {
      const Index last = std::min(end, first + kPiece);
      const ModeArrays out = result_->is_truncated()
                                 ? ModeArrays{all.data(), &all[most], &all[2 * most]}
                                 : result_->modes_of(first);
      copy_inputs(first, last);
      solve(job, first, last, out, outcomes.data(), work.data());
      for (Index problem = first; problem < last; ++problem) {
        const SmallOutcome outcome = outcomes[static_cast<std::size_t>(problem - first)];
        if (outcome == SmallOutcome::solved) {
          result_->all_ranks[problem] = {static_cast<int>(n_), static_cast<int>(m_)};
          result_->routes[problem] = Route::small;
          if (result_->is_truncated()) keep_leading(problem, out.from(problem - first, n_, k_));
        } else if (outcome == SmallOutcome::impossible && options_.errors == Errors::nan) {
          mark_failed(problem);
        } else {
          solve_carefully(problem);
        }
      }
    }
  }

  void keep_leading(Index problem, const ModeArrays& all) {
    const Index kept = options_.modes;
    const ModeArrays out = result_->modes_of(problem);
    const Spectrum whole{all.correlations, all.eigenvalues, k_, {}};
    std::copy_n(all.correlations, kept, out.correlations);
    std::copy_n(all.eigenvalues, kept, out.eigenvalues);
    std::copy_n(all.vectors, kept * n_, out.vectors);
    result_->tails[problem] = {whole[kept], whole.information()};
  }

  void solve_carefully(Index problem) {
    try {
      const Covariances given = result_->covariances(problem);
      if (std::max(n_, m_) <= kMaxFixedSize) {
        keep(problem, BasicDenseSource<kMaxFixedSize, kMaxFixedSize>(given, options_.modes));
      } else {
        keep(problem, *solve_large(given, options_.modes, options_.threads));
      }
    } catch (const std::invalid_argument& error) {
      if (options_.errors == Errors::raise) refuse(problem_label(shape_, problem), error.what());
      mark_failed(problem);
    }
  }

  void keep(Index problem, const Source& solved) {
    copy_modes(solved, result_->sizes().modes, result_->modes_of(problem));
    result_->all_ranks[problem] = solved.ranks(0);
    result_->routes[problem] = solved.route(0);
    if (result_->is_truncated()) {
      result_->tails[problem] = {solved.spectrum(0).next, solved.information(0)};
    }
  }

  void mark_failed(Index problem) {
    const Index kept = result_->sizes().modes;
    const ModeArrays out = result_->modes_of(problem);
    std::fill_n(out.correlations, kept, kNaN);
    std::fill_n(out.eigenvalues, kept, kNaN);
    std::fill_n(out.vectors, kept * n_, kNaN);
    result_->all_ranks[problem] = {0, 0};
    result_->routes[problem] = Route::dense;
    if (result_->is_truncated()) result_->tails[problem] = {{}, kNaN};
  }

  const std::array<StackView, 3>& views_;
  const Shape& shape_;
  Options options_;
  Index n_;
  Index m_;
  Index k_;
  std::shared_ptr<StoredSource> result_;
  std::array<Stack*, 3> stacks_;
  Index count_;
};

}  // namespace gaussib
