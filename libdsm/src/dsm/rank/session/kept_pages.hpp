#pragma once

#include "base/buffer.hpp"
#include "dsm/common/job.hpp"

#include <map>
#include <memory>
#include <mutex>

namespace plenum::dsm {

/// What a guest has read of arrays since its last acquire. No home tells it of changes, and before an acquire a program
/// without races cannot see any. A page is a fixed run of an array's storage. Any threads may call it at once.
class KeptPages {
 public:
  using Key = std::pair<ObjectId, std::uint64_t>;
  using Page = std::shared_ptr<const Buffer>;
  static constexpr std::uint64_t page_bytes = 1024, most_bytes = std::uint64_t{256} << 20;

  static std::uint64_t elements_per_page(std::uint64_t element_bytes) {
    return std::max<std::uint64_t>(1, page_bytes / element_bytes);
  }

  /// Take it before reading pages at their homes.
  std::uint64_t epoch() const {
    const std::scoped_lock lock(mutex_);
    return epoch_;
  }
  Page find(const Key& key) const {
    const std::scoped_lock lock(mutex_);
    const auto page = pages_.find(key);
    return page != pages_.end() ? page->second : nullptr;
  }
  /// Unless it may have gone stale since `epoch`. When there is no room, all others go.
  void keep(const Key& key, const Page& page, std::uint64_t epoch) {
    const std::scoped_lock lock(mutex_);
    if (epoch != epoch_) return;
    if ((bytes_ += page->size()) > most_bytes) {
      pages_.clear();
      bytes_ = page->size();
    }
    pages_[key] = page;
  }
  void drop(const Key& key) {
    const std::scoped_lock lock(mutex_);
    ++epoch_;
    if (const auto page = pages_.extract(key)) bytes_ -= page.mapped()->size();
  }
  void clear() {
    const std::scoped_lock lock(mutex_);
    ++epoch_;
    pages_.clear();
    bytes_ = 0;
  }

 private:
  mutable std::mutex mutex_;
  std::map<Key, Page> pages_;
  std::uint64_t epoch_ = 0, bytes_ = 0;
};

}  // namespace plenum::dsm
