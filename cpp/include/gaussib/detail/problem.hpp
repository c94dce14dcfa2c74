// A solved problem as the compiled library sees it, and the two ways to own one.
#pragma once

#include <array>
#include <memory>

#include "gaussib/curve.hpp"
#include "gaussib/route.hpp"
#include "gaussib/status.hpp"

namespace gaussib {

// The library's own types.
class Source;
struct Layout;
struct Spectrum;

namespace detail {

/// What every solved problem knows without computing.
struct Outline {
  Index size_x;
  Index size_y;
  Index modes;
  int rank_x;
  int rank_y;
  Route route;
};

/// A view of one problem of a source or, if there is no source, of a FixedProblem's numbers.
struct GAUSSIB_API ProblemView {
  Outline outline;
  const double* correlations;
  const double* eigenvalues;
  const double* numbers;
  const Source* source;
  Index index;
  const Layout* layout;  // null if X is one sample, and nothing has a mean

  Spectrum spectrum() const;
  Index past() const;
  Held mean_x() const;
  Held mean_y() const;
  double information() const;
  void write_critical_betas(double* out) const;
  void write_vectors(Index count, MatrixOut rows) const;
  void write_patterns(MatrixOut rows) const;
  Point point(Target target, Status* status) const;
  void write_curve(Axis axis, const MatrixView& values, const CurveArrays& out) const;
  void write_plot_curve(const CurveArrays& out) const;
  Point write_encoder(Target target, MatrixOut alphas, MatrixOut columns, Status* status) const;
  Score score(const MatrixView& matrix, const MatrixView& noise_cov, Status* status) const;
  double gain_for_rate(const MatrixView& matrix, double rate) const;
};

/// A view of an optimal encoder.
struct GAUSSIB_API EncoderView {
  enum class Covariance : std::uint8_t { t, tx, ty, x_given_t, y_given_t };

  ProblemView problem;
  Point point;
  const double* alphas;
  const double* columns;  // Aᵀ

  void write(Covariance which, MatrixOut out) const;
  void encode(const MatrixView& x, MatrixOut t, Status* status) const;
  void predict(const MatrixView& t, MatrixOut y, Status* status) const;
  void reconstruct(const MatrixView& t, MatrixOut x, Status* status) const;
  void transform(const MatrixView& series, int threads, MatrixOut out) const;
};

/// One problem of a source that lives on the heap. Copies are cheap.
class GAUSSIB_API SharedProblem {
 public:
  static constexpr int kSizeX = Eigen::Dynamic;
  static constexpr int kSizeY = Eigen::Dynamic;
  static constexpr int kModes = Eigen::Dynamic;

  explicit SharedProblem(std::shared_ptr<const Source> source, Index index = 0,
                         std::shared_ptr<const Layout> layout = nullptr);

  const ProblemView& view() const { return view_; }

 private:
  std::shared_ptr<const Source> source_;
  std::shared_ptr<const Layout> layout_;
  ProblemView view_;
};

template <int Most, class... Dense>
inline constexpr bool kAreFixed =
    ((Dense::SizeAtCompileTime != Eigen::Dynamic && Dense::RowsAtCompileTime <= Most &&
      Dense::ColsAtCompileTime <= Most) &&
     ...);

/// Where each part of a FixedProblem starts among its numbers. Σx is first.
struct FixedPlaces {
  int cov_y;
  int cov_yx;
  int correlations;
  int eigenvalues;
  int vectors;
  int end;

  constexpr FixedPlaces(int n, int m)
      : cov_y(n * n),
        cov_yx(cov_y + m * m),
        correlations(cov_yx + m * n),
        eigenvalues(correlations + (n < m ? n : m)),
        vectors(2 * eigenvalues - correlations),
        end(vectors + n * (eigenvalues - correlations)) {}
};

/// Reads the covariances among `numbers`, and writes the modes after them.
GAUSSIB_API void solve_fixed(int n, int m, bool were_floats, double* numbers, Outline& outline,
                             Status* status);

/// One problem whose sizes are known at compile time. It never touches the heap.
template <int N, int M>
class FixedProblem {
 public:
  static constexpr int kSizeX = N;
  static constexpr int kSizeY = M;
  static constexpr int kModes = N < M ? N : M;

  template <class X, class Y, class XY>
  FixedProblem(const X& cov_x, const Y& cov_y, const XY& cov_xy, Status* status) {
    part<N, N>(0) = cov_x.template cast<double>();
    part<M, M>(kPlaces.cov_y) = cov_y.template cast<double>();
    part<M, N>(kPlaces.cov_yx) = cov_xy.transpose().template cast<double>();
    solve_fixed(N, M, kHoldsFloats<X> || kHoldsFloats<Y> || kHoldsFloats<XY>, numbers_.data(),
                outline_, status);
  }

  ProblemView view() const {
    const double* all = numbers_.data();
    return {outline_, all + kPlaces.correlations, all + kPlaces.eigenvalues, all, nullptr, 0,
            nullptr};
  }

  /// The vectors, as columns.
  auto vectors() const { return Eigen::Matrix<double, N, kModes>::Map(&numbers_[kPlaces.vectors]); }

 private:
  static constexpr FixedPlaces kPlaces{N, M};

  template <int Rows, int Cols>
  auto part(int place) {
    return Eigen::Matrix<double, Rows, Cols>::Map(numbers_.data() + place);
  }

  Outline outline_;
  std::array<double, kPlaces.end> numbers_;
};

}  // namespace detail

}  // namespace gaussib
