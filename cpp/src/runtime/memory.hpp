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

namespace gaussib {

/// The machine's memory in bytes, or less if a cgroup or the address-space limit says so.
double memory_limit();

/// Refuses a job of `doubles` numbers that cannot fit, before any of it is allocated.
void require_memory(double doubles, const char* job, const char* remedy);

inline constexpr std::size_t kPage = 4096;
inline constexpr std::size_t kHugePage = std::size_t{1} << 21;

/// How much of an allocation will be written. Huge pages cost far less to fault in, but small ones
/// let the unused triangle of a large matrix take no memory.
enum class Use : std::uint8_t { whole, triangle };

void ask_for_huge_pages(void* start, std::size_t bytes);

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
    if (huge) ask_for_huge_pages(start, bytes);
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
