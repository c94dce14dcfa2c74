// Vectors that are costly to find are found once.
#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "runtime/memory.hpp"
#include "theory/source.hpp"

namespace gaussib {

/// A source of one problem that remembers the most vectors that it has been asked for.
template <class Lazy>
class Cached final : public Lazy {
 public:
  using Lazy::Lazy;

  void vectors(Index /*problem*/, View out) const override {
    if (out.cols() > 0) out = at_least(out.cols())->leftCols(out.cols());
  }

  void weighted_vectors(Index /*problem*/, const ConstVectorView& weights,
                        View out) const override {
    if (out.cols() > 0) out = at_least(out.cols())->leftCols(out.cols()) * weights.asDiagonal();
  }

  const double* all_vectors() const override { return at_least(this->sizes().modes)->data(); }

 private:
  // The lock is not held while computing, when an interrupt hook may wait for its own.
  std::shared_ptr<const Storage<>> at_least(Index count) const {
    std::unique_lock lock(mutex_);
    if (known_ && known_->cols() >= count) return known_;
    lock.unlock();
    auto fresh = std::make_shared<Storage<>>(this->sizes().x, count);
    Lazy::vectors(0, *fresh);
    lock.lock();
    if (!known_ || known_->cols() < count) known_ = std::move(fresh);
    return known_;
  }

  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Storage<>> known_;
};

}  // namespace gaussib
