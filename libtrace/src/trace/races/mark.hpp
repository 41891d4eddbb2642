#pragma once

#include <cstdint>
#include <string_view>

#include "trace/model/event.hpp"

namespace plenum::trace {

/// What the program did to an element.
enum class Deed : std::uint8_t {
  get,
  gather,
  view_load,
  accumulate,
  scatter_accumulate,
  atomic,
  put,
  fill,
  scatter,
  view_store,
  stray_store
};
std::string_view name_of(Deed deed);

/// Reads do not race with reads, nor accumulates and atomics with their like.
enum class Effect : std::uint8_t { reads, combines, writes };
constexpr Effect effect_of(Deed deed) {
  return deed <= Deed::view_load ? Effect::reads : deed <= Deed::atomic ? Effect::combines : Effect::writes;
}
constexpr bool may_race(Deed a, Deed b) { return effect_of(a) != effect_of(b) || effect_of(a) == Effect::writes; }

/// An access, but for its elements. A strand is a thread, or all of a rank's threads taken as one.
struct Mark {
  std::int64_t task = no_task;
  std::uint32_t run = 0;  // of a pool, from 1, if it has a task
  std::uint32_t strand = 0, tick = 0;
  std::uint32_t site = no_object;
  Deed deed = Deed::get;

  /// A task's writes wait for its commit, so nothing that it does orders them.
  bool is_held() const { return run != 0 && effect_of(deed) != Effect::reads && deed != Deed::atomic; }
  bool operator==(const Mark&) const = default;
};

}  // namespace plenum::trace
