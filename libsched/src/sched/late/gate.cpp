#include "sched/late/gate.hpp"

#include "sched/late/channel.hpp"
#include "sched/late/recruits.hpp"
#include "sched/late/scout.hpp"
#include "sched/late/socket_watch.hpp"
#include "sched/protocol/wire.hpp"

#include <fmt/format.h>

#include <map>

namespace plenum::sched {
namespace {

/// Silence is counted in looks, so that a job that was suspended as a whole keeps its workers.
constexpr int looks_per_lease = 8;

class ProcessGate final : public Gate {
 public:
  explicit ProcessGate(dsm::ServiceHost& host) : host_(host) {}
  ~ProcessGate() override {
    watch_.reset();
    while (!lines_.empty()) hang_up(lines_.begin()->first);
  }

  std::vector<Machine> discover(const Hiring& hiring, std::vector<std::string>& notes) override {
    return scout_.discover(hiring.growth.registry, now_, notes);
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
    if (!watch_ || !(watch_->take_news() || looks)) return;
    if (looks) next_look_ = now + host_.job().lease / looks_per_lease;
    for (auto it = lines_.begin(); it != lines_.end();) {
      auto& [guest, line] = *it++;
      std::optional<Ending> ending = read(guest, line, agency);
      if (!ending && looks && line.has_spoken && ++line.silence > looks_per_lease)
        ending = {"was silent for a lease", true};
      if (ending) end(guest, *ending);
    }
    leavers_.reap(now);
  }

  Time deadline() const override { return lines_.empty() && leavers_.empty() ? never : next_look_; }

 private:
  struct Line {
    Channel channel;
    pid_t child;
    std::string machine;
    bool has_spoken = false;
    int silence = 0;
  };

  void start(int guest, const Machine& machine, const Hiring& hiring) {
    if (!watch_) watch_.emplace([this] { host_.wake(); });
    auto [near, far] = Channel::pair();
    watch_->add(near);
    const dsm::Job& job = host_.job();
    const bool spawns = machine.name.empty();
    const std::string name =
        spawns ? fmt::format("spawned worker {}", guest) : fmt::format("worker {} on {}", guest, machine.name);
    near.send(Packet::welcome,
              Welcome{hiring.call.name, hiring.plugin, name, guest, job.ranks(), job.domains, job.lease});
    const pid_t child = spawns ? spawn_worker(far) : start_gateway(far, hiring.growth.registry, machine.name);
    lines_.emplace(guest, Line{std::move(near), child, machine.name});
  }

  std::optional<Ending> read(Endpoint guest, Line& line, Agency& agency) try {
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
  } catch (const base::Corrupt& fault) {
    return Ending{sent_nonsense(fault), true};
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
    if (!had_joined || ending.reason.starts_with(nonsense_mark)) scout_.note_failure(machine, reason, now_);
  }

  void hang_up(Endpoint guest) { leavers_.add(lines_.extract(guest).mapped().child, now_); }

  dsm::ServiceHost& host_;
  std::optional<SocketWatch> watch_;
  std::map<Endpoint, Line> lines_;
  Leavers leavers_;
  Scout scout_;
  int serial_ = 0;
  Time now_{}, next_look_{};
};

}  // namespace

std::unique_ptr<Gate> open_gate(dsm::ServiceHost& host) { return std::make_unique<ProcessGate>(host); }

}  // namespace plenum::sched
