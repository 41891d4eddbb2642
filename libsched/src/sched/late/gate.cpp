#include "sched/late/gate.hpp"

#include "base/background.hpp"
#include "dsm/port/guest.hpp"
#include "sched/late/channel.hpp"
#include "sched/late/child.hpp"
#include "sched/late/named_jobs.hpp"
#include "sched/late/registry.hpp"
#include "sched/protocol/wire.hpp"

#include <plenum/error.hpp>

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <map>
#include <set>

namespace plenum::sched {
namespace {

using namespace std::chrono_literals;

/// For a child to end by itself once its socket is closed.
constexpr Time parting_time = 1s;
/// Silence is counted in looks, so that a job that was suspended as a whole keeps its workers.
constexpr int looks_per_lease = 8;
/// A program with many short runs does not ask a machine that has failed it for each of them.
constexpr Time rest_after_failure = 2s;

/// Beside this library's folder or this program, or else on the PATH.
std::string daemon_program() {
  Dl_info library{};
  std::error_code ignored;
  dladdr(reinterpret_cast<void*>(&daemon_program), &library);
  const std::filesystem::path folder = std::filesystem::absolute(library.dli_fname, ignored).parent_path();
  for (const auto& place : {folder / "../bin", folder / "../../bin",
                            std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path()}) {
    if (std::filesystem::exists(place / "plenum-worker", ignored)) return place / "plenum-worker";
  }
  return "plenum-worker";
}

std::vector<std::string> own_arguments() {
  std::vector<std::string> words;
  std::ifstream line("/proc/self/cmdline");
  for (std::string word; std::getline(line, word, '\0');) words.push_back(word);
  return words;
}

/// Wakes the server whenever a socket has news or room.
class SocketWatch {
 public:
  explicit SocketWatch(dsm::ServiceHost& host) : epoll_(epoll_create1(EPOLL_CLOEXEC)), stop_(Channel::pair()) {
    add(stop_.first);
    thread_ = base::start_thread("plenum-gate", [this, &host](const std::stop_token& stop) {
      for (epoll_event event{}; !stop.stop_requested(); epoll_wait(epoll_, &event, 1, -1)) {
        news = true;
        host.wake();
      }
    });
  }
  ~SocketWatch() {
    thread_.request_stop();
    stop_.second.close();
    thread_.join();
    close(epoll_);
  }

  void add(const Channel& channel) const {
    epoll_event event{EPOLLIN | EPOLLOUT | EPOLLET, {}};
    if (epoll_ctl(epoll_, EPOLL_CTL_ADD, channel.socket(), &event) != 0) throw ResourceError("cannot watch a socket");
  }

  std::atomic<bool> news = false;

 private:
  int epoll_;
  std::pair<Channel, Channel> stop_;
  std::jthread thread_;
};

class ProcessGate final : public Gate {
 public:
  explicit ProcessGate(dsm::ServiceHost& host) : host_(host) {}
  ~ProcessGate() override {
    watch_.reset();
    while (!lines_.empty()) hang_up(lines_.begin()->first);
    for (; !parting_.empty(); now_ += 2ms) {
      std::this_thread::sleep_for(2ms);
      reap();
    }
  }

  std::vector<Machine> discover(const Hiring& hiring, std::vector<std::string>& notes) override {
    std::vector<Machine> machines;
    try {
      if (!can_use_daemons()) throw UsageError(why_no_daemons);
      for (Listing& listing : Registry(hiring.growth.registry).list(notes)) {
        const auto failure = failures_.find(listing.machine.name);
        if (failure != failures_.end() && now_ < failure->second.until) {
          notes.push_back(failure->second.reason);
        } else {
          machines.push_back(std::move(listing.machine));
        }
      }
    } catch (const std::exception& error) {
      notes.emplace_back(error.what());
    }
    for (const std::string& note : notes) warn(note);
    return machines;
  }

  Endpoint request(const Machine& machine, const Hiring& hiring) override {
    const int guest = host_.job().guest(host_.domain(), serial_++);
    try {
      start(guest, machine, hiring);
    } catch (const std::exception& error) {
      see_off(guest, machine.name, {fmt::format("could not be started: {}", error.what())}, false);
    }
    return guest;
  }

  void dismiss(Endpoint guest, const std::string& reason) override {
    if (lines_.contains(guest)) end(guest, {reason, true});
  }

  void deliver(Endpoint guest, base::Bytes stream) override {
    if (const auto line = lines_.find(guest); line != lines_.end()) line->second.channel.send_stream(stream);
  }

  void poll(Time now, Agency& agency) override {
    now_ = now;
    const bool looks = now >= deadline();
    if (!watch_ || !(watch_->news.exchange(false) || looks)) return;
    if (looks) next_look_ = now + host_.job().lease / looks_per_lease;
    for (auto it = lines_.begin(); it != lines_.end();) {
      auto& [guest, line] = *it++;
      std::optional<Ending> ending = read(guest, line, agency);
      if (!ending && looks && line.has_spoken && ++line.silence > looks_per_lease)
        ending = {"was silent for a lease", true};
      if (ending) end(guest, *ending);
    }
    reap();
  }

  Time deadline() const override { return lines_.empty() && parting_.empty() ? never : next_look_; }

 private:
  struct Line {
    Channel channel;
    pid_t child;
    std::string machine;
    bool has_spoken = false;
    int silence = 0;
  };
  struct Letdown {
    Time until;
    std::string reason;
  };

  void start(int guest, const Machine& machine, const Hiring& hiring) {
    if (!watch_) watch_.emplace(host_);
    auto [near, far] = Channel::pair();
    watch_->add(near);
    const dsm::Job& job = host_.job();
    const bool spawns = machine.name.empty();
    const std::string name =
        spawns ? fmt::format("spawned worker {}", guest) : fmt::format("worker {} on {}", guest, machine.name);
    near.send(Packet::welcome,
              Welcome{hiring.call.name, hiring.plugin, name, guest, job.ranks(), job.domains, job.lease});
    const pid_t child =
        spawns ? start_child(std::filesystem::read_symlink("/proc/self/exe"), own_arguments(),
                             {fmt::format("{}=1", dsm::guest_variable)}, far.socket())
               : start_child(daemon_program(), {"plenum-worker", "--gateway", hiring.growth.registry, machine.name}, {},
                             far.socket());
    lines_.emplace(guest, Line{std::move(near), child, machine.name});
  }

  std::optional<Ending> read(Endpoint guest, Line& line, Agency& agency) {
    line.channel.flush();
    while (const auto packet = line.channel.receive()) {
      line.silence = 0;
      if (kind_of(*packet) == Packet::ending) return contents_of<Ending>(*packet);
      if (kind_of(*packet) == Packet::accepted) agency.accepted(guest, now_);
      if (kind_of(*packet) != Packet::data) continue;
      line.has_spoken = true;
      host_.guests()->pass_on(static_cast<int>(guest), packet->subspan(1));
    }
    return line.channel.ended() ? std::optional(Ending{"went without a word", true}) : std::nullopt;
  }

  void end(Endpoint guest, const Ending& ending) {
    if (ending.running != 0) {
      base::Buffer message;
      write(message, ToBroker(Crashed{ending.running - 1, ending.timed_out, ending.own_fault}));
      host_.guests()->speak_for(static_cast<int>(guest), message);
    }
    const Line& line = lines_.at(guest);
    see_off(static_cast<int>(guest), line.machine, ending, line.has_spoken);
    hang_up(guest);
  }

  void see_off(int guest, const std::string& machine, const Ending& ending, bool had_joined) {
    const std::string reason = fmt::format("{} {}", machine.empty() ? "a spawned worker" : machine, ending.reason);
    host_.guests()->dismiss(guest, ending.lost ? dsm::Departure::lost : dsm::Departure::closed, reason);
    if (had_joined) return;
    failures_[machine] = {now_ + rest_after_failure, reason};
    warn(reason);
  }

  void hang_up(Endpoint guest) { parting_[lines_.extract(guest).mapped().child] = now_ + parting_time; }

  void reap() {
    std::erase_if(parting_, [this](const auto& entry) {
      if (has_ended(entry.first)) return true;
      if (now_ >= entry.second) end_child(entry.first);
      return now_ >= entry.second;
    });
  }

  /// The program asked for workers, so it is told why it gets fewer.
  void warn(const std::string& text) {
    if (warned_.insert(text.substr(0, text.find(": it expired"))).second) fmt::print(stderr, "plenum: {}\n", text);
  }

  dsm::ServiceHost& host_;
  std::optional<SocketWatch> watch_;
  std::map<Endpoint, Line> lines_;
  std::map<pid_t, Time> parting_;
  std::map<std::string, Letdown> failures_;  // by machine
  std::set<std::string> warned_;
  int serial_ = 0;
  Time now_{}, next_look_{};
};

}  // namespace

std::unique_ptr<Gate> open_gate(dsm::ServiceHost& host) { return std::make_unique<ProcessGate>(host); }

}  // namespace plenum::sched
