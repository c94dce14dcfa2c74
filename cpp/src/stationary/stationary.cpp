#include "stationary/stationary.hpp"

#include "state_space/catalogue.hpp"
#include "stationary/stationary_sampling.hpp"
#include "stationary/stationary_source.hpp"

namespace gaussib {

namespace {

StationaryModel::Blocks table_of(const std::shared_ptr<const Matrix>& table) {
  const Matrix& autocov = *table;
  const Index d = autocov.rows();
  if (autocov.size() == 0 || autocov.cols() % d != 0) {
    refuse("autocov must hold a square matrix for each of one or more lags");
  }
  if (!autocov.allFinite()) {
    Index column = 0;
    while (autocov.col(column).allFinite()) ++column;
    refuse("autocov must be finite; found NaN or infinity at lag ", column / d);
  }
  return [table, d](Index first, Index count) {
    return Matrix(table->middleCols(first * d, count * d));
  };
}

// ½ (|k+1|ᵖ - 2 kᵖ + |k-1|ᵖ), which cancels at long lags unless it is summed as a series.
Matrix fractional_correlations(double power, Index first, Index count) {
  std::array<double, 16> ratios{};  // of each term to the last, times k²
  double j = 0;
  for (double& ratio : ratios) {
    ratio = (power - j) * (power - j - 1) / ((j + 1) * (j + 2));
    j += 2;
  }
  Matrix out(1, count);
  for (Index i = 0; i < count; ++i) {
    const auto k = static_cast<double>(first + i);
    if (k < 4) {
      out(i) =
          0.5 * (std::pow(k + 1, power) + std::pow(std::abs(k - 1), power)) - std::pow(k, power);
      continue;
    }
    const double small = 1 / (k * k);
    double series = 0;
    for (std::size_t term = k < 1024 ? ratios.size() : 3; term-- > 0;) {
      series = ratios[term] * small * (1 + series);
    }
    out(i) = std::pow(k, power) * series;
    if (i % 65536 == 65535) check_interrupt();
  }
  return out;
}

}  // namespace

Stationary::Stationary(std::shared_ptr<const StationaryModel> model) : model_(std::move(model)) {}

Stationary::Stationary(const MatrixIn& autocov, const MatrixIn& observation,
                       const MatrixIn& sensor_cov, double precision)
    : model_(std::make_shared<StationaryModel>(
          std::make_shared<Matrix>(copy_of(autocov)), observation, sensor_cov,
          std::max({precision, precision_of(autocov), precision_of(sensor_cov)}))) {}

Stationary Stationary::from_parts(const MatrixIn& real, const MatrixIn& imaginary,
                                  const MatrixIn& observation, const MatrixIn& sensor_cov,
                                  double precision) {
  Eigen::MatrixXcd spectrum(real.rows, real.cols);
  spectrum.real() = copy_of(real);
  spectrum.imag() = copy_of(imaginary);
  precision = std::max(precision, precision_of(real));
  return Stationary(detail::autocov_of_spectrum(spectrum, precision), observation, sensor_cov,
                    precision);
}

Stationary Stationary::fractional_noise(double hurst, double variance, double sensor_var) {
  if (!(hurst > 0 && hurst < 1)) refuse("hurst must lie between 0 and 1; found ", hurst);
  positive_stack(detail::number(variance), {}, "variance");
  Matrix noise;
  detail::sensor_noise(detail::number(sensor_var), 1, noise);
  const auto blocks = [=](Index first, Index count) {
    return Matrix(variance * fractional_correlations(2 * hurst, first, count));
  };
  return Stationary(
      std::make_shared<const StationaryModel>(blocks, 1, kForever, MatrixIn(), noise));
}

Index Stationary::lags() const { return model_->lags(); }
Index Stationary::channels() const { return model_->channels(); }
detail::Held Stationary::held_observation() const {
  return detail::Held::of(model_->observation());
}
detail::Held Stationary::held_sensor_cov() const { return detail::Held::of(model_->sensor_cov()); }

void Stationary::write_autocov(Index lags, detail::MatrixOut out) const {
  out.assign(model_->autocov(lags));
}

Batch Stationary::bottlenecks(const Horizon& horizon, Options options) const {
  return model_->solve(horizon, options);
}

StateSpace Stationary::autoregression(Index order) const {
  const auto [coefficients, noise_cov] = model_->yule_walker(order);
  return gaussib::autoregression(coefficients, noise_cov);
}

void Stationary::write_sample(Index length, detail::Noise noise, detail::MatrixOut out) const {
  out.assign(model_->draw(length, as_normals(noise)).transpose());
}

StationaryModel::StationaryModel(const std::shared_ptr<const Matrix>& autocov,
                                 const MatrixIn& observation, const MatrixIn& sensor_cov,
                                 double precision)
    : StationaryModel(table_of(autocov), autocov->rows(),
                      autocov->cols() / std::max<Index>(autocov->rows(), 1), observation,
                      sensor_cov) {
  const StridedMap given = strided(*autocov);
  const StridedMap noise = strided(moments_.sensor_cov);
  precision_ = std::max({precision, apparent_precision({&given}), apparent_precision({&noise})});
  require_semidefinite(*autocov);
}

Matrix StationaryModel::autocov(Index lags) const {
  require_lags(lags, "this");
  return moments_.autocov(moments_.observed(), lags);
}

void StationaryModel::validate(const Horizon& horizon) const {
  horizon.validate();
  if (horizon.past == kForever || horizon.future == kForever) {
    refuse(
        "past and future must be finite for a Stationary process; its autoregression(order) "
        "takes infinite windows");
  }
  const Index reach = horizon.lag + horizon.past + horizon.future - 1;
  require_lags(std::max({horizon.past, horizon.future, reach, 1 - horizon.lag}),
               "this past, future and lag");
  require_in_range(readout_of(horizon.target, observation()).signal, variances_, "target");
}

Batch StationaryModel::solve(const Horizon& horizon, Options options) const {
  validate(horizon);
  options.validate();
  options.precision = std::max(options.precision, precision_);
  return Batch(solve_windows({moments_, horizon}, options), {}, options)
      .with_layout({horizon.past, {}, {}});
}

std::pair<Matrix, Matrix> StationaryModel::yule_walker(Index order) const {
  if (order < 1) refuse("order must be at least 1; found ", order);
  require_lags(order + 1, "this order");
  const WhiteChannels white(moments_, moments_.observed(), precision_);
  const Index d = channels();
  const Index r = white.count();
  if (r == 0) return {Matrix::Zero(d, d * order), Matrix::Zero(d, d)};
  const auto [weights, noise] = detail::best_prediction(moments_, white.readout, order, precision_);
  const Matrix colours = white.colours();
  Matrix newest_first = white.to_filters(linalg::times(colours, weights).transpose());
  linalg::reverse_blocks(newest_first, d);
  const Matrix root = linalg::times(colours, covariance_root(noise, "autocov", precision_));
  return {newest_first.transpose(), linalg::outer_products(root, root)};
}

Matrix StationaryModel::draw(Index length, const Normals& normals) const {
  const WhiteChannels white(moments_, moments_.observed(), precision_);
  Matrix path = empty_path(white.count(), length);
  if (path.size() > 0 &&
      !detail::draw_by_embedding(moments_, white.readout, lags_, precision_, normals, path)) {
    detail::draw_in_sequence(moments_, white.readout, lags_, precision_, normals, path);
  }
  return linalg::times(white.colours(), path);
}

StationaryModel::StationaryModel(Blocks blocks, Index variables, Index lags,
                                 const MatrixIn& observation, const MatrixIn& sensor_cov)
    : lags_(lags), variances_(blocks(0, 1).diagonal()) {
  const Sensor sensor(StackView::of(observation), StackView::of(sensor_cov), variables, {},
                      Errors::raise);
  const auto hidden = [blocks = std::move(blocks), variables](const Matrix& a, const Matrix& b,
                                                              Index first, Index count) {
    if (a.size() == 1 && b.size() == 1) return Matrix(a(0) * blocks(first, count) * b(0));
    const Matrix left = linalg::times(a, blocks(first, count));
    Matrix out(a.rows(), count * b.rows());
    for (Index k = 0; k < count; ++k) {
      linalg::multiply(left.middleCols(k * variables, variables), linalg::Op::plain, b,
                       linalg::Op::transposed, out.middleCols(k * b.rows(), b.rows()));
    }
    return out;
  };
  moments_ = {hidden, sensor.observation[0], sensor.cov[0]};
  require_in_range(moments_.observation, variances_, "observation");
}

void StationaryModel::require_lags(Index needed, const char* request) const {
  if (needed <= lags_) return;
  refuse("autocov is too short: it has ", lags_, " lags, and ", request, " needs ", needed);
}

void StationaryModel::require_semidefinite(const ConstView& autocov) const {
  constexpr double kWork = 0x1p24;
  const Index d = autocov.rows();
  const double affordable = std::sqrt(kWork / std::pow(static_cast<double>(d), 3));
  const Index count = std::min(lags_, static_cast<Index>(affordable) + 1);
  covariance_root(autocov.leftCols(d), "autocov[0]", precision_);
  const Tolerance tolerance(count * d, precision_);
  Matrix eased = autocov.leftCols(d * std::min(lags_, 2 * count));
  eased.diagonal() =
      eased.diagonal().array() * (1 + tolerance.rounding * tolerance.margin()) + 1e-250;
  if (detail::has_positive_spectrum(eased, count)) return;
  linalg::BlockToeplitz cov(count, 1, d, d);
  cov.blocks() = eased.leftCols(d * count);
  linalg::reverse_column_blocks(cov.blocks(), d);
  Index reached = 0;
  if (linalg::stream_cholesky(cov, [&](Index i, const auto&) { reached = i + 1; })) return;
  refuse("autocov is not positive semidefinite: no process has these covariances at lags 0 to ",
         reached / d, ". An estimate is valid if every lag is divided by the same sample count");
}

}  // namespace gaussib
