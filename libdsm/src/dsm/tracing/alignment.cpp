#include "dsm/tracing/alignment.hpp"

#include <algorithm>
#include <limits>

namespace plenum::dsm {
namespace {

constexpr int alignment_rounds = 8;

void tell_time(MPI_Comm nodes, int child, const NodeClock& clock) {
  for (int round = 0; round < alignment_rounds; ++round) {
    check_mpi(MPI_Recv(nullptr, 0, MPI_BYTE, child, 0, nodes, MPI_STATUS_IGNORE));
    const std::int64_t time = clock.calibration.now() + clock.offset_ns;
    check_mpi(MPI_Send(&time, 1, MPI_INT64_T, child, 0, nodes));
  }
}

/// The quickest round trip leaves the least doubt about when the parent read its clock.
std::int64_t offset_from(MPI_Comm nodes, int parent, const trace::Calibration& calibration) {
  std::int64_t quickest = std::numeric_limits<std::int64_t>::max(), offset = 0;
  for (int round = 0; round < alignment_rounds; ++round) {
    std::int64_t theirs = 0;
    const std::int64_t asked = calibration.now();
    check_mpi(
        MPI_Sendrecv(nullptr, 0, MPI_BYTE, parent, 0, &theirs, 1, MPI_INT64_T, parent, 0, nodes, MPI_STATUS_IGNORE));
    const std::int64_t trip = calibration.now() - asked;
    if (trip < quickest) {
      quickest = trip;
      offset = theirs - (asked + trip / 2);
    }
  }
  return offset;
}

}  // namespace

NodeClock align_clocks(const Communicator& comm, const std::vector<Spot>& spots) {
  const int node = spots[comm.rank()].node;
  const auto first_on_node = std::ranges::find(spots, node, &Spot::node) - spots.begin();
  const bool keeps_time = first_on_node == comm.rank();
  const Communicator nodes = comm.select(keeps_time, node);
  NodeClock clock;
  if (keeps_time) {
    clock.calibration = trace::Calibration::measure();
    for (int aligned = 1; aligned < nodes.size(); aligned *= 2) {
      if (node < aligned && node + aligned < nodes.size()) tell_time(nodes.get(), node + aligned, clock);
      if (node >= aligned && node < 2 * aligned)
        clock.offset_ns = offset_from(nodes.get(), node - aligned, clock.calibration);
    }
  }
  return comm.gather_all(clock)[first_on_node];
}

}  // namespace plenum::dsm
