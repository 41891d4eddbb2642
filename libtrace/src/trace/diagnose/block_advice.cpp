#include "trace/diagnose/block_advice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace plenum::trace {

BlockAdvice::BlockAdvice(const ObjectInfo& array, std::size_t members)
    : array_(array), members_(members), shares_(array.shape[0], members), cuts_(array.shape.size()) {}

void BlockAdvice::separate(std::vector<Footprint> parts) {
  std::sort(parts.begin(), parts.end(), [](const Footprint& a, const Footprint& b) { return a.first < b.first; });
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const IndexBox& low = parts[i - 1].box;
    const IndexBox& high = parts[i].box;
    std::size_t d = 0;
    while (d < cuts_.size() && low.end[d] > high.begin[d]) ++d;
    if (d < cuts_.size()) {
      cuts_[d] = std::gcd(cuts_[d], high.begin[d]);
      along_shares_ = along_shares_ && d == 0 && shares_.part_of(low.end[0] - 1) != shares_.part_of(high.begin[0]);
    } else if (!parts[i - 1].overlaps(parts[i])) {  // ranks that read the same part need no edge between them
      interleaved_ = true;
    }
  }
}

std::vector<std::uint64_t> BlockAdvice::block() const {
  std::vector<std::uint64_t> block = cuts_;
  double finer = 1;
  for (std::size_t d = 0; d < block.size(); ++d) {
    // An edge that the old blocks already had between two ranks must stay one.
    const std::uint64_t share = array_.shape[d] / members_;
    if (share > 0 && block[d] > 0 && block[d] % share == 0 && array_.block[d] < array_.shape[d]) block[d] = share;
    if (block[d] == 0) block[d] = array_.block[d];
    finer *= static_cast<double>(array_.block[d]) / static_cast<double>(block[d]);
  }
  // Parts of uneven size have only tiny blocks in common, whose upkeep would cost more than it saves.
  return finer > 64.0 * static_cast<double>(members_) ? std::vector<std::uint64_t>{} : block;
}

void BlockAdvice::give(Finding& finding) const {
  const bool separable =
      !interleaved_ && std::any_of(cuts_.begin(), cuts_.end(), [](std::uint64_t cut) { return cut > 0; });
  if (separable && along_shares_ && array_.shape[0] % members_ != 0) {
    finding.advice =
        fmt::format("Create {} without a `Layout`. Its blocks then end where each rank's `local_range()` does.",
                    quoted_path(array_));
    return;
  }
  if (separable) finding.block = block();
  if (finding.block.empty()) {
    finding.advice =
        "No block shape separates these parts. Give each rank one run of whole blocks, as `local_range()` does with "
        "the default `Layout`, or an array of its own.";
    return;
  }
  const std::vector<std::uint64_t>& block = finding.block;
  const bool flat = block.size() == 1;
  const std::string size = std::equal(block.begin() + 1, block.end(), array_.shape.begin() + 1)
                               ? fmt::format("{} {}{}", block[0], flat ? "element" : "row", block[0] == 1 ? "" : "s")
                               : fmt::format("{}", fmt::join(block, " x "));
  const std::string shape = fmt::format("{}", fmt::join(block, ", "));
  finding.advice = fmt::format(
      "Use a block of {}, so that each rank's part has blocks of its own: create {} with `Layout<{}>{{.block = {}}}`.",
      size, quoted_path(array_), block.size(), flat ? shape : '{' + shape + '}');
}

}  // namespace plenum::trace
