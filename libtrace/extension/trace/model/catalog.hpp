#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "trace/model/event.hpp"

namespace plenum::trace {

/// A `site` is a call stack, and its path has a line for each frame, as frames.hpp says. A `call` is one of MPI's
/// functions. A `counter` has its name as `group`, and its region as `path`; without one, it could not be had.
enum class ObjectType : std::uint8_t { none, array, variable, mutex, group, pool, region, state, site, call, counter };
/// `shares` is `blocked` with the blocks cut afresh from the start of each member's even share of dimension 0.
/// The blocks of a `tiled` array are runs of its shares' storage, which a trace does not describe. A `window` is
/// tiled too, but holds ARMCI's bytes, which the program also reaches by pointers.
enum class HomePolicy : std::uint8_t { blocked, cyclic, first, shares, tiled, window };
std::string_view name_of(ObjectType type);
std::string_view name_of(HomePolicy home);

constexpr bool is_shared(ObjectType type) { return type >= ObjectType::array && type <= ObjectType::mutex; }

/// Something that events refer to. Ranks mean the same object when `type` and `id` agree or, for an `id` of 0,
/// `type` and `path`. A name that was rebound gives several objects with one path.
struct ObjectInfo {
  ObjectType type = ObjectType::none;
  std::uint64_t id = 0;
  std::string path{};   // "ocean/north/grid"; for the world group, "world"
  std::string group{};  // the owning group's path; empty for the world
  std::uint64_t element_bytes = 0;
  std::vector<std::uint64_t> shape{};  // in elements; empty unless an array
  std::vector<std::uint64_t> block{};  // in elements; blocks are numbered in row-major order
  HomePolicy home = HomePolicy::blocked;
  std::vector<std::int32_t> members{};  // of a group: world ranks, in the group's order
  std::vector<std::uint64_t> cuts{};    // of a tiled array: for each dimension, how many inner edges, and then those
  bool reversed = false;                // the program lists the dimensions last first, and counts from 1

  bool operator==(const ObjectInfo&) const = default;
};

/// Half-open index ranges in each dimension.
struct IndexBox {
  std::size_t dimensions = 0;
  std::array<std::uint64_t, 4> begin{};
  std::array<std::uint64_t, 4> end{};
};

/// The box of an array that an access with this `offset` and `span` touched. Empty if `span` is 0.
IndexBox box_of(const ObjectInfo& array, std::uint64_t offset, std::uint64_t span);

/// A table of distinct objects. Entry 0 stands for "no object".
class Catalog {
 public:
  Catalog() : objects_(1) {}

  /// The object's index, after adding it if it is new. The fuller of two descriptions is kept.
  std::uint32_t intern(const ObjectInfo& object);

  const std::vector<ObjectInfo>& objects() const { return objects_; }
  const ObjectInfo& operator[](std::uint32_t index) const { return objects_[index]; }
  std::size_t size() const { return objects_.size(); }
  std::vector<ObjectInfo> take() && { return std::move(objects_); }

 private:
  std::vector<ObjectInfo> objects_;
  std::unordered_map<std::string, std::uint32_t> index_;
};

/// A compute rank or a server.
struct RankInfo {
  std::int32_t rank = 0;
  std::int32_t domain = 0;
  std::int32_t node = 0;
  std::int32_t manager = 0;
  std::string host{};
  std::int64_t clock_offset_ns = 0;  // what was added to its node's clock to align it
  std::int64_t stalled_ns = 0;       // spent waiting for room in its ring
  std::uint64_t lost = 0;            // events that reached no manager, and so are in no total
  bool closed = false;               // ended normally
  std::uint32_t threads = 1;         // the most that it had at one time

  bool operator==(const RankInfo&) const = default;
};

/// What all managers of a run agree on.
struct RunInfo {
  std::string name{};  // of the run's folder
  std::string program{};
  std::int64_t start_unix_ns = 0;
  Mode mode = Mode::events;
  std::int64_t sample_interval_ns = 0;
  std::int32_t managers = 1;
  std::string filters{};  // the options that kept events out, as typed; empty if none

  bool operator==(const RunInfo&) const = default;
};

}  // namespace plenum::trace
