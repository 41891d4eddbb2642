#include "farm/station.hpp"

#include "base/background.hpp"
#include "base/process.hpp"
#include "common/command_line.hpp"
#include "farm/office/office.hpp"
#include "farm/visitors.hpp"

#include <sys/eventfd.h>

#include <algorithm>
#include <mutex>

namespace plenum::farm {
namespace {

using namespace std::chrono_literals;

/// A message with the rank that it is from or for.
using Letter = std::pair<int, Buffer>;

class Tray {
 public:
  void put(int rank, Buffer message) {
    const std::scoped_lock lock(mutex_);
    letters_.emplace_back(rank, std::move(message));
  }
  std::vector<Letter> take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(letters_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<Letter> letters_;
};

/// Runs the office beside a server, which must never wait for a disk or a reader.
class OfficeThread {
 public:
  explicit OfficeThread(dsm::ServiceHost& host) : host_(host), bell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (!bell_) throw_system_error("create", "an event counter");
    thread_ = start_thread("plenum-office", [this](const std::stop_token& stop) { serve(stop); });
  }
  OfficeThread(const OfficeThread&) = delete;
  OfficeThread& operator=(const OfficeThread&) = delete;
  ~OfficeThread() {
    thread_.request_stop();
    eventfd_write(bell_.get(), 1);
  }

  void put(int rank, Bytes message) {
    in_.put(rank, Buffer(message));
    eventfd_write(bell_.get(), 1);
  }
  std::vector<Letter> take() { return out_.take(); }

 private:
  void serve(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::vector<pollfd> sources{{bell_.get(), POLLIN, 0}};
      office_ ? office_->wait(sources) : poll_until(sources, Clock::time_point::max());
      eventfd_t rings = 0;
      eventfd_read(bell_.get(), &rings);
      for (const auto& [rank, bytes] : in_.take()) handle(rank, unpacked<ToClerk>(bytes));
    }
  }

  void handle(int rank, const ToClerk& message) {
    switch (message.kind) {
      case ToClerk::Kind::input: input_.append(message.out); return send(rank, {ToWorker::Kind::taken});
      case ToClerk::Kind::begin: return open(rank, unpacked<Settings>(message.out), message.task != 0);
      case ToClerk::Kind::finish:
        if (office_) verdict_ = office_->conclude();
        office_.reset();
        return send_verdict(rank);
      default:
        if (office_) office_->receive(rank, message);
        if (!office_ && message.kind == ToClerk::Kind::claim) {  // the farm has stopped, and another rank was quicker
          send(rank, {ToWorker::Kind::stop});
          send(rank, {ToWorker::Kind::done});
        }
        if (message.kind == ToClerk::Kind::output) send(rank, {ToWorker::Kind::taken});
    }
  }

  void open(int rank, const Settings& settings, bool has_input) {
    try {
      office_.emplace(settings, has_input ? std::move(input_) : read_input(settings),
                      std::bind_front(&OfficeThread::send, this));
      return send(rank, {ToWorker::Kind::ready, office_->tasks()});
    } catch (const UsageError& error) {
      verdict_ = {app::bad_usage, error.what()};
    } catch (const std::exception& error) {
      verdict_ = {app::failure, error.what()};
    }
    send_verdict(rank);
  }

  void send_verdict(int rank) {
    send(rank, {ToWorker::Kind::verdict, static_cast<std::uint64_t>(verdict_.status), {verdict_.reason}});
  }

  void send(int rank, const ToWorker& message) {
    out_.put(rank, packed(message));
    host_.wake();
  }

  dsm::ServiceHost& host_;
  Descriptor bell_;
  Tray in_, out_;
  Buffer input_;
  std::optional<Office> office_;
  Verdict verdict_;
  std::jthread thread_;
};

class Station final : public dsm::Service {
 public:
  explicit Station(dsm::ServiceHost& host) : host_(host), head_(host.job().seats.at(0).domain) {
    if (host.domain() == head_) office_.emplace(host);
  }

  void on_message(dsm::Peer from, Bytes bytes) override {
    int rank = from.rank;
    if (from.is_server()) {
      unpack(bytes, rank);
    } else if (const auto message = unpacked<ToClerk>(bytes); message.kind == ToClerk::Kind::hello) {
      guardians_[rank] = unpacked<std::vector<pid_t>>(message.out);
      return;
    }
    pass_on(rank, bytes);
  }

  void on_departure(int rank, dsm::Departure how, const std::string& /*reason*/) override {
    if (how != dsm::Departure::closed && guardians_.contains(rank)) dying_[rank] = Clock::now() + host_.job().lease;
  }

  void vet(int guest, Bytes message) override {
    visitors_.vet(guest, message);
    if (!visitors_.is_turned_away(guest)) return;
    throw dsm::Unwelcome(
        "could not start a command, so that runs elsewhere; start plenum-worker in a folder and environment that have "
        "the commands' programs");
  }

  /// No one here can see a late worker's command end. One that has lost the job kills it within a lease, and one that
  /// says goodbye has just done so.
  void on_guest_departure(int guest, dsm::Departure how) override {
    const Visitors::Visitor visitor = visitors_.forget(guest);
    const Clock::duration silence = how == dsm::Departure::closed ? 0s : host_.job().lease * 5 / 4;
    if (visitor.has_claim) dying_[guest] = Clock::now() + (visitor.is_turned_away ? 0s : silence + 1s);
  }

  Clock::time_point tick(Clock::time_point now) override {
    // A rank's command is dead once those who would kill it have ended. If they are stuck, they have sent SIGKILL.
    std::erase_if(dying_, [&](const auto& entry) {
      const auto [rank, limit] = entry;
      const auto runs = [](pid_t pid) { return status_of(pid).runs; };
      if (now < limit && (host_.job().is_guest(rank) || std::ranges::any_of(guardians_[rank], runs))) return false;
      pass_on(rank, packed(ToClerk{ToClerk::Kind::lost}));
      return true;
    });
    if (office_) {
      for (const auto& [rank, bytes] : office_->take()) {
        visitors_.note(rank, bytes);
        host_.send(host_.job().peer(rank), bytes);
      }
    }
    return dying_.empty() ? Clock::time_point::max() : now + 5ms;
  }

 private:
  void pass_on(int rank, Bytes bytes) {
    if (office_) {
      visitors_.overhear(bytes);
      return office_->put(rank, bytes);
    }
    Buffer letter = packed(rank);
    letter.append(bytes);
    host_.send({head_}, letter);
  }

  dsm::ServiceHost& host_;
  int head_;
  std::map<int, std::vector<pid_t>> guardians_;
  std::map<int, Clock::time_point> dying_;
  Visitors visitors_;
  std::optional<OfficeThread> office_;
};

}  // namespace

std::unique_ptr<dsm::Service> make_station(dsm::ServiceHost& host) { return std::make_unique<Station>(host); }

}  // namespace plenum::farm
