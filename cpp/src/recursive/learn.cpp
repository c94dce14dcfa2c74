// From many starts to one minimum: rough descents tell the basin of the best filter from the
// others, and the best of them is followed to its end.
#include <algorithm>
#include <cmath>
#include <vector>

#include "recursive/lbfgs.hpp"
#include "recursive/search.hpp"
#include "recursive/starts.hpp"

namespace gaussib::recursive {
namespace {

/// A descent from each start, to its end or for `most_steps`.
std::vector<Lbfgs> descend(const Search& search, const std::vector<Vector>& starts,
                           double least_gain, Index most_steps) {
  const auto count = static_cast<Index>(starts.size());
  require_memory(2 * volume({Lbfgs::kMemory, search.size(), count}), "the search",
                 "use fewer restarts or states");
  const SerialBlas serial;
  const auto objective = [&search](const Vector& point, Vector& gradient) {
    return search.evaluate(point, gradient);
  };
  std::vector<Lbfgs> descents;
  descents.reserve(starts.size());
  for (const Vector& start : starts) descents.emplace_back(objective, start, least_gain);
  // Rounds of about a tenth of a second, so that an interrupt does not wait for a whole descent.
  const Index round = 1 + static_cast<Index>(1e8 / search.state().nanoseconds());
  const auto is_running = [](const Lbfgs& descent) { return !descent.has_ended(); };
  for (Index steps = 0;
       steps < most_steps && std::any_of(descents.begin(), descents.end(), is_running);) {
    steps = std::min(steps + round, most_steps);
    parallel_for(count, 1, 0,
                 [&](Index i, Index /*end*/) { descents[static_cast<std::size_t>(i)].run(steps); });
  }
  return descents;
}

struct Place {
  Vector point;
  double value;
};

/// The two stages. Their gains are in units of `scale`: a bit of rate - β relevance, or less if all
/// of it is.
struct Stages {
  const Search& search;
  double scale;
  const RecursiveOptions& options;

  /// Adds the ends of rough descents to `ends`, which stay sorted with the best first.
  void add_ends(const std::vector<Vector>& starts, double gain, std::vector<Place>& ends) const {
    const Index steps = std::min<Index>(300, options.max_iterations);
    for (const Lbfgs& end : descend(search, starts, gain * scale, steps)) {
      ends.push_back({end.point(), end.value()});
    }
    std::stable_sort(ends.begin(), ends.end(),
                     [](const Place& a, const Place& b) { return a.value < b.value; });
  }

  /// The best end from the given starts and from drawn ones, which are added `restarts` at a time
  /// until as many have ended at the best value.
  template <class Draw>
  Place choose_basin(std::vector<Vector> starts, const Draw& draw) const {
    constexpr int kMostBatches = 5;
    constexpr std::size_t kFinalists = 4;
    constexpr double kSameValue = 1e-3;
    const auto last = static_cast<std::size_t>(std::max<Index>(options.restarts - 1, 0));
    std::vector<Place> ends;
    for (int batch = 0; batch < kMostBatches; ++batch) {
      for (Index i = 0; i < options.restarts; ++i) starts.push_back(draw());
      add_ends(starts, 3e-6, ends);
      starts.clear();
      if (ends[last].value <= ends[0].value + kSameValue * scale) break;
    }
    // On a plateau, a rough descent ends before it is clear which way is best.
    ends.resize(std::min(ends.size(), kFinalists));
    for (const Place& finalist : ends) starts.push_back(finalist.point);
    add_ends(starts, 1e-8, ends);
    return ends[0];
  }

  /// Moves on until a fresh descent gains nothing, and tells whether that is at a minimum.
  bool polish(Place& place) const {
    constexpr double kSettled = 1e-6;
    for (Index left = options.max_iterations; left > 0;) {
      const Lbfgs end = descend(search, {place.point}, 5e-9 * scale, left)[0];
      const double gain = place.value - end.value();
      place = {end.point(), end.value()};
      left -= std::max<Index>(end.steps(), 1);
      if (gain <= kSettled * scale + 1e-12 * std::abs(place.value)) return !is_blocked(place.point);
    }
    return false;
  }

  /// Whether a short step down the gradient reaches filters that cannot be scored.
  bool is_blocked(const Vector& point) const {
    Vector gradient;
    if (search.evaluate(point, gradient) >= Search::kWall) return true;
    const Vector nudged = point - 1e-3 * point.norm() * gradient.normalized();
    return search.evaluate(nudged, gradient) >= Search::kWall;
  }
};

void validate(const RecursiveOptions& options) {
  constexpr Index kMostRestarts = 10000;
  if (options.restarts < 0 || options.restarts > kMostRestarts) {
    refuse("restarts must be at most ", kMostRestarts, ", and not negative; found ",
           options.restarts);
  }
  if (options.max_iterations < 1) {
    refuse("max_iterations must be at least 1; found ", options.max_iterations);
  }
}

/// The filter at the end of a search, with the gain that was asked for.
LearnedRecursiveFilter result_at(const Search& search, const Vector& point, bool converged) {
  constexpr double kScorableRate = 14;  // Rounding keeps no filter below this many bits.
  const RecursiveProblem& problem = search.state().problem;
  const Target target = search.state().target;
  const bool at_beta = target.axis == Axis::beta;
  try {
    RecursiveFilter filter = search.filter(point);
    const double beta = at_beta ? target.value : search.beta(point);
    // Against a window the rate has a ceiling, and that of the best filter may be lower, or
    // may be the rate itself to rounding.
    if (!at_beta && (target.value > kScorableRate ||
                     problem.state().covariances_of(filter).scale_for_rate(target.value).second)) {
      filter = problem.at_rate(filter, Rate(target.value));
    }
    return {filter, problem.score(filter), beta, converged};
  } catch (const std::invalid_argument&) {
    refuse(at_beta ? "beta = " : "rate = ", target.value,
           " asks for a sharper code than double precision can score; ask for less, or give the "
           "process sensor noise or a longer time step");
  }
}

}  // namespace

void write_screen(const Search& search, const MatrixIn& starts, double least_gain, Index most_steps,
                  int threads, detail::MatrixOut ends, detail::MatrixOut objectives) {
  const ThreadLimit limit(threads);
  const Matrix given = copy_of(starts);
  MatrixMap points = ends.resize(given.rows(), given.cols());
  MatrixMap values = objectives.resize(given.cols(), 1);
  const std::vector<Vector> columns(given.colwise().begin(), given.colwise().end());
  Index i = 0;
  for (const Lbfgs& end : descend(search, columns, least_gain, most_steps)) {
    points.col(i) = end.point();
    values(i++) = end.value();
  }
}

}  // namespace gaussib::recursive

namespace gaussib {

LearnedRecursiveFilter learn_recursive(const RecursiveProblem& problem, Target target,
                                       const RecursiveOptions& options) {
  using recursive::Search;
  if (target.axis == Axis::relevance) refuse("a recursive filter is learned at a beta or a rate");
  recursive::validate(options);
  const Index states = options.states;
  problem.state().require_size(states);
  const ThreadLimit limit(options.threads);
  const auto best = problem.bound().encoder(target);
  const auto silence = [&](bool converged) {
    const RecursiveFilter filter(Matrix::Zero(states, problem.state().process.channels()),
                                 Matrix::Zero(states, states));
    return LearnedRecursiveFilter{filter, problem.score(filter), best.beta(), converged};
  };
  if (best.dimension() == 0 || best.relevance() == 0) return silence(true);

  // The bound's encoder sets the units of the gain and of the objective, and the starts' rate.
  const Vector& alphas = best.alphas();
  const Vector nats = alphas.array().square().log1p();
  const auto leading = [&](Index count) { return nats.head(std::min(count, nats.size())); };
  const double rate = 0.5 / kLn2 * leading(states * problem.state().outputs).sum();
  const double cost = target.axis == Axis::beta ? best.rate() / best.beta() : 0;
  const Search search(problem, states, target, std::sqrt(std::expm1(leading(states).mean())));
  const recursive::Stages stages{search, std::min(1 / best.beta(), best.relevance() - cost),
                                 options};

  recursive::Starts starts(problem.state(), states, options.seed);
  std::vector<RecursiveFilter> filters = starts.closed_form(alphas);
  if (options.start != nullptr && !options.start->gain().isZero(0)) {
    filters.push_back(*options.start);
  }
  std::vector<Vector> given;
  Vector gradient;
  bool converged = true;
  for (const RecursiveFilter& filter : filters) {
    given.push_back(search.point_of(filter, rate));
    // A start that cannot be scored may be the one that leads to the optimum.
    converged = converged && search.evaluate(given.back(), gradient) < Search::kWall;
  }
  auto place = stages.choose_basin(given, [&] { return search.point_of(starts.random(), rate); });
  converged = stages.polish(place) && converged;
  // So few states may need a larger β than the bound does to be of any use.
  if (place.value >= 0 && place.value < Search::kWall) return silence(converged);
  return recursive::result_at(search, place.point, converged);
}

}  // namespace gaussib
