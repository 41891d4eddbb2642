#include "sched/late/nursery.hpp"

#include "base/process.hpp"
#include "sched/late/channel.hpp"
#include "sched/late/keeper.hpp"
#include "sched/late/named_jobs.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <thread>

namespace plenum::sched {
namespace {

constexpr int inherited_socket = 3;

/// Asks for a worker. Its socket travels with it.
struct Order {
  Order() {
    header.msg_iov = &place;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }
  Order(const Order&) = delete;
  Order& operator=(const Order&) = delete;

  std::pair<int, Key> contents;
  iovec place{&contents, sizeof contents};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{};
};

/// A task's own MPI programs belong to no job, though they keep Open MPI's settings for networks.
void leave_the_mpi_job() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) names.emplace_back(*entry, std::strcspn(*entry, "="));
  for (const std::string& name : names) {
    const auto starts_with_one = [&](std::initializer_list<std::string_view> prefixes) {
      return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
    };
    if (starts_with_one(
            {"OMPI_", "PMIX_", "PMI_", "PRTE_", "ORTE_", "HYDRA_", "SLURM_", "PLENUM_RUN_", "PLENUM_OPTIONS"}) &&
        !starts_with_one({"OMPI_ALLOW_", "OMPI_MCA_btl_tcp_", "OMPI_MCA_oob_tcp_", "OMPI_MCA_osc"})) {
      unsetenv(name.c_str());
    }
  }
  // mpirun may have bound the server to one core.
  cpu_set_t all;
  std::memset(&all, 0xff, sizeof all);
  sched_setaffinity(0, sizeof all, &all);
}

[[noreturn]] void serve_orders(int socket) {
  setpgid(0, 0);
  close_sockets_but({socket});
  dup2(base::Descriptor(open("/dev/null", O_RDONLY)).get(), STDIN_FILENO);
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action {};  // the program's handlers are for its ranks
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) std::signal(signal, SIG_DFL);
  }
  for (Order order; recvmsg(socket, &order.header, MSG_CMSG_CLOEXEC) > 0 && order.header.msg_controllen > 0;) {
    while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
    int theirs = -1;
    std::memcpy(&theirs, CMSG_DATA(CMSG_FIRSTHDR(&order.header)), sizeof theirs);
    try {
      start_keeper({{.key = order.contents.second}, order.contents.first, base::Descriptor(theirs)},
                   {.name = "spawned", .is_spawned = true, .is_quiet = true}, leave_the_mpi_job);
    } catch (const ResourceError&) {  // the job sees the socket close
    }
  }
  for (int i = 0; i < 1000 && waitpid(-1, nullptr, WNOHANG) >= 0; ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  _exit(0);
}

/// Beside this library's folder or this program, or else on the PATH.
std::string worker_program() {
  Dl_info library{};
  std::error_code ignored;
  dladdr(reinterpret_cast<void*>(&worker_program), &library);
  const std::filesystem::path folder = std::filesystem::absolute(library.dli_fname, ignored).parent_path();
  for (const auto& place : {folder / "../bin", folder / "../../bin",
                            std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path()}) {
    if (std::filesystem::exists(place / "plenum-worker", ignored)) return place / "plenum-worker";
  }
  return "plenum-worker";
}

/// GCC's OpenMP would wait in the copy for threads that were not copied. It starts them again when it needs them.
void dismiss_openmp_threads() {
  constexpr int softly = 1;
  if (void* pause = dlsym(RTLD_DEFAULT, "omp_pause_resource_all")) reinterpret_cast<int (*)(int)>(pause)(softly);
}

}  // namespace

/// It forks twice, so that the program has no child to wonder about.
base::Descriptor fork_nursery() try {
  if (!has_jobs()) return base::Descriptor();
  auto [near, far] = base::packet_socket_pair();
  dismiss_openmp_threads();
  std::cout.flush();
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0 && fork() == 0) {
    prctl(PR_SET_NAME, "plenum-spawned");
    serve_orders(far.get());
  }
  if (child == 0) _exit(0);
  if (child > 0) waitpid(child, nullptr, 0);
  return std::move(near);
} catch (const ResourceError&) {
  return base::Descriptor();
}

void be_nursery() { serve_orders(inherited_socket); }

Nursery::~Nursery() {
  if (!socket_) return;
  shutdown(socket_.get(), SHUT_WR);
  base::wait_on(socket_.get(), 0, std::chrono::seconds(2));
  if (program_ != 0) base::end_group(program_);
}

base::Descriptor Nursery::spawn(int guest, const Key& key) {
  if (!socket_) {
    auto [near, far] = base::packet_socket_pair();
    program_ = base::start_process({.program = worker_program(),
                                    .arguments = {"plenum-worker", nursery_flag},
                                    .files = {{inherited_socket, far.get()}},
                                    .inherits_files = false,
                                    .apart = base::Launch::Apart::group});
    socket_ = std::move(near);
  }
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    base::throw_system_error("create", "a Unix socket");
  base::Descriptor ours(ends[0]), theirs(ends[1]);
  Order order;
  order.contents = {guest, key};
  cmsghdr* const rights = CMSG_FIRSTHDR(&order.header);
  std::tie(rights->cmsg_len, rights->cmsg_level, rights->cmsg_type) =
      std::tuple(CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS);
  std::memcpy(CMSG_DATA(rights), &ends[1], sizeof(int));
  base::wait_on(socket_.get(), POLLOUT, std::chrono::seconds(1));
  if (sendmsg(socket_.get(), &order.header, MSG_NOSIGNAL | MSG_DONTWAIT) >= 0) return ours;
  if (errno == EPIPE) throw ResourceError("the process that workers are forked from has been killed");
  base::throw_system_error("fork", "a worker");
}

}  // namespace plenum::sched
