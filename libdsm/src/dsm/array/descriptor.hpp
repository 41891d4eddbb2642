#pragma once

#include "dsm/array/arithmetic.hpp"
#include "dsm/common/job.hpp"
#include "trace/model/catalog.hpp"

#include <plenum/detail/core.hpp>

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace plenum {
constexpr Home last_of(Home /*tag*/) { return Home::tiled; }
}  // namespace plenum

namespace plenum::dsm {

using GroupId = std::uint64_t;
inline constexpr GroupId world_group = ~GroupId{0};

enum class ObjectKind : std::uint8_t { array, variable, mutex };
constexpr ObjectKind last_of(ObjectKind /*tag*/) { return ObjectKind::mutex; }

/// A group's consecutive ranks, up to `end`, that sit in one domain.
struct Stretch {
  int end = 0, domain = 0;
};

/// Members are given by their world ranks.
std::vector<Stretch> stretches_of(const Job&, const std::vector<int>& members);
std::vector<int> all_ranks(const Job&);

/// The domains of a group, in order of their first member. The first is the group's link server.
std::vector<int> domains_of(const std::vector<Stretch>&);

/// All that anyone needs to know of an object in order to use it.
struct Descriptor {
  ObjectId id = 0;
  std::uint64_t stamp = 0;  ///< a logical time: of two objects with one path, the later has the name
  ObjectKind kind = ObjectKind::array;
  detail::ArraySpec spec{};  ///< of a variable, only the type
  std::string path{}, group{};
  std::vector<Stretch> stretches{};
  bool is_internal = false;  ///< no search finds it, and no trace shows it
  GroupId group_id = 0;

  auto fields() { return std::tie(id, stamp, kind, spec, path, group, stretches, is_internal, group_id); }
  /// Throws Corrupt unless it is empty, or could be an object's.
  void check() const;

  int link() const { return stretches.front().domain; }
  int group_size() const { return stretches.back().end; }
  bool in_one_domain() const { return stretches.size() == 1; }
  /// Whether a variable's value is a word that its members use as an atomic.
  bool is_direct() const { return in_one_domain() && spec.type.size > 0 && spec.type.size <= 8; }
};

/// Such as "array 'ocean/grid'".
std::string describe(const Descriptor&);
std::string describe(ObjectKind);
/// Such as "[3, 4]". An index that came from a negative number is shown as that number.
std::string describe(const detail::Coordinates&, std::size_t dimensions);

trace::ObjectInfo trace_info(const Descriptor&);

}  // namespace plenum::dsm
