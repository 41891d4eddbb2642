#include "dsm/rank/cache/paged_read.hpp"

#include "dsm/rank/region/exact_reads.hpp"

namespace plenum::dsm {

PagedRead::PagedRead(Region& region, KeptPages& kept)
    : region_(region),
      kept_(kept),
      epoch_(kept.epoch()),
      element_bytes_(region.type().size),
      page_size_(KeptPages::elements_per_page(element_bytes_)) {}

void PagedRead::want(Run run) {
  wanted_ += run.count;
  for (std::uint64_t number = run.offset / page_size_; number * page_size_ < run.offset + run.count; ++number) {
    if (missing_ * page_size_ * element_bytes_ > KeptPages::most_bytes) return;
    const auto [page, is_new] = pages_.try_emplace(number);
    if (is_new) page->second = kept_.find({region_.descriptor().id, number});
    if (is_new && !page->second) ++missing_;
  }
}

bool PagedRead::is_wasteful() const {
  constexpr std::uint64_t trifle = std::uint64_t{1} << 20, most_excess = 16;
  const std::uint64_t bytes = missing_ * page_size_ * element_bytes_;
  return bytes > std::clamp(most_excess * wanted_ * element_bytes_, trifle, KeptPages::most_bytes / 2);
}

/// A read that goes on from kept pages takes as many again, so a loop over the elements needs few round trips.
void PagedRead::read_ahead() {
  const ObjectId array = region_.descriptor().id;
  const std::uint64_t most = (std::uint64_t{256} << 10) / (page_size_ * element_bytes_), last = pages_.rbegin()->first;
  if (last - pages_.begin()->first >= pages_.size()) return;
  for (std::uint64_t step = 1; step <= std::min(most, last) && (last + step) * page_size_ < region_.size(); ++step) {
    if (!kept_.find({array, last - step}) || kept_.find({array, last + step})) return;
    pages_.try_emplace(last + step);
  }
}

bool PagedRead::fetch(TracedAccess& access) {
  if (missing_ == 0) return true;
  if (is_wasteful()) return false;
  read_ahead();
  access.waits();
  region_.settle(Hull::everything());
  const Geometry& geometry = region_.geometry();
  ExactReads<Slab> exact(region_.session().line(), region_.descriptor());
  std::vector<std::uint64_t> fetched;
  for (auto& [number, page] : pages_) {
    if (page) continue;
    const std::uint64_t first = number * page_size_, end = std::min(first + page_size_, region_.size());
    auto fresh = std::make_shared<Buffer>();
    std::byte* const values = fresh->grow((end - first) * element_bytes_);
    page = std::move(fresh);
    fetched.push_back(number);
    for (std::uint64_t begin = first, stop = first; begin < end; begin = stop) {
      const int home = geometry.home_at(begin);
      while (stop < end && geometry.home_at(stop) == home) stop = std::min(end, geometry.piece_at(stop).end);
      access.reaches(home);
      exact.add(home, {begin, {stop - begin, 1, 1, 1}, {1}}, {values + (begin - first) * element_bytes_, {1}});
    }
  }
  exact.finish();
  for (const std::uint64_t number : fetched) kept_.keep({region_.descriptor().id, number}, pages_[number], epoch_);
  return true;
}

void PagedRead::copy(Run run, std::byte* out) const {
  for (auto page = pages_.find(run.offset / page_size_); run.count > 0; ++page) {
    const std::uint64_t skipped = run.offset % page_size_, count = std::min(run.count, page_size_ - skipped);
    std::memcpy(out, page->second->data() + skipped * element_bytes_, count * element_bytes_);
    out += count * element_bytes_;
    run = {run.offset + count, run.count - count};
  }
}

}  // namespace plenum::dsm
