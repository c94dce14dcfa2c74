// Large allocations, and the refusal of those that cannot fit.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <utility>

#include "runtime/errors.hpp"
#include "runtime/matrix.hpp"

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

inline constexpr std::size_t kPage = 4096;
inline constexpr std::size_t kHugePage = std::size_t{1} << 21;

/// How much of an allocation will be written. Huge pages cost far less to fault in, but small ones
/// let the unused triangle of a large matrix take no memory.
enum class Use : std::uint8_t { whole, triangle };

/// Uninitialised storage, aligned for any SIMD width.
template <class T = double>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size, Use use = Use::whole) : size_(size) {
    std::size_t bytes = static_cast<std::size_t>(size) * sizeof(T);
    const bool huge = bytes >= kHugePage && (use == Use::whole || bytes <= 12 * kHugePage);
    const std::size_t alignment = huge ? kHugePage : bytes >= kHugePage ? kPage : 64;
    bytes = (bytes + alignment - 1) / alignment * alignment;
    std::size_t space = bytes + alignment;
    block_.reset(::operator new(space));
    void* start = block_.get();
    data_ = static_cast<T*>(std::align(alignment, bytes, start, space));
#ifdef MADV_HUGEPAGE
    if (huge) madvise(start, bytes, MADV_HUGEPAGE);
#endif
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

/// An uninitialised matrix: on the stack if its size is bounded, else in a Buffer.
template <int MaxRows = Eigen::Dynamic, int MaxCols = Eigen::Dynamic>
struct Storage : Bounded<MaxRows, MaxCols> {
  Storage() = default;
  Storage(Index rows, Index cols, Use /*use*/ = Use::whole) { this->resize(rows, cols); }
};

template <>
class Storage<> : public MatrixMap {
 public:
  explicit Storage(Index rows = 0, Index cols = 0, Use use = Use::whole)
      : MatrixMap(nullptr, rows, cols), buffer_(rows * cols, use) {
    m_data = buffer_.data();
  }
  Storage(Storage&&) = default;
  Storage& operator=(Storage&& other) noexcept {
    // Assigning a Map copies its values; constructing it anew is Eigen's way to repoint it.
    new (static_cast<MatrixMap*>(this)) MatrixMap(other.data(), other.rows(), other.cols());
    buffer_ = std::move(other.buffer_);
    return *this;
  }

 private:
  Buffer<> buffer_;
};

}  // namespace gaussib
