#include "dsm/startup/handover.hpp"

#include "base/mailbox.hpp"
#include "base/memory_file.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace plenum::dsm {
namespace {

constexpr int no_giver = -1;

/// The result is empty if the giver cannot reach this process.
base::Descriptor try_hand_over(const Communicator& comm, int giver, const base::Descriptor& file) {
  struct Wish {
    base::Mailbox::Address address;
    int giver;
  };
  std::optional<base::Mailbox> mailbox;
  together(comm, [&] { mailbox.emplace(); });
  const std::vector<Wish> wishes = comm.gather_all(Wish{mailbox->address(), giver});
  together(comm, [&, self = comm.rank()] {
    for (const Wish& wish : wishes) {
      if (wish.giver == self) base::Mailbox::deliver(wish.address, file);
    }
  });
  base::Descriptor received;
  together(comm, [&] { received = mailbox->collect(); });
  return received;
}

}  // namespace

base::Descriptor hand_over(const Communicator& comm, std::optional<int> giver, const base::Descriptor& file) {
  base::Descriptor received = try_hand_over(comm, giver.value_or(no_giver), file);
  together(comm, [&] {
    if (!giver || received) return;
    throw ResourceError(
        fmt::format("the shared memory of process {} did not arrive; check the limit on open files", *giver));
  });
  return received;
}

/// In each round, the first process that is left over on a host offers a file to the others that are.
int first_within_reach(const Communicator& comm, const Communicator& host) {
  const std::vector<int> processes = host.gather_all(comm.rank());
  int first = no_giver;
  together(comm, [&] {
    base::Descriptor sample;
    together(host, [&] { sample = base::create_memory_file("plenum", "shared memory"); });
    for (;;) {
      const std::vector<int> firsts = host.gather_all(first);
      const int giver = static_cast<int>(std::ranges::find(firsts, no_giver) - firsts.begin());
      if (giver == host.size()) return;
      const bool reached = static_cast<bool>(try_hand_over(host, first == no_giver ? giver : no_giver, sample));
      if (reached || giver == host.rank()) first = processes[giver];
    }
  });
  return first;
}

}  // namespace plenum::dsm
