// Whether held-out correlations can be told from noise, judged by how they vary between blocks.
#pragma once

#include "estimate/cross_validation.hpp"

namespace gaussib::estimator {

/// One tested mode, with its held-out blocks pooled.
struct HeldOutMode {
  double trained = 0;  // z in training
  double var_p = 0;    // These three are about the training's means.
  double var_q = 0;
  double cov_pq = 0;
  double correlation = 0;
  double strength = 0;  // z of that
  double error = 0;     // of the correlation, were it noise
  double p_value = 1;
  double widening = 1;  // by which shared drift multiplies a variance that the blocks show

  /// The estimate of z²: training overstates z by as much as held-out windows understate it.
  double square() const { return trained * strength; }
};

/// The second moments of every block about its training's means, blocks x modes.
struct BlockMoments {
  explicit BlockMoments(const CrossValidation& cv)
      : pp(cv.var_p + cv.mean_p.square()),
        qq(cv.var_q + cv.mean_q.square()),
        pq(cv.cov_pq + cv.mean_p * cv.mean_q) {}

  Table pp;
  Table qq;
  Table pq;
};

/// The modes that did not pass alone, as one.
struct Pool {
  Column scores;       // Σ ρ pq in each block, whose mean estimates the true Σ ρ²
  double squares = 0;  // that estimate
  double p_value = 1;
};

/// The tests of a recording's modes.
class Significance {
 public:
  Significance(const Problem& problem, const Folds& folds, const CrossValidation& cv);

  const BlockMoments& moments() const { return moments_; }
  const std::vector<HeldOutMode>& modes() const { return modes_; }
  const HeldOutMode& mode(Index i) const { return modes_[static_cast<std::size_t>(i)]; }

  /// The modes that pass alone, ascending.
  const std::vector<Index>& passed() const { return passed_; }
  bool has_passed(Index mode) const;

  /// Each block's own correlation of a mode, in which a loud block counts no more than another.
  Column own_correlations(Index mode) const;

  /// Tests all the other modes together, for a Σ ρ² above `leaked`.
  Pool pool(double leaked) const;
  bool passes(const Pool& pool) const { return pool.p_value < first_level_ && pool.squares > 0; }

  /// A correlation of held-out sums, under kLeastVariance.
  double correlation(double pq, double pp, double qq) const;

 private:
  struct Drift {
    double variance = 0;  // of the mean, from the blocks' means, if those were independent
    double factor = 1;    // by which their persistence multiplies that
  };
  struct Test {
    double t;
    double degrees;
    double error;
    double widening;
  };

  void test_mode(Index i);
  Test test(const Column& values, Drift drift) const;
  Column scales(Index mode, const Column& pp, const Column& qq) const;
  Column residual_means(Index mode) const;
  double drift_factor(Index mode) const;

  const Problem& problem_;
  const Folds& folds_;
  const CrossValidation& cv_;
  BlockMoments moments_;
  Column shares_;
  double first_level_;
  std::vector<HeldOutMode> modes_;
  std::vector<Index> passed_;
};

/// The correlation of neighbouring blocks' values, from 0 to 1, without its bias in a short series.
double persistence(const Column& values);

}  // namespace gaussib::estimator
