// Running a recursive filter, and its text.
#include <algorithm>

#include "gaussib/filters.hpp"
#include "linalg/lyapunov.hpp"
#include "linalg/squarings.hpp"
#include "recursive/recursion.hpp"
#include "runtime/stack.hpp"
#include "runtime/text.hpp"

namespace gaussib {
namespace {

constexpr const char* kTextFormat = "gaussib-recursive-filter-1";

/// Calls use(samples) with a view's data as floats or doubles.
template <class AnyView, class Use>
void with_samples(const AnyView& view, const Use& use) {
  if (view.is_float) {
    use(static_cast<const float*>(view.data));
  } else {
    use(static_cast<const double*>(view.data));
  }
}

}  // namespace

struct RecursiveFilter::Shared {
  Matrix gain;
  Matrix feedback;
  Vector mean;
  Matrix feedback_rows = feedback.transpose();
  Index memory = 0;  // steps after which nothing is left of a state

  template <class Scalar>
  recursive::Pass<Scalar> pass_over(const Scalar* samples, Index time_stride, Index channel_stride,
                                    double* state, double* out, bool noisy) const {
    return {gain.data(), feedback_rows.data(), mean.data(), gain.rows(), gain.cols(), samples,
            time_stride, channel_stride,       state,       out,         gain.rows(), noisy};
  }
};

RecursiveFilter::RecursiveFilter(const MatrixIn& gain, const MatrixIn& feedback,
                                 const MatrixIn& mean)
    : state_(static_cast<std::size_t>(gain.rows)), output_(state_) {
  if (gain.size() == 0) {
    refuse("gain must have at least one state and one channel; found ", gain.rows, " x ",
           gain.cols);
  }
  if (feedback.rows != gain.rows || feedback.cols != gain.rows) {
    refuse("feedback must be ", gain.rows, " x ", gain.rows, ", as gain has ", gain.rows,
           " rows; found ", feedback.rows, " x ", feedback.cols);
  }
  if (mean.size() != 0 && mean.size() != gain.cols) {
    refuse("mean must have ", gain.cols, " entries, one per channel; found ", mean.size());
  }
  const auto shared =
      std::make_shared<Shared>(Shared{copy_of(gain), copy_of(feedback), Vector::Zero(gain.cols)});
  if (mean.size() != 0) shared->mean = copy_of(mean).reshaped();
  if (!shared->gain.allFinite()) refuse("gain holds NaN or infinity");
  if (!shared->feedback.allFinite()) refuse("feedback holds NaN or infinity");
  if (!shared->mean.allFinite()) refuse("mean holds NaN or infinity");
  const linalg::Squarings squarings(shared->feedback);
  if (!squarings.is_stable()) {
    refuse("feedback is unstable: its spectral radius is ",
           linalg::spectral_radius(shared->feedback), ", and must be below 1");
  }
  shared->memory = squarings.memory();
  shared_ = shared;
  gain_ = detail::Held::of(shared->gain);
  feedback_ = detail::Held::of(shared->feedback);
  mean_ = detail::Held::of(shared->mean);
}

void RecursiveFilter::advance(const MatrixIn& sample, bool noisy, Status* status) {
  const bool has_stepped = report_to(status, [&] {
    require_vector(sample, channels(), "sample");
    const Index stride = sample.cols == 1 ? sample.row_stride : sample.col_stride;
    with_samples(sample, [&](const auto* data) {
      recursive::advance(shared_->pass_over(data, 0, stride, state_.data(), output_.data(), noisy),
                         0, 1);
    });
  });
  if (!has_stepped) std::fill(output_.begin(), output_.end(), kNaN);
}

// A stable filter forgets, so a long trial is cut into pieces that each start a little early.
// Noise is overwritten as it is used, so a noisy trial stays whole.
void RecursiveFilter::run_trials(const StackView& trials, double* out, bool noisy,
                                 int threads) const {
  if (trials.cols != channels()) {
    refuse("series must have ", channels(), " channels, with time as the first axis; found ",
           trials.rows, " x ", trials.cols);
  }
  const Index length = trials.rows;
  if (length == 0) return;
  const Index block = 4 * chunk_size(0.3 * static_cast<double>(states() * (channels() + states())));
  const Index piece = noisy ? length : std::max(block, 16 * shared_->memory);
  const Index pieces = (length + piece - 1) / piece;
  const Offsets offsets(trials.shape, trials.shape, trials.strides);
  const auto run_piece = [&](const auto* data, Index trial, Index begin) {
    const Index end = std::min(length, begin + piece);
    Scratch work(states(), 2);
    work.setZero();
    const auto pass =
        shared_->pass_over(data + offsets(trial), trials.row_stride, trials.col_stride, work.data(),
                           out + trial * length * states(), noisy);
    auto warm_up = pass;  // Its outputs belong to another piece.
    warm_up.out = work.col(1).data();
    warm_up.out_stride = 0;
    recursive::advance(warm_up, std::max<Index>(begin - shared_->memory, 0), begin);
    for (Index t = begin; t < end; t += block) {
      if (t > begin) check_interrupt();
      recursive::advance(pass, t, std::min(end, t + block));
    }
  };
  parallel_for(count_of(trials.shape) * pieces, block / length + 1, threads,
               [&](Index first, Index last) {
                 with_samples(trials, [&](const auto* data) {
                   for (Index i = first; i < last; ++i)
                     run_piece(data, i / pieces, i % pieces * piece);
                 });
               });
}

void RecursiveFilter::write_impulse_response(Index length, detail::MatrixOut out) const {
  if (length < 0) refuse("length must be at least 0; found ", length);
  require_memory(2 * volume({length, states(), channels()}), "the response",
                 "ask for a shorter one");
  MatrixMap response = out.resize(states(), length * channels());
  if (length > 0) response.leftCols(channels()) = gain();
  // Each product doubles the ages that are known.
  Matrix leap = feedback();
  for (Index known = channels(); known < response.cols(); known *= 2) {
    const Index more = std::min(known, response.cols() - known);
    linalg::multiply(leap, linalg::Op::plain, response.leftCols(more), linalg::Op::plain,
                     response.middleCols(known, more));
    leap = linalg::times(leap, leap);
  }
}

std::string RecursiveFilter::to_text() const {
  return write_text(kTextFormat, {states(), channels()},
                    {strided(gain()), strided(feedback()), strided(mean().transpose())});
}

RecursiveFilter RecursiveFilter::read(std::istream& stream) {
  TextReader text(stream, kTextFormat, "filter");
  const Index states = text.size(1);
  const Index channels = text.size(1);
  const Matrix gain = text.matrix(states, channels);
  const Matrix feedback = text.matrix(states, states);
  const Matrix mean = text.matrix(1, channels);
  text.require_end();
  return {gain, feedback, mean};
}

}  // namespace gaussib
