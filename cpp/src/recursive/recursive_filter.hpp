// The filter y[t] = C (z[t] - mean) + D y[t-1] + ξ[t], where ξ has unit covariance.
#pragma once

#include <istream>
#include <locale>
#include <random>
#include <sstream>
#include <string>
#include <utility>

#include "linalg/lyapunov.hpp"
#include "recursive/powers.hpp"
#include "recursive/recursion.hpp"
#include "runtime/stack.hpp"

namespace gaussib {

/// `step` streams and never allocates; `run` takes a whole series, and leaves the stream alone.
/// Both start from rest. A sample with NaN is a gap: its output is NaN, and the filter starts anew.
class RecursiveFilter {
 public:
  /// gain is C (states x channels) and feedback is D. An empty mean is zero.
  RecursiveFilter(Matrix gain, Matrix feedback, const ConstVectorView& mean = Vector())
      : gain_(std::move(gain)), feedback_(std::move(feedback)), mean_(mean) {
    if (gain_.size() == 0) {
      refuse("gain must have at least one state and one channel; found ", states(), " x ",
             channels());
    }
    if (feedback_.rows() != states() || feedback_.cols() != states()) {
      refuse("feedback must be ", states(), " x ", states(), ", as gain has ", states(),
             " rows; found ", feedback_.rows(), " x ", feedback_.cols());
    }
    if (mean_.size() == 0) mean_ = Vector::Zero(channels());
    if (mean_.size() != channels()) {
      refuse("mean must have ", channels(), " entries, one per channel; found ", mean_.size());
    }
    if (!gain_.allFinite()) refuse("gain holds NaN or infinity");
    if (!feedback_.allFinite()) refuse("feedback holds NaN or infinity");
    if (!mean_.allFinite()) refuse("mean holds NaN or infinity");
    const recursive::Powers powers(feedback_);
    if (!powers.is_stable()) {
      refuse("feedback is unstable: its spectral radius is ", linalg::spectral_radius(feedback_),
             ", and must be below 1");
    }
    feedback_rows_ = feedback_.transpose();
    memory_ = powers.memory();
    state_ = output_ = Vector::Zero(states());
  }

  const Matrix& gain() const { return gain_; }
  const Matrix& feedback() const { return feedback_; }
  const Vector& mean() const { return mean_; }
  Index states() const { return gain_.rows(); }
  Index channels() const { return gain_.cols(); }

  /// The next output, without noise; valid until the next call.
  const Vector& step(const ConstVectorView& sample) { return advance(sample, false); }

  /// The same, with unit noise drawn from a standard random engine.
  template <class Engine>
  const Vector& step(const ConstVectorView& sample, Engine& engine) {
    draw_noise(output_, engine);
    return advance(sample, true);
  }

  void reset() { state_.setZero(); }

  /// From time x channels to time x states, without noise.
  Matrix run(const ConstView& series, int threads = 0) const {
    Matrix out(states(), series.rows());
    run_trials(StackView::of(series), out.data(), false, threads);
    return out.transpose();
  }

  /// The same, with noise.
  template <class Engine, class = typename Engine::result_type>
  Matrix run(const ConstView& series, Engine& engine) const {
    Matrix out(states(), series.rows());
    draw_noise(out, engine);
    run_trials(StackView::of(series), out.data(), true, 1);
    return out.transpose();
  }

  /// Runs each time x channels matrix of `trials`. `out` is row-major (trial, time, state), and
  /// holds ξ beforehand if `noisy`.
  void run_trials(const StackView& trials, double* out, bool noisy, int threads) const {
    if (trials.cols != channels()) {
      refuse("series must have ", channels(), " channels, with time as the first axis; found ",
             trials.rows, " x ", trials.cols);
    }
    if (trials.is_float) {
      run_pieces(static_cast<const float*>(trials.data), trials, out, noisy, threads);
    } else {
      run_pieces(static_cast<const double*>(trials.data), trials, out, noisy, threads);
    }
  }

  /// Dʲ C for each age j below `length`, side by side: states x (length channels).
  Matrix impulse_response(Index length) const {
    if (length < 0) refuse("length must be at least 0; found ", length);
    require_memory(2 * volume({length, gain_.size()}), "the response", "ask for a shorter one");
    Matrix response(states(), length * channels());
    if (length > 0) response.leftCols(channels()) = gain_;
    // Each product doubles the ages that are known.
    Matrix leap = feedback_;
    for (Index known = channels(); known < response.cols(); known *= 2) {
      const Index more = std::min(known, response.cols() - known);
      linalg::multiply(leap, linalg::Op::plain, response.leftCols(more), linalg::Op::plain,
                       response.middleCols(known, more));
      leap = linalg::times(leap, leap);
    }
    return response;
  }

  /// The coefficients to the last bit: a header, the two sizes, then C, D and the mean by rows.
  std::string to_text() const {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    const Eigen::IOFormat exact(17, Eigen::DontAlignCols, " ", "\n", "", "", "", "\n");
    text << kHeader << '\n' << states() << ' ' << channels() << '\n';
    text << gain_.format(exact) << feedback_.format(exact) << mean_.transpose().format(exact);
    return text.str();
  }

  /// Reads the whole of a stream that holds to_text().
  static RecursiveFilter read(std::istream& stream) {
    std::stringstream text;
    text.imbue(std::locale::classic());
    text << stream.rdbuf();
    const auto length = static_cast<double>(text.tellp());
    std::string header;
    Index states = 0;
    Index channels = 0;
    text >> header >> states >> channels;
    if (header != kHeader || states < 1 || channels < 1) {
      refuse("a filter's text must start with ", kHeader, " and its two sizes; found \"",
             header.substr(0, 40), '"');
    }
    const auto read_matrix = [&](Index rows, Index cols) {
      const bool fits = volume({rows, cols}) < length;
      Matrix transposed(fits ? cols : 0, fits ? rows : 0);
      for (double& entry : transposed.reshaped()) text >> entry;
      if (!fits || !text) refuse("the filter's text is cut short, or holds more than numbers");
      return Matrix(transposed.transpose());
    };
    Matrix gain = read_matrix(states, channels);
    Matrix feedback = read_matrix(states, states);
    const Matrix mean = read_matrix(channels, 1);
    // Without its last line end, the last number may have lost digits.
    if (text.eof() || text >> header) refuse("the filter's text is cut short, or runs on");
    return {std::move(gain), std::move(feedback), mean.col(0)};
  }

 private:
  static constexpr const char* kHeader = "gaussib-recursive-filter-1";

  template <class Scalar>
  recursive::Pass<Scalar> pass_over(const Scalar* samples, Index time_stride, Index channel_stride,
                                    double* state, double* out, bool noisy) const {
    return {gain_.data(), feedback_rows_.data(), mean_.data(), states(), channels(), samples,
            time_stride,  channel_stride,        state,        out,      states(),   noisy};
  }

  template <class Dense, class Engine>
  static void draw_noise(Dense& noise, Engine& engine) {
    for (double& entry : noise.reshaped()) entry = std::normal_distribution<double>()(engine);
  }

  const Vector& advance(const ConstVectorView& sample, bool noisy) {
    if (sample.size() != channels()) {
      refuse("sample must have ", channels(), " channels; found ", sample.size());
    }
    recursive::advance(pass_over(sample.data(), 0, 1, state_.data(), output_.data(), noisy), 0, 1);
    return output_;
  }

  // A stable filter forgets, so a long trial is cut into pieces that each start a little early.
  // Noise is overwritten as it is used, so a noisy trial stays whole.
  template <class Scalar>
  void run_pieces(const Scalar* data, const StackView& trials, double* out, bool noisy,
                  int threads) const {
    if (trials.rows == 0) return;
    const Index length = trials.rows;
    const Index block = 4 * chunk_size(0.3 * static_cast<double>(gain_.size() + feedback_.size()));
    const Index piece = noisy ? length : std::max(block, 16 * memory_);
    const Index pieces = (length + piece - 1) / piece;
    const Offsets offsets(trials.shape, trials.shape, trials.strides);
    const auto run_some = [&](Index first, Index last) {
      Scratch work(states(), 2);
      for (Index job = first; job < last; ++job) {
        const Index trial = job / pieces;
        const Index begin = job % pieces * piece;
        const Index end = std::min(length, begin + piece);
        const auto pass = pass_over(data + offsets(trial), trials.row_stride, trials.col_stride,
                                    work.data(), out + trial * length * states(), noisy);
        auto warm_up = pass;  // Its outputs belong to another piece.
        warm_up.out = work.col(1).data();
        warm_up.out_stride = 0;
        work.setZero();
        recursive::advance(warm_up, std::max<Index>(begin - memory_, 0), begin);
        for (Index t = begin; t < end; t += block) {
          if (t > begin) check_interrupt();
          recursive::advance(pass, t, std::min(end, t + block));
        }
      }
    };
    parallel_for(count_of(trials.shape) * pieces, block / length + 1, threads, run_some);
  }

  Matrix gain_;
  Matrix feedback_;
  Matrix feedback_rows_;  // its transpose
  Vector mean_;
  Index memory_ = 0;
  Vector state_;
  Vector output_;
};

}  // namespace gaussib
