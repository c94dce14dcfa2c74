#include "estimate/cross_validation.hpp"

#include <algorithm>
#include <functional>
#include <mutex>

#include "estimate/constants.hpp"
#include "estimate/distributions.hpp"
#include "estimate/projector.hpp"

namespace gaussib::estimator {
namespace {

Index modes_to_test(const Problem& problem, const PairedSource& whole) {
  const Spectrum spectrum = whole.spectrum(0);
  auto above = static_cast<Index>(problem.size() / kWindowsPerShrunkMode);
  if (!problem.is_shrunk()) {
    const double a = whole.ranks(0).x / problem.size();
    const double b = whole.ranks(0).y / problem.size();
    const double edge = std::sqrt(a * (1 - b)) + std::sqrt(b * (1 - a));  // Wachter (1980)
    for (above = 0; spectrum[above].correlation > edge;) ++above;
  }
  return std::min(spectrum.count, above + kSpareModes);
}

/// Reverses the order of X's samples along the rows, between a result's order and that of the sums.
template <class Dense>
void reverse_samples(Dense&& a, Index channels) {
  for (Index top = 0, bottom = a.rows() - channels; top < bottom;
       top += channels, bottom -= channels) {
    a.middleRows(top, channels).swap(a.middleRows(bottom, channels));
  }
}

/// What one fold's training gives. X is oldest sample first, as in the sums.
struct Trained {
  ModePairs pairs;
  Vector correlations;
  Vector strengths;     // z, or NaN where rounding hides λ
  Matrix sum_of_pairs;  // empty if no further mode is needed
  Vector mean_x;        // These two are less the summary's level.
  Vector mean_y;
  double further_squares = 0;
  double further_nats = 0;
  double variance = 0;
  double windows = 0;
};

/// Fills the rows of one fold's blocks.
class FoldTest {
 public:
  FoldTest(const Problem& problem, const Folds& folds, const Folds::Fold& fold)
      : problem_(problem), folds_(folds), fold_(fold), work_(stacking()) {
    const auto inverse = [](const ConstView& cov) -> Vector {
      const auto variances = cov.diagonal().array();
      const auto varying = static_cast<double>((variances > 0).count());
      return (variances > 0).select(1 / (varying * variances), 0);
    };
    loudness_x_ = inverse(problem.whole().x);
    loudness_y_ = inverse(problem.whole().y);
  }

  /// prepare() solves the whole recording, if no other thread has yet, and sizes the tables.
  void run(const std::function<void()>& prepare, const Matrix& patterns, CrossValidation& out) {
    Trained trained = train(prepare, out);
    const Matrix overlaps = linalg::inner_products(patterns, trained.pairs.x);
    reverse_samples(trained.pairs.x, stacking().channels_x());
    reverse_samples(trained.sum_of_pairs.transpose(), stacking().channels_x());
    reverse_samples(trained.mean_x, stacking().channels_x());
    reverse_samples(loudness_x_, stacking().channels_x());
    Projector projector(trained.pairs, trained.sum_of_pairs);
    std::optional<Projector::Moments> added;
    if (std::optional<Problem::Addition> more = problem_.addition()) {
      added = projector.second_moments(more->x, more->y, more->yx);
    }
    for (const Index block : fold_.held) hold_out(block, trained, projector, added, out);
    if (!problem_.is_shrunk()) limit_loud_blocks(out);
    match(overlaps, out);
  }

 private:
  const Stacking& stacking() const { return problem_.summary().stacking(); }

  Trained train(const std::function<void()>& prepare, const CrossValidation& out) {
    std::vector<Index> slots;
    slots.reserve(fold_.training.size());
    for (const Index block : fold_.training) slots.push_back(folds_.slot(block));
    Trained trained;
    const PairedSource solved = [&] {
      const WindowCovariances cov = problem_.part(slots, work_);
      const Vector& level = problem_.summary().level();
      const auto level_of = [&](const Strip& strip, Index steps) {
        return level.segment(strip.column, strip.channels).replicate(steps, 1);
      };
      trained.mean_x = cov.mean_x - level_of(stacking().strip_x(), problem_.windows().past);
      trained.mean_y = cov.mean_y - level_of(stacking().strip_y(), problem_.windows().future);
      trained.variance = loudness_x_.dot(cov.x.diagonal()) + loudness_y_.dot(cov.y.diagonal());
      trained.windows = cov.counts.effective();
      return PairedSource(cov.view(), kAllModes, 0, &trained.sum_of_pairs);
    }();
    prepare();
    const Index tested = out.tested();
    const Spectrum spectrum = solved.spectrum(0);
    trained.pairs = solved.pairs(tested);
    trained.correlations.resize(tested);
    trained.strengths.resize(tested);
    for (Index i = 0; i < tested; ++i) {
      trained.correlations[i] = spectrum[i].correlation;
      trained.strengths[i] = spectrum[i].eigenvalue > 0 ? fisher(spectrum[i]) : kNaN;
    }
    if (problem_.is_shrunk() || spectrum[tested].correlation == 0) {
      trained.sum_of_pairs.resize(0, 0);
      return trained;
    }
    solved.to_sum_of_pairs(trained.sum_of_pairs);
    for (Index i = tested; i < spectrum.count; ++i) {
      trained.further_squares += spectrum[i].squared_correlation();
      trained.further_nats -= std::log(std::max(spectrum[i].eigenvalue, kEpsilon)) / 2;
    }
    return trained;
  }

  void hold_out(Index block, const Trained& trained, Projector& projector,
                const std::optional<Projector::Moments>& added, CrossValidation& out) {
    const Index n = trained.mean_x.size();
    const Index m = trained.mean_y.size();
    const Index first_x = stacking().slot_x(problem_.windows().past - 1);
    const Index first_y = stacking().slot_y(0);
    work_.clear();
    work_.add(problem_.summary().block(folds_.slot(block)));
    const double weight = work_.counts().weight;
    Expanded sums = work_.expand();
    if (first_y < first_x + n)
      linalg::mirror_lower(sums.products);  // Σyx reaches above the diagonal.
    auto x = sums.products.block(first_x, first_x, n, n);
    auto y = sums.products.block(first_y, first_y, m, m);
    const Projector::Moments& raw =
        projector.second_moments(x, y, sums.products.block(first_y, first_x, m, n));

    // The block's mean about the level, and about the training's mean.
    Scratch means_x(n, 2);
    Scratch means_y(m, 2);
    means_x.col(0) = sums.sums.segment(first_x, n) / weight;
    means_y.col(0) = sums.sums.segment(first_y, m) / weight;
    means_x.col(1) = means_x.col(0) - trained.mean_x;
    means_y.col(1) = means_y.col(0) - trained.mean_y;
    const Projector::Means& means = projector.means(means_x, means_y);
    const auto p = means.p.transpose().array();
    const auto q = means.q.transpose().array();

    out.trained.row(block) = trained.strengths;
    out.mean_p.row(block) = p.row(1);
    out.mean_q.row(block) = q.row(1);
    out.var_p.row(block) = (raw.pp.array().transpose() / weight - p.row(0).square()).max(0.0);
    out.var_q.row(block) = (raw.qq.array().transpose() / weight - q.row(0).square()).max(0.0);
    out.cov_pq.row(block) = raw.pq.array().transpose() / weight - p.row(0) * q.row(0);
    const auto loudness = [&](const Vector& weights, const auto& products, const Scratch& of_side) {
      return weights.dot(products.diagonal() / weight - of_side.col(0).cwiseAbs2() +
                         of_side.col(1).cwiseAbs2());
    };
    double variance = loudness(loudness_x_, x, means_x) + loudness(loudness_y_, y, means_y);
    if (added) {
      out.var_p.row(block) += added->pp.array().transpose();
      out.var_q.row(block) += added->qq.array().transpose();
      out.cov_pq.row(block) += added->pq.array().transpose();
    }
    if (const auto& more = problem_.addition()) {
      variance += loudness_x_.dot(more->x.diagonal()) + loudness_y_.dot(more->y.diagonal());
    }
    out.loudness[block] =
        trained.variance > 0 ? std::max(variance / trained.variance, kEpsilon) : 1;
    out.training[block] = trained.windows;

    if (trained.sum_of_pairs.size() == 0) return;
    const auto of_tested = [&](const auto& row) { return trained.correlations.dot(row.matrix()); };
    const double within = raw.all / weight - means.all[0] + (added ? added->all : 0) -
                          of_tested(out.cov_pq.row(block));
    out.further_scores[block] = within + (means.all[1] - of_tested(p.row(1) * q.row(1)));
    out.further_squares[block] = trained.further_squares;
    out.further_nats[block] = trained.further_nats;
  }

  // An event that the training never saw can dwarf all else along its modes, though the whole's
  // steer clear of it. So where a block outweighs the whole training, and not by being loud in
  // every direction, it counts as an ordinary block.
  void limit_loud_blocks(CrossValidation& out) const {
    for (const Index block : fold_.held) {
      const double most =
          std::max(1 / folds_.shares()[block], kAlike * kAlike * out.loudness[block]);
      for (Index i = 0; i < out.tested(); ++i) {
        const double variance = std::max(out.var_p(block, i) + std::pow(out.mean_p(block, i), 2),
                                         out.var_q(block, i) + std::pow(out.mean_q(block, i), 2));
        if (variance <= most) continue;
        for (Table* table : {&out.var_p, &out.var_q, &out.cov_pq}) (*table)(block, i) /= variance;
        for (Table* table : {&out.mean_p, &out.mean_q}) (*table)(block, i) /= std::sqrt(variance);
      }
    }
  }

  // Puts the fold's modes in the order of the whole's. They pair off by direction, closest first,
  // since a mode that lives in one fold shifts the ranks of all that follow it.
  void match(Matrix overlaps, CrossValidation& out) const {
    const Index tested = out.tested();
    Vector variances = Vector::Constant(tested, 1 - folds_.shares()(fold_.held).sum());
    for (const Index block : fold_.held) {
      variances += folds_.shares()[block] *
                   (out.var_p.row(block) + out.mean_p.row(block).square()).matrix().transpose();
    }
    overlaps *= variances.cwiseSqrt().cwiseInverse().asDiagonal();

    // A pair that is each other's closest is taken by the greedy order too, so no sort is needed.
    Matrix sizes = overlaps.cwiseAbs();
    std::vector<Index> partners(static_cast<std::size_t>(tested), -1);
    for (Index matched = 0, j = 0, i = 0, closest = 0; matched < tested;) {
      if (sizes.col(j).maxCoeff(&i) < 0) {
        j = (j + 1) % tested;
      } else if (sizes.row(i).maxCoeff(&closest) > sizes(i, j)) {
        j = closest;
      } else {
        partners[static_cast<std::size_t>(i)] = j;
        sizes.row(i).setConstant(-1);
        sizes.col(j).setConstant(-1);
        ++matched;
      }
    }
    Column row(tested);
    for (const Index block : fold_.held) {
      for (Table* table :
           {&out.trained, &out.mean_p, &out.mean_q, &out.var_p, &out.var_q, &out.cov_pq}) {
        row = table->row(block);
        for (Index i = 0; i < tested; ++i)
          (*table)(block, i) = row[partners[static_cast<std::size_t>(i)]];
      }
      for (Index i = 0; i < tested; ++i) {
        if (std::isnan(out.trained(block, i)))
          out.trained(block, i) = fisher(out.whole->spectrum(0)[i]);
        if (overlaps(i, partners[static_cast<std::size_t>(i)]) >= 0) continue;
        out.mean_p(block, i) *= -1;
        out.mean_q(block, i) *= -1;
      }
    }
  }

  const Problem& problem_;
  const Folds& folds_;
  const Folds::Fold& fold_;
  Block work_;
  Vector loudness_x_;  // weights that make the whole recording's variances add up to 1
  Vector loudness_y_;
};

}  // namespace

CrossValidation::CrossValidation(const Problem& problem, const Folds& folds) {
  const Index blocks = folds.blocks();
  for (Column* column :
       {&further_scores, &further_squares, &further_nats, &loudness, &training, &usage}) {
    column->setZero(blocks);
  }
  std::mutex mutex;
  Matrix patterns;
  const std::function<void()> prepare = [&] {
    const std::scoped_lock lock(mutex);
    if (whole) return;
    auto solved = std::make_unique<PairedSource>(problem.whole().view());
    pairs = solved->pairs(modes_to_test(problem, *solved));
    patterns = linalg::times(problem.whole().x, pairs.x);
    for (Table* table : {&trained, &mean_p, &mean_q, &var_p, &var_q, &cov_pq}) {
      table->resize(blocks, pairs.x.cols());
    }
    whole = std::move(solved);
  };

  // Folds run side by side, unless they are too small to pay for a thread, or so large that a solve
  // keeps all the threads busy, in a fraction of the memory.
  const auto tasks = static_cast<Index>(folds.folds().size()) + 1;
  const Index size = std::max(problem.whole().x.rows(), problem.whole().y.rows());
  const Index chunk = size > 24 && size <= 2048 ? 1 : tasks;
  parallel_for(tasks, chunk, 0, [&](Index begin, Index end) {
    for (Index task = begin; task < end; ++task) {
      if (task == 0) {
        prepare();
      } else {
        FoldTest(problem, folds, folds.folds()[static_cast<std::size_t>(task - 1)])
            .run(prepare, patterns, *this);
      }
    }
  });
  const Vector& shares = folds.shares();
  mean_loudness = (shares.array() * loudness).sum();
  for (const Folds::Fold& fold : folds.folds()) {
    const double factor = shares(fold.held).sum() / shares(fold.training).sum();
    for (const Index block : fold.training) usage[block] += factor * shares[block];
  }
}

}  // namespace gaussib::estimator
