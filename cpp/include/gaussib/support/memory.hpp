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

inline constexpr std::size_t kHugePage = std::size_t{1} << 21;

/// For storage that will be written whole: faulting in small pages can cost more than the work.
inline void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes >= 2 * kHugePage && std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    madvise(start, bytes, MADV_HUGEPAGE);
  }
#endif
}

template <class Dense>
void prefer_huge_pages(Dense& matrix) {
  prefer_huge_pages(matrix.data(), static_cast<std::size_t>(matrix.size()) * sizeof(double));
}

/// Uninitialised storage, aligned for any SIMD width.
template <class T = double>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size) : size_(size) {
    std::size_t bytes = static_cast<std::size_t>(size) * sizeof(T);
    const std::size_t alignment = bytes >= kHugePage ? kHugePage : 64;
    bytes = (bytes + alignment - 1) / alignment * alignment;
    std::size_t space = bytes + alignment;
    block_.reset(::operator new(space));
    void* start = block_.get();
    data_ = static_cast<T*>(std::align(alignment, bytes, start, space));
    prefer_huge_pages(start, bytes);
  }

  T* data() { return data_; }
  const T* data() const { return data_; }
  Index size() const { return size_; }
  T& operator[](Index i) { return data_[i]; }
  const T& operator[](Index i) const { return data_[i]; }

 private:
  struct Release {
    void operator()(void* block) const { ::operator delete(block); }
  };

  std::unique_ptr<void, Release> block_;
  T* data_ = nullptr;
  Index size_ = 0;
};

}  // namespace gaussib
