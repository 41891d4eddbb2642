#include "armci/allocations.hpp"

#include "armci/refuse.hpp"
#include "trace/record/recorder.hpp"

namespace plenum::armci {

Place Allocations::Allocation::place(int member) const {
  const Range share = window->share(member);
  return {window.get(), member, number_of(window->base()) + share.begin, number_of(window->base()) + share.end};
}

void Allocations::allocate(const std::shared_ptr<const Party>& party, std::uint64_t bytes, void** addresses) {
  const Group& group = party->group();
  const auto array = dsm::Member(group).recorder().attached() ? names_.newest() : std::nullopt;
  Allocation allocation{party, nullptr, array ? std::optional(array->handle) : std::nullopt};
  try {
    allocation.window =
        std::make_unique<dsm::Window>(group, array && !array->name.empty() ? array->name : "ARMCI_Malloc", bytes);
  } catch (const ResourceError& error) {
    // What comes before the cause describes the window, which the program knows nothing of.
    const std::string_view text = error.what(), lead = " failed: ";
    const std::size_t cause = text.rfind(lead);
    const auto named = array ? array : names_.newest();
    throw ResourceError(fmt::format("cannot allocate {} bytes on this rank{}: {}", bytes,
                                    named ? " for the array '" + named->name + "'" : "",
                                    cause != std::string_view::npos ? text.substr(cause + lead.size()) : text));
  }
  std::uintptr_t end = 0;
  for (int member = 0; member < party->size(); ++member) {
    const Place place = allocation.place(member);
    addresses[member] = place.begin == place.end ? nullptr : reinterpret_cast<void*>(place.begin);
    if (place.begin != place.end) end = place.end;
  }
  if (end == 0) return;
  const std::scoped_lock lock(mutex_);
  table_.emplace(end, std::move(allocation));
}

Allocations::Table::const_iterator Allocations::giver_of(const void* own) const {
  const auto found = candidate(number_of(own));
  if (found == table_.end() || found->second.place(found->second.party->rank()).begin != number_of(own))
    refuse("{} is not the address that an allocation gave this rank, or it has been freed", own);
  return found;
}

void Allocations::free(const Party& party, const void* own) {
  const Group& group = party.group();
  auto found = table_.cend();
  if (own != nullptr) {
    found = giver_of(own);
    if (found->second.party->members() != party.members())
      refuse("{} was allocated in another group, of {} ranks; free it there", own, found->second.party->size());
  }
  const dsm::ObjectId id = group.allreduce(own != nullptr ? found->second.window->id() : 0, Op::max);
  if (id == 0) return;
  if (own == nullptr) {
    found = std::ranges::find(table_, id, [](const auto& entry) { return entry.second.window->id(); });
  }
  if (found == table_.end() || found->second.window->id() != id)
    refuse("this rank frees {}, but another frees a different allocation; all must free them in one order", own);
  if (const std::optional<long> handle = found->second.ga_handle) names_.forget(*handle);
  const std::scoped_lock lock(mutex_);
  table_.erase(found);
}

Place Allocations::find(int proc, std::uintptr_t address, std::uint64_t bytes) const {
  check_rank(proc, ranks_);
  const std::shared_lock lock(mutex_);
  if (const auto found = candidate(address); found != table_.end()) {
    if (const int member = found->second.party->index_of(proc); member >= 0) {
      if (const Place place = found->second.place(member); place.holds(address, bytes)) return place;
    }
  }
  refuse_address(proc, address, bytes);
}

void Allocations::refuse_address(int proc, std::uintptr_t address, std::uint64_t bytes) const {
  const std::string what = fmt::format("the {} bytes at {:#x} on rank {}", bytes, address, proc);
  const auto found = candidate(address);
  for (int member = 0; found != table_.end() && member < found->second.party->size(); ++member) {
    const Place place = found->second.place(member);
    if (!place.holds(address, 0)) continue;
    const int owner = found->second.party->members()[member];
    if (owner != proc) refuse("{} are outside its allocations: that address is rank {}'s", what, owner);
    refuse("{} run {} past the end of its allocation, which is {} bytes at {:#x}", what, bytes - (place.end - address),
           place.end - place.begin, place.begin);
  }
  refuse("{} are outside any allocation; use the addresses that ARMCI_Malloc gave this rank, until ARMCI_Free", what);
}

}  // namespace plenum::armci
