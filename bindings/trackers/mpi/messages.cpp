// Messages between two ranks, and the calls that complete requests.

#include "mpi/call.hpp"

namespace plenum::mpi {
namespace {

/// Gives a call statuses to fill, if the program wants none.
class Statuses {
 public:
  Statuses(MPI_Status*& place, int count) {
    if (place != MPI_STATUS_IGNORE && place != MPI_STATUSES_IGNORE) return;
    own_.resize(std::max(count, 1));
    place = own_.data();
  }

 private:
  std::vector<MPI_Status> own_;
};

Pending sent(MPI_Comm comm, int to, int tag, int count, MPI_Datatype type) {
  return message(MpiRole::send, comm, to, tag, count, type);
}
Pending received(MPI_Comm comm, int from, int tag) {
  return message(MpiRole::receive, comm, from, tag, 0, MPI_DATATYPE_NULL);
}

int send(Call& call, Pending out, auto pass) {
  call.time();
  call.start(std::move(out));
  return pass();
}

int exchange(Call& call, Pending out, Pending in, MPI_Status*& status, auto pass) {
  const Statuses statuses(status, 1);
  call.time();
  call.start(std::move(out));
  in = call.start(std::move(in));
  const int result = pass();
  if (result == MPI_SUCCESS) call.finish(in, *status);
  return result;
}

/// A probe that takes its message, and has `found` one, is the receive as far as order goes.
int take(Call& call, MPI_Comm comm, const int* found, MPI_Status*& status, auto pass) {
  const Statuses statuses(status, 1);
  if (found == nullptr) call.time();
  const int result = pass();
  if (result == MPI_SUCCESS && (found == nullptr || *found != 0))
    call.finish(call.start(received(comm, status->MPI_SOURCE, status->MPI_TAG)), *status);
  return result;
}

int post(Call& call, Pending operation, MPI_Request* request, auto pass) {
  if (operation.role == MpiRole::send) call.time();
  operation = call.start(std::move(operation));
  const int result = pass();
  if (result == MPI_SUCCESS) call.remember(*request, std::move(operation));
  return result;
}

int persist(Call& call, Pending operation, MPI_Request* request, auto pass) {
  operation.is_persistent = true;
  const int result = pass();
  if (result == MPI_SUCCESS) call.remember(*request, std::move(operation));
  return result;
}

int restart(Call& call, int count, MPI_Request* requests, auto pass) {
  call.time();
  for (int i = 0; i < count; ++i) call.restart(requests[i]);
  return pass();
}

/// Which requests a call has completed. Without `done` it is all of them; without `indices`, the first ones.
struct Completion {
  bool waits;
  const int* found = nullptr;
  const int* done = nullptr;
  const int* indices = nullptr;
};

int complete(Call& call, int count, MPI_Request* requests, MPI_Status*& status, Completion how, auto pass) {
  const Statuses statuses(status, count);
  const std::vector<MPI_Request> before(requests, requests + std::max(count, 0));
  if (how.waits) call.time();
  const int result = pass();
  if (result != MPI_SUCCESS || (how.found != nullptr && *how.found == 0)) return result;
  const int done = how.done != nullptr ? *how.done : how.indices != nullptr ? 1 : count;
  for (int i = 0; i < done && done != MPI_UNDEFINED; ++i) {
    const int index = how.indices != nullptr ? how.indices[i] : i;
    if (index != MPI_UNDEFINED) call.finish(before[index], status[i]);
  }
  return result;
}

}  // namespace
}  // namespace plenum::mpi

using namespace plenum::mpi;

#define PLENUM_SENDS(blocking, immediate)                                                                              \
  PLENUM_TRACE(blocking, (const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm),             \
               (data, count, type, to, tag, comm), send(call, sent(comm, to, tag, count, type), pass))                 \
  PLENUM_TRACE(immediate,                                                                                              \
               (const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request* request), \
               (data, count, type, to, tag, comm, request),                                                            \
               post(call, sent(comm, to, tag, count, type), request, pass))                                            \
  PLENUM_TRACE(blocking##_init,                                                                                        \
               (const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request* request), \
               (data, count, type, to, tag, comm, request),                                                            \
               persist(call, sent(comm, to, tag, count, type), request, pass))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
// clang-format off
PLENUM_SENDS(Send, Isend)
PLENUM_SENDS(Ssend, Issend)
PLENUM_SENDS(Bsend, Ibsend)
PLENUM_SENDS(Rsend, Irsend)

PLENUM_TRACE(Recv, (void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status* status),
             (data, count, type, from, tag, comm, status), exchange(call, {}, received(comm, from, tag), status, pass))
PLENUM_TRACE(Irecv, (void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Request* request),
             (data, count, type, from, tag, comm, request), post(call, received(comm, from, tag), request, pass))
PLENUM_TRACE(Recv_init,
             (void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Request* request),
             (data, count, type, from, tag, comm, request), persist(call, received(comm, from, tag), request, pass))
PLENUM_TRACE(Sendrecv,
             (const void* out, int count, MPI_Datatype type, int to, int tag, void* in, int in_count,
              MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm, MPI_Status* status),
             (out, count, type, to, tag, in, in_count, in_type, from, in_tag, comm, status),
             exchange(call, sent(comm, to, tag, count, type), received(comm, from, in_tag), status, pass))
PLENUM_TRACE(Sendrecv_replace,
             (void* data, int count, MPI_Datatype type, int to, int tag, int from, int in_tag, MPI_Comm comm,
              MPI_Status* status),
             (data, count, type, to, tag, from, in_tag, comm, status),
             exchange(call, sent(comm, to, tag, count, type), received(comm, from, in_tag), status, pass))

PLENUM_TRACE(Probe, (int from, int tag, MPI_Comm comm, MPI_Status* status), (from, tag, comm, status),
             (call.time(), pass()))
PLENUM_TRACE(Mprobe, (int from, int tag, MPI_Comm comm, MPI_Message* taken, MPI_Status* status),
             (from, tag, comm, taken, status), take(call, comm, nullptr, status, pass))
PLENUM_TRACE(Improbe, (int from, int tag, MPI_Comm comm, int* found, MPI_Message* taken, MPI_Status* status),
             (from, tag, comm, found, taken, status), take(call, comm, found, status, pass))
PLENUM_TRACE(Mrecv, (void* data, int count, MPI_Datatype type, MPI_Message* taken, MPI_Status* status),
             (data, count, type, taken, status), (call.time(), pass()))

PLENUM_TRACE(Start, (MPI_Request* request), (request), restart(call, 1, request, pass))
PLENUM_TRACE(Startall, (int count, MPI_Request* requests), (count, requests), restart(call, count, requests, pass))
PLENUM_TRACE(Request_free, (MPI_Request* request), (request), (call.forget(*request), pass()))

PLENUM_TRACE(Wait, (MPI_Request* request, MPI_Status* status), (request, status),
             complete(call, 1, request, status, {true}, pass))
PLENUM_TRACE(Waitall, (int count, MPI_Request* requests, MPI_Status* statuses), (count, requests, statuses),
             complete(call, count, requests, statuses, {true}, pass))
PLENUM_TRACE(Waitany, (int count, MPI_Request* requests, int* index, MPI_Status* status),
             (count, requests, index, status),
             complete(call, count, requests, status, {true, nullptr, nullptr, index}, pass))
PLENUM_TRACE(Waitsome, (int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses),
             (count, requests, done, indices, statuses),
             complete(call, count, requests, statuses, {true, nullptr, done, indices}, pass))
PLENUM_TRACE(Test, (MPI_Request* request, int* found, MPI_Status* status), (request, found, status),
             complete(call, 1, request, status, {false, found}, pass))
PLENUM_TRACE(Testall, (int count, MPI_Request* requests, int* found, MPI_Status* statuses),
             (count, requests, found, statuses), complete(call, count, requests, statuses, {false, found}, pass))
PLENUM_TRACE(Testany, (int count, MPI_Request* requests, int* index, int* found, MPI_Status* status),
             (count, requests, index, found, status),
             complete(call, count, requests, status, {false, found, nullptr, index}, pass))
PLENUM_TRACE(Testsome, (int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses),
             (count, requests, done, indices, statuses),
             complete(call, count, requests, statuses, {false, nullptr, done, indices}, pass))
// clang-format on
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
