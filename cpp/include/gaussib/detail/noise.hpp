// How a program's random engine serves the compiled library.
#pragma once

#include <cstddef>
#include <random>

namespace gaussib::detail {

/// Standard normal numbers from any standard engine, which must outlive this.
class Noise {
 public:
  template <class Engine, class = typename Engine::result_type>
  explicit Noise(Engine& engine)
      : engine_(&engine), add_([](void* own, double* values, std::ptrdiff_t count) {
          std::normal_distribution<double> normal;
          for (std::ptrdiff_t i = 0; i < count; ++i)
            values[i] += normal(*static_cast<Engine*>(own));
        }) {}

  /// Adds one to each value.
  void add_to(double* values, std::ptrdiff_t count) const { add_(engine_, values, count); }

 private:
  void* engine_;
  void (*add_)(void*, double*, std::ptrdiff_t);
};

}  // namespace gaussib::detail
