// Two-sided messages, and what a rank knows without asking.

#include "armci/library.hpp"

using namespace plenum::armci;

namespace {

void check_message(int tag, const void* buffer, int bytes) {
  int* largest = nullptr;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&largest), &found);
  if (tag < 0 || tag > *largest) refuse("the tag is {}, but tags go from 0 to {}", tag, *largest);
  check_count("the number of bytes", bytes);
  if (bytes > 0) given("the buffer", buffer);
}

/// Returns the sender.
int receive_message(const Library& library, int tag, void* buffer, int room, int* received, int from) {
  check_message(tag, buffer, room);
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Status status;
  int bytes = 0;
  MPI_Mprobe(from, tag, library.messages, &message, &status);
  MPI_Get_count(&status, MPI_BYTE, &bytes);
  if (bytes > room)
    refuse("rank {} sent {} bytes with tag {}, but there is room for {}", status.MPI_SOURCE, bytes, tag, room);
  MPI_Mrecv(buffer, bytes, MPI_BYTE, &message, MPI_STATUS_IGNORE);
  if (received != nullptr) *received = bytes;
  return status.MPI_SOURCE;
}

/// Programs ask before ARMCI_Init and after ARMCI_Finalize too.
int ask_mpi_world(int (*question)(MPI_Comm, int*)) {
  int answer = 0;
  question(MPI_COMM_WORLD, &answer);
  return answer;
}

}  // namespace

extern "C" {

int armci_msg_me() { return Library::running() != nullptr ? Library::running()->rank : ask_mpi_world(MPI_Comm_rank); }

int armci_msg_nproc() {
  return Library::running() != nullptr ? Library::running()->ranks : ask_mpi_world(MPI_Comm_size);
}

double armci_timer() { return MPI_Wtime(); }

void armci_msg_snd(int tag, void* buffer, int bytes, int to) {
  carry_out(__func__, [&](const Library& library) {
    check_rank(to, library.ranks);
    check_message(tag, buffer, bytes);
    MPI_Send(buffer, bytes, MPI_BYTE, to, tag, library.messages);
  });
}

void armci_msg_rcv(int tag, void* buffer, int room, int* received, int from) {
  carry_out(__func__, [&](const Library& library) {
    check_rank(from, library.ranks);
    receive_message(library, tag, buffer, room, received, from);
  });
}

int armci_msg_rcvany(int tag, void* buffer, int room, int* received) {
  return carry_out(__func__, [&](const Library& library) {
    return receive_message(library, tag, buffer, room, received, MPI_ANY_SOURCE);
  });
}

void armci_msg_bintree(int scope, int* root, int* up, int* left, int* right) {
  carry_out(__func__, [&](const Library& library) {
    const std::vector<int> ranks = library.world().members_within(scope, library.nodes);
    const std::size_t own = std::ranges::find(ranks, library.rank) - ranks.begin();
    const auto rank_at = [&](std::size_t index) {
      return own < ranks.size() && index < ranks.size() ? ranks[index] : -1;
    };
    *given("the result", root) = ranks.front();
    *given("the result", up) = own == 0 ? -1 : rank_at((own - 1) / 2);
    *given("the result", left) = rank_at(2 * own + 1);
    *given("the result", right) = rank_at(2 * own + 2);
  });
}
}
