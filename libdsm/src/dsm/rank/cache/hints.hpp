#pragma once

#include "dsm/rank/region/region.hpp"

namespace plenum::dsm {

/// The table behind FastPaths::hints, which all a rank's threads share. Losing a hint costs only a call, so threads
/// write it with no lock, and it is wiped when it has grown past a part of the cache.
class Hints {
 public:
  explicit Hints(Region& region) : region_(region) {}
  ~Hints();
  Hints(const Hints&) = delete;
  Hints& operator=(const Hints&) = delete;

  /// All of a piece could be loaded at the time of `stamp`. This notes the part of it around `offset`.
  void note(std::uint32_t stamp, const Geometry::Piece&, std::uint64_t offset);

 private:
  using Word = std::atomic<std::uint64_t>;

  std::uint64_t words() const { return divide_up(region_.geometry().elements(), detail::FastPaths::hint_width); }
  std::size_t bytes() const;
  bool is_mapped() const;
  bool renew(std::uint32_t stamp);

  Region& region_;
  Word* table_ = nullptr;  // the hints, and then a word for each page of them that says whether it is in use
  std::atomic<std::uint32_t> era_ = 0, pages_ = 0;
};

}  // namespace plenum::dsm
