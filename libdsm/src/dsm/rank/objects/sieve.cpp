#include "dsm/rank/objects/sieve.hpp"

#include "base/even_split.hpp"

#include <algorithm>
#include <bit>

namespace plenum::dsm {

/// Nothing would tell it when a task ends, or when threads synchronise among themselves.
bool Sieve::prepare(const trace::Recorder& recorder, trace::Use use, std::uint32_t site, std::size_t count) {
  constexpr std::uint64_t least_elements = 4096, least_count = 64;
  const bool collects =
      recorder.alone() && !session_.detour().is_on() && elements_ >= least_elements && count >= least_count;
  if (!collects || use != use_ || site != site_) publish();
  use_ = use;
  site_ = site;
  if (!collects) return false;
  if (!bits_) bits_.emplace(divide_up(elements_, 64) * sizeof(std::uint64_t));
  if (!listing_) listing_ = session_.releases().watched().add(shared_from_this());
  collector_ = &recorder;
  return true;
}

void Sieve::record(trace::Recorder& recorder, std::int32_t flags, std::uint64_t first, std::uint64_t count) const {
  recorder.touch(handle_, static_cast<std::int32_t>(use_) + flags, site_, first * element_bytes_,
                 count * element_bytes_);
}

void Sieve::publish() {
  if (!listing_) return;
  trace::Recorder& recorder = session_.recorder();
  if (&recorder != collector_) site_ = trace::Sites::none;
  const std::int32_t flags = recorder.alone() ? 0 : trace::by_any_thread;
  auto* words = reinterpret_cast<std::uint64_t*>(bits_->data());
  std::ranges::sort(used_words_);
  std::uint64_t first = 0, end = 0;
  for (const std::uint64_t word : used_words_) {
    for (std::uint64_t bits = std::exchange(words[word], 0); bits != 0; bits &= bits - 1) {
      const std::uint64_t position = word * 64 + std::countr_zero(bits);
      if (position != end && end > first) record(recorder, flags, first, end - first);
      if (position != end) first = position;
      end = position + 1;
    }
  }
  if (end > first) record(recorder, flags, first, end - first);
  used_words_.clear();
  session_.releases().watched().remove(*std::exchange(listing_, std::nullopt));
}

}  // namespace plenum::dsm
