#include "dsm/rank/cache/hints.hpp"

#include <sys/mman.h>

namespace plenum::dsm {
namespace {

constexpr std::uint64_t hint_width = detail::FastPaths::hint_width, words_per_page = 512;
/// One call notes at most this many elements.
constexpr std::uint64_t reach = 1024;

/// The table is wiped when this changes, so that no stamp in it comes round again.
std::uint32_t era_of(std::uint32_t stamp) { return stamp >> 30; }

}  // namespace

std::size_t Hints::bytes() const { return (words() + divide_up(words(), words_per_page)) * sizeof(Word); }

/// A process may have only some thousands of mappings.
bool Hints::is_mapped() const { return bytes() >= std::size_t{256} << 10; }

Hints::~Hints() {
  if (table_ != nullptr) is_mapped() ? static_cast<void>(munmap(table_, bytes())) : std::free(table_);
}

/// Makes or wipes the table. Without memory for one, every load takes a call.
bool Hints::renew(std::uint32_t stamp) {
  const std::scoped_lock lock(region_.session().latch());
  if (table_ == nullptr) {
    void* memory =
        is_mapped() ? mmap(nullptr, bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                    : std::calloc(bytes(), 1);
    if (memory == nullptr || memory == MAP_FAILED) return false;
    region_.fast().hints = table_ = static_cast<Word*>(memory);
  } else if (is_mapped()) {
    madvise(table_, bytes(), MADV_DONTNEED);
  } else {
    for (Word& word : std::span(table_, bytes() / sizeof(Word))) word.store(0, std::memory_order_relaxed);
  }
  era_ = era_of(stamp);
  pages_ = 0;
  region_.fast().hinted = region_.geometry().elements();
  return true;
}

void Hints::note(std::uint32_t stamp, const Geometry::Piece& piece, std::uint64_t offset) {
  if ((region_.fast().hinted == 0 || era_ != era_of(stamp)) && !renew(stamp)) return;
  const std::uint64_t start = offset - offset % reach, end = std::min(piece.end, start + reach);
  if (Word& in_use = table_[words() + start / hint_width / words_per_page];
      in_use.load(std::memory_order_relaxed) == 0) {
    // Homes take hints too, but only copies can make them outgrow the rank's memory.
    const std::uint64_t most_bytes = std::max<std::uint64_t>(region_.session().cache_bytes() / 32, 1 << 20);
    if (++pages_ > most_bytes / (words_per_page * sizeof(Word))) renew(stamp);
    in_use.store(1, std::memory_order_relaxed);
  }
  const std::uint64_t stamped = std::uint64_t{stamp} << hint_width;
  for (std::uint64_t at = std::max(piece.begin, start); at < end;) {
    const std::uint64_t first = at % hint_width, count = std::min(hint_width - first, end - at);
    Word& word = table_[at / hint_width];
    const std::uint64_t old = word.load(std::memory_order_acquire);
    word.store((old >> hint_width == stamp ? old : stamped) | ((std::uint64_t{1} << count) - 1) << first,
               std::memory_order_release);
    at += count;
  }
}

}  // namespace plenum::dsm
