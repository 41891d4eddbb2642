#pragma once

#include "armci/ga_names.hpp"
#include "armci/groups.hpp"
#include "dsm/port/window.hpp"

#include <shared_mutex>

namespace plenum::armci {

/// One rank's share of one allocation.
struct Place {
  dsm::Window* window = nullptr;
  int member = 0;
  std::uintptr_t begin = 0, end = 0;

  bool holds(std::uintptr_t address, std::uint64_t bytes) const {
    return address >= begin && address < end && bytes <= end - address;
  }
  std::uint64_t offset_of(std::uintptr_t address) const {
    return address - reinterpret_cast<std::uintptr_t>(window->base());
  }
};

inline std::uintptr_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

/// What ARMCI_Malloc has made, by address. All shares of an allocation have addresses in this process, so no two clash.
class Allocations {
 public:
  explicit Allocations(int ranks) : ranks_(ranks) {}

  /// Both are collective. A member without bytes gets a null address, and gives that back.
  void allocate(const std::shared_ptr<const Party>&, std::uint64_t bytes, void** addresses);
  void free(const Party&, const void* own);

  /// Throws UsageError unless all the bytes lie in one share of `proc`'s.
  Place find(int proc, std::uintptr_t address, std::uint64_t bytes) const;

 private:
  struct Allocation {
    std::shared_ptr<const Party> party;
    std::unique_ptr<dsm::Window> window;
    std::optional<long> ga_handle;

    Place place(int member) const;
  };
  using Table = std::map<std::uintptr_t, Allocation>;  // by the end of the last share

  /// The only one that can hold the address, if any does.
  Table::const_iterator candidate(std::uintptr_t address) const { return table_.upper_bound(address); }
  Table::const_iterator giver_of(const void* own) const;
  [[noreturn]] void refuse_address(int proc, std::uintptr_t address, std::uint64_t bytes) const;

  const int ranks_;
  mutable std::shared_mutex mutex_;
  Table table_;
  GaNames names_;
};

}  // namespace plenum::armci
