#pragma once

#include "dsm/store/disk.hpp"

#include <plenum/detail/function_ref.hpp>

#include <compare>
#include <optional>
#include <tuple>

namespace plenum::dsm::store {

/// One start of a job.
struct Launch {
  std::uint64_t number = 0;  ///< above that of any launch whose files it found
  std::uint32_t id = 0;      ///< random

  auto fields() { return std::tie(number, id); }
  auto operator<=>(const Launch&) const = default;  // NOLINT(modernize-use-nullptr): Clang 14 sees a 0 in it
};

/// The name of one of Plenum's files. No other file is ever read or removed.
struct FileName {
  enum Kind : std::uint8_t {
    lock,      ///< held while the domain runs
    ended,     ///< the job is over, and its files are being removed
    base,      ///< the journal up to the cut `serial`
    segment,   ///< the journal from that cut
    snapshot,  ///< at the step `serial`
  };

  Kind kind = lock;
  Launch launch{};
  std::uint64_t serial = 0, part = 0;
  bool is_draft = false;

  static std::optional<FileName> parse(const std::string& text);
  std::string text() const;

  auto fields() { return std::tie(kind, launch, serial, part, is_draft); }
  auto operator<=>(const FileName&) const = default;  // NOLINT(modernize-use-nullptr): Clang 14 sees a 0 in it
};
constexpr FileName::Kind last_of(FileName::Kind /*tag*/) { return FileName::snapshot; }

/// Sorted.
std::vector<FileName> own_files(const Disk&);
void sweep(Disk&, detail::FunctionRef<bool(const FileName&)> goes);

}  // namespace plenum::dsm::store
