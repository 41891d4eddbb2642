#include "dsm/runtime/shared_link.hpp"

#include "dsm/rank/line/waiter.hpp"

#include <sched.h>

#include <filesystem>
#include <fstream>

namespace plenum::dsm {

using namespace std::chrono_literals;

namespace {

/// The ids of this process's threads, but for Plenum's own.
std::set<std::string> program_threads() {
  std::set<std::string> ids;
  std::error_code unreadable;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", unreadable)) {
    std::string name;
    std::ifstream(thread.path() / "comm") >> name;
    constexpr std::array own{"plenum-server", "plenum-pulse", "plenum-keeper"};
    if (std::ranges::count(own, name) == 0) ids.insert(thread.path().filename());
  }
  return ids;
}

}  // namespace

SharedLink::SharedLink(const Job& job, int local, Control control, std::shared_ptr<Station> station, Communicator ranks,
                       bool has_own_core)
    : control_(std::move(control)),
      desk_(control_.desks()[local]),
      station_(std::move(station)),
      has_own_core_(has_own_core),
      survives_(job.survive),
      // Under `survive`, a rank may die between changing a cell and waking those who wait on it.
      longest_sleep_(job.survive ? pulse_period(job) : 24h),
      ranks_(std::move(ranks)),
      first_threads_(program_threads()) {
  if (station_ && has_own_core_) station_->share_core(desk_.bell);
  if (job.survive) witness_.emplace(desk_.scratch.crashed);
}

void SharedLink::disconnect() {
  // A server thread waits for this, and its rank must not be kept from the collective calls below.
  if (!survives_) desk_.heartbeat.ended = true;
  witness_.reset();
  communicators_.clear();
  ranks_ = {};
  station_.reset();
}

void SharedLink::call_server() {
  if (!station_ || !station_->help(recipient_)) control_.server_bell().ring();
}

void SharedLink::send(Bytes bytes) {
  const Board& state = board();
  while (!state.stopped) {
    bytes = bytes.subspan(desk_.to_server.write(bytes));
    call_server();
    if (bytes.empty()) return;
    wait([&] { return desk_.to_server.has_room() || state.stopped; }, Clock::time_point::max());
  }
}

/// On TCP each message costs the rank that serves it as long as a hundred small writes take to make.
void SharedLink::send_soon(Bytes bytes) {
  constexpr std::size_t small = 4096;
  if (station_ && bytes.size() <= small && Clock::now() - sent_soon_ < 10us)
    bytes = bytes.subspan(desk_.to_server.write(bytes));
  if (!bytes.empty()) send(bytes);
  sent_soon_ = Clock::now();
}

void SharedLink::receive(Buffer& out) {
  if (desk_.to_rank.read(out)) call_server();
}

/// Patience starts afresh whenever the rank has served a message, since more are then likely.
bool SharedLink::spin_for(Condition ready, Clock::duration patience, Clock::time_point deadline) {
  constexpr unsigned tries_between_looks = 16;
  if (Waiter* waiter = Waiter::of_this_thread()) waiter->before_wait();
  if (station_) station_->go_on_duty();
  std::optional<Clock::time_point> quiet_since;
  bool holds = false;
  for (unsigned tries = 1; !(holds = ready()); ++tries) {
    if (station_ && station_->help(recipient_)) {
      quiet_since.reset();
      continue;
    }
    relax();
    if (has_own_core_ && tries % tries_between_looks != 0) continue;
    const Clock::time_point time = Clock::now();
    if (!quiet_since) quiet_since = time;
    if (time - *quiet_since > patience || time >= deadline) break;
    // Something that hwloc did not show may need this core, such as the server.
    if (!has_own_core_ || time - *quiet_since > 30us) sched_yield();
  }
  if (station_) station_->go_off_duty(!holds);
  return holds;
}

bool SharedLink::spin(Condition ready) {
  const Clock::duration patience = has_own_core_ ? 100us : 20us;
  return spin_for(ready, patience, Clock::now() + patience);
}

bool SharedLink::wait(Condition ready, Clock::time_point deadline) {
  if (ready() || spin_for(ready, has_own_core_ ? 2ms : 100us, deadline)) return true;
  Waiter* waiter = Waiter::of_this_thread();
  const Clock::duration sleep =
      waiter != nullptr ? std::min<Clock::duration>(longest_sleep_, Waiter::longest_sleep) : longest_sleep_;
  for (Clock::time_point time = Clock::now(); time < deadline; time = Clock::now()) {
    desk_.bell.wait(ready, std::min(deadline, time + sleep));
    if (ready()) return true;
    if (waiter != nullptr) waiter->after_sleep();
  }
  return false;
}

bool SharedLink::has_new_threads() { return !std::ranges::includes(first_threads_, program_threads()); }

void SharedLink::free_communicator(int handle) {
  const std::scoped_lock lock(mutex_);
  dropped_.push_back(handle);
}

int SharedLink::create_communicator(const std::vector<int>& members) {
  {
    const std::scoped_lock lock(mutex_);
    for (const int handle : std::exchange(dropped_, {})) communicators_.erase(handle);
  }
  Communicator comm = ranks_.subset(members);
  const int handle = MPI_Comm_c2f(comm.get());
  communicators_.emplace(handle, std::move(comm));
  return handle;
}

}  // namespace plenum::dsm
