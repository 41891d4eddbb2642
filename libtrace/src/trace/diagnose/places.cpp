#include "trace/diagnose/places.hpp"

#include "trace/views/selection.hpp"

namespace plenum::trace {

std::optional<Pastime> pastime_of(Kind kind) {
  switch (kind) {
    case Kind::fence: return Pastime::data;
    case Kind::lock_wait: return Pastime::locks;
    case Kind::barrier: return Pastime::collectives;
    case Kind::pool_wait: return Pastime::pool;
    case Kind::mpi_call: return Pastime::mpi;
    default: return is_access(kind) ? std::optional(Pastime::data) : std::nullopt;
  }
}

Places::Places(const Summary& summary) {
  if (has_events(summary)) return;
  for (const Total& total : summary.totals) {
    if (const auto pastime = pastime_of(total.kind))
      use_of(*pastime, total.object, no_object).waited += to_seconds(total.duration_ns);
  }
}

/// An object's waits are all for one thing.
Places::Use& Places::use_of(Pastime pastime, std::uint32_t object, std::uint32_t site) {
  if (last_ < uses_.size() && uses_[last_].object == object && uses_[last_].site == site) return uses_[last_];
  const auto [entry, is_new] = index_.try_emplace(std::uint64_t{object} << 32 | site, uses_.size());
  if (is_new) uses_.push_back({pastime, object, site});
  return uses_[last_ = entry->second];
}

void Places::add(const EventTable& table) {
  for (std::size_t i = 0; i < table.rows; ++i) {
    const auto pastime = pastime_of(table.kind[i]);
    if (!pastime) continue;
    Use& use = use_of(*pastime, table.object[i], table.site[i]);
    use.calls += table.count[i];
    use.waited += to_seconds(table.duration_ns[i]);
    if (is_access(table.kind[i])) use.bytes += static_cast<double>(table.bytes[i]) * table.count[i];
  }
}

SiteWeights Places::users_of(std::uint32_t object) const {
  constexpr Network network;
  SiteWeights sites;
  for (const Use& use : uses_) {
    if (use.object == object)
      sites[use.site] = use.waited + use.calls * network.seconds_per_write + use.bytes / network.bytes_per_second;
  }
  return sites;
}

}  // namespace plenum::trace
