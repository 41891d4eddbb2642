#include "bridge.hpp"

#include "dsm/common/job.hpp"
#include "sched/late/child.hpp"

#include <plenum/error.hpp>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <thread>

namespace plenum::worker {
namespace {

using namespace std::chrono_literals;
using dsm::Clock;
using sched::Packet;

constexpr int packet_tag = 0, beat_tag = 1, end_tag = 2;
constexpr std::size_t most_sends = 16;
constexpr unsigned handshake_seconds = 30;

void check(int result) {
  if (result != MPI_SUCCESS) throw Error("lost its connection");
}

class Sends {
 public:
  explicit Sends(MPI_Comm peer) : peer_(peer) {}

  void start(int tag, base::Bytes bytes = {}) {
    auto& [buffer, request] = sends_.emplace_back(bytes, MPI_REQUEST_NULL);
    check(MPI_Isend(buffer.data(), static_cast<int>(buffer.size()), MPI_BYTE, 0, tag, peer_, &request));
  }
  /// How many have not finished.
  std::size_t progress() {
    for (int done = 1; !sends_.empty(); sends_.pop_front()) {
      check(MPI_Test(&sends_.front().second, &done, MPI_STATUS_IGNORE));
      if (done == 0) break;
    }
    return sends_.size();
  }

 private:
  MPI_Comm peer_;
  std::deque<std::pair<base::Buffer, MPI_Request>> sends_;
};

/// Returns the tag of the message, if one has come.
std::optional<int> receive(MPI_Comm peer, base::Buffer& bytes) {
  int found = 0, size = 0;
  MPI_Status status;
  check(MPI_Iprobe(0, MPI_ANY_TAG, peer, &found, &status));
  if (found == 0) return std::nullopt;
  check(MPI_Get_count(&status, MPI_BYTE, &size));
  bytes.clear();
  check(MPI_Recv(bytes.grow(size), size, MPI_BYTE, 0, status.MPI_TAG, peer, MPI_STATUS_IGNORE));
  return status.MPI_TAG;
}

bool told_to_leave() {
  sigset_t pending;
  sigpending(&pending);
  return sigismember(&pending, SIGTERM) == 1;
}

void say_goodbye(Sends& sends) {
  base::Buffer packet;
  base::pack(packet, Packet::ending);
  base::pack(packet, sched::Ending{"has left"});
  if (told_to_leave()) sends.start(packet_tag, packet);
  sends.start(end_tag);
  for (const auto end = Clock::now() + 200ms; sends.progress() > 0 && Clock::now() < end;)
    std::this_thread::sleep_for(1ms);
}

}  // namespace

void start_mpi() {
  setenv("OMPI_MCA_pml", "ob1", 1);
  setenv("OMPI_MCA_btl", "self,tcp", 1);
  // Probing for devices would take longer than all the rest.
  setenv("HWLOC_COMPONENTS", "-gl,-opencl,-pci,-linuxio", 0);
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SINGLE, &provided);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
}

void carry_packets(sched::Channel& channel, MPI_Comm peer, sched::Time beat_period) {
  // MPI may still read the buffers when this returns, and the process is about to end.
  static Sends sends(peer);
  base::Buffer bytes;
  unsigned patience = 0;
  for (Clock::time_point active = Clock::now(), next_beat = active; !channel.ended() && !told_to_leave();) {
    const Clock::time_point now = Clock::now();
    while (const auto tag = receive(peer, bytes)) {
      if (*tag == end_tag) return channel.flush();
      if (*tag == packet_tag && sched::kind_of(bytes) == Packet::welcome) {
        patience = std::chrono::ceil<std::chrono::seconds>(sched::contents_of<sched::Welcome>(bytes).lease).count() + 1;
      }
      // The alarm ends an agent whose job has gone, even if MPI hangs.
      if (patience > 0) alarm(patience);
      if (*tag == beat_tag) continue;
      channel.forward(bytes);
      active = now;
    }
    channel.flush();
    bool has_room = sends.progress() < most_sends;
    for (std::optional<base::Bytes> packet; has_room && (packet = channel.receive());) {
      sends.start(packet_tag, *packet);
      has_room = sends.progress() < most_sends;
      active = now;
    }
    if (beat_period > sched::Time::zero() && now >= next_beat && has_room) {
      sends.start(beat_tag);
      next_beat = now + beat_period;
    }
    // MPI cannot wake a sleeper, so it is polled: often after a packet, and ever less so in a lull.
    const sched::Time pause = std::clamp<sched::Time>((now - active) / 8, 20us, 2ms);
    has_room ? channel.wait(pause) : std::this_thread::sleep_for(pause);
  }
  say_goodbye(sends);
}

void be_agent(const std::vector<std::string>& plugins) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  alarm(handshake_seconds);
  sigset_t terminate;
  sigemptyset(&terminate);
  sigaddset(&terminate, SIGTERM);
  sigprocmask(SIG_BLOCK, &terminate, nullptr);

  auto [near, far] = sched::Channel::pair();
  std::vector<std::string> arguments{"plenum-worker", "--compute"};
  arguments.insert(arguments.end(), plugins.begin(), plugins.end());
  const pid_t keeper = sched::start_child(std::filesystem::read_symlink("/proc/self/exe"), arguments, {}, far.socket());
  far.close();
  try {
    start_mpi();
    MPI_Comm peer = MPI_COMM_NULL;
    check(MPI_Comm_connect(std::getenv(port_variable), MPI_INFO_NULL, 0, MPI_COMM_SELF, &peer));
    carry_packets(near, peer, {});
  } catch (const Error&) {  // the job finds out by the silence
  }
  near.close();
  waitpid(keeper, nullptr, 0);
  // MPI_Finalize would wait for the peer, who may be dead.
  _exit(0);
}

}  // namespace plenum::worker
