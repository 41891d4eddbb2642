#pragma once

#include "armci/allocations.hpp"
#include "armci/pending.hpp"
#include "armci/strides.hpp"

namespace plenum::armci {

/// How a get ends: before it returns, or else at a wait for its handle, if it has one.
struct Ending {
  bool blocks = true;
  armci_hdl_t* handle = nullptr;
};

using Sum = dsm::Window::Sum;
/// For one of the ARMCI_ACC constants.
Sum sum_of(int type, const void* scale);

/// Turns ARMCI's addresses into windows' offsets, with all the checks. Writes store, unless they are given a Sum.
class Transfers {
 public:
  Transfers(const Allocations& allocations, Pending& pending, int ranks)
      : allocations_(allocations), pending_(pending), ranks_(ranks) {}

  void get(int proc, const void* remote, void* local, const Strides&, Ending = {}) const;
  void put(int proc, const void* remote, void* local, const Strides&, const std::optional<Sum>& = {}) const;
  void gather(int proc, const armci_giov_t*, int count, Ending = {}) const;
  void scatter(int proc, const armci_giov_t*, int count, const std::optional<Sum>& = {}) const;
  std::int64_t atomic(int proc, const void* remote, std::size_t bytes, dsm::Window::Atomic, std::int64_t operand) const;

 private:
  using Batch = detail::FunctionRef<void(const Place&, std::span<const dsm::Window::Piece>, std::uint64_t bytes_each)>;

  void for_each_batch(int proc, const armci_giov_t*, int count, bool reads, const std::optional<Sum>&, Batch) const;
  void keep(std::unique_ptr<dsm::Window::Request>, int proc, armci_hdl_t*) const;

  const Allocations& allocations_;
  Pending& pending_;
  const int ranks_;
};

}  // namespace plenum::armci
