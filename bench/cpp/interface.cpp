// Times one job through the C++ interface: `interface JOB FILE SIZES...`, where FILE holds the
// input's doubles. Prints the seconds of the fastest run, then the leading eigenvalue.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "gaussib/recordings.hpp"
#include "gaussib/sources/solve.hpp"

using namespace gaussib;

int main(int count, char** arguments) {
  Vector data(std::filesystem::file_size(arguments[2]) / sizeof(double));
  std::ifstream(arguments[2], std::ios::binary)
      .read(reinterpret_cast<char*>(data.data()), data.size() * Index{sizeof(double)});
  std::vector<Index> sizes;
  for (int i = 3; i < count; ++i) sizes.push_back(std::stol(arguments[i]));
  const Index n = sizes[0];

  const auto dense = [&] {
    const auto cov = [&](Index i) { return ConstMatrixMap(data.data() + i * n * n, n, n); };
    const Bottleneck ib = solve(cov(0), cov(1), cov(2).transpose(), {{}, sizes[1]});
    return ib.vectors().size() > 0 ? ib.eigenvalues()[0] : NAN;
  };
  const auto batch = [&] {
    const auto cov = [&](Index i) {
      return StackView::packed(data.data() + i * data.size() / 3, n, n, {sizes[1]}).transposed();
    };
    return solve_batch(cov(0), cov(1), cov(2))[0].eigenvalues()[0];
  };
  const auto fit = [&] {
    Moments moments(n, {sizes[1], sizes[1], 1});
    moments.add(ConstMatrixMap(data.data(), n, data.size() / n).transpose());
    FitOptions textbook;
    textbook.correct = false;
    return moments.bottleneck(textbook).eigenvalues()[0];
  };
  const std::map<std::string, std::function<double()>> jobs = {
      {"dense", dense}, {"batch", batch}, {"fit", fit}};

  using Clock = std::chrono::steady_clock;
  const auto end = Clock::now() + std::chrono::milliseconds(400);
  std::chrono::duration<double> best = std::chrono::hours(1);
  double eigenvalue = NAN;
  for (int run = 0; run < 2 || Clock::now() < end; ++run) {
    const auto start = Clock::now();
    eigenvalue = jobs.at(arguments[1])();
    best = std::min<decltype(best)>(best, Clock::now() - start);
  }
  std::printf("%g %.17g\n", best.count(), eigenvalue);
}
