// Large allocations, and the refusal of those that cannot fit.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <new>

#include "gaussib/support/errors.hpp"
#include "gaussib/support/matrix.hpp"

#ifndef _WIN32
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace gaussib {

/// The machine's memory in bytes, or the process's address-space limit if that is lower.
inline double memory_limit() {
#ifdef _WIN32
  return kInfinity;
#else
  rlimit cap{};
  getrlimit(RLIMIT_AS, &cap);
  const double physical =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return std::min(physical, static_cast<double>(cap.rlim_cur));
#endif
}

/// Refuses a job of `doubles` numbers that cannot fit, before any of it is allocated.
inline void require_memory(double doubles, const char* job, const char* remedy) {
  constexpr double kAlwaysFits = 1e7;
  if (doubles < kAlwaysFits) return;
  const double bytes = 8 * doubles;
  const double limit = memory_limit();
  if (bytes <= limit) return;
  refuse(job, " would need ", std::ceil(bytes / 1e8) / 10, " GB (", bytes, " bytes), but only ",
         std::floor(limit / 1e8) / 10, " GB of memory is available; ", remedy);
}

/// Uninitialised storage, aligned for any SIMD width.
template <class T = double>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size) : size_(size) {
    const std::size_t bytes = static_cast<std::size_t>(size) * sizeof(T);
    std::size_t space = bytes + kAlignment;
    block_.reset(::operator new(space));
    void* start = block_.get();
    data_ = static_cast<T*>(std::align(kAlignment, bytes, start, space));
    prefer_huge_pages(start, bytes);
  }

  T* data() { return data_; }
  const T* data() const { return data_; }
  Index size() const { return size_; }
  T& operator[](Index i) { return data_[i]; }
  const T& operator[](Index i) const { return data_[i]; }

 private:
  static constexpr std::size_t kAlignment = 64;
  struct Release {
    void operator()(void* block) const { ::operator delete(block); }
  };

  // Faulting in small pages costs more than solving the problems that they hold.
  static void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
    constexpr std::size_t kPage = 4096;
    if (bytes >= 1024 * kPage && std::align(kPage, kPage, start, bytes) != nullptr) {
      madvise(start, bytes, MADV_HUGEPAGE);
    }
#endif
  }

  std::unique_ptr<void, Release> block_;
  T* data_ = nullptr;
  Index size_ = 0;
};

}  // namespace gaussib
