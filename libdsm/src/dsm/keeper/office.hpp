#pragma once

#include "base/wire_variant.hpp"
#include "dsm/common/saving.hpp"
#include "dsm/keeper/messages.hpp"
#include "dsm/service/service.hpp"
#include "dsm/store/heritage.hpp"

#include <unordered_map>

namespace plenum::dsm::keeper {

/// Gets an empty text if all went well.
using Then = std::function<void(const std::string& fault)>;

/// Does all that may wait for a disk, away from the server's loop.
class Errands {
 public:
  virtual ~Errands() = default;
  /// A lane does its work in order. `then` is called from poll(), with what the work threw.
  virtual void run(Lane, std::function<void()> work, Then then) = 0;
  virtual void poll() = 0;
  /// Ends the work in hand, and drops the rest.
  virtual void stop() = 0;
};

/// Figures that tests make small.
struct Pace {
  Clock::duration between_cuts = std::chrono::milliseconds(250);
  Clock::duration between_looks = std::chrono::milliseconds(50);  ///< for a request to save, which no message brings
  std::uint64_t slack_bytes = 32 << 10;    ///< of waste in the journal, that is not worth a rewrite
  std::uint64_t piece_bytes = 120 << 10;   ///< of a message
  std::uint64_t backlog_bytes = 32 << 20;  ///< that may wait for the disk before workers do
};

/// All that start-up has found out for one domain.
struct Outset {
  std::shared_ptr<store::Disk> disk;
  std::string directory{};  ///< for messages
  store::Head head{};
  store::Choice choice{};
  store::Heritage heritage{};
  store::Archive archive{};
  std::optional<int> twin{};  ///< the domain whose disk has the copies of this one's files
  bool sweeps = false;        ///< it is the first on its disk
  Pace pace{};
};

/// Sets `twin` and `sweeps` from every domain's survey. Copies go round the disks in a ring.
void place_among(Outset&, int domain, const std::vector<store::Survey>&);

/// What the parts of one keeper share. All of it belongs to the server's loop, but for the disk.
class Office {
 public:
  Office(ServiceHost& server, Outset start, std::unique_ptr<Errands> runner)
      : host(server), outset(std::move(start)), errands(std::move(runner)) {}

  store::Disk& disk() const { return *outset.disk; }
  store::Launch launch() const { return outset.choice.launch; }
  const Pace& pace() const { return outset.pace; }

  void send(int domain, const Message& message) {
    buffer_.clear();
    pack_variant(buffer_, message);
    host.send({domain}, buffer_);
  }
  template <class M>
  void ask(int domain, M request, std::function<void(const Receipt&)> answered) {
    awaited_.emplace(request.ticket = ++tickets_, std::move(answered));
    send(domain, std::move(request));
  }
  void on(Peer, const Receipt& receipt) {
    const auto awaited = awaited_.extract(receipt.ticket);
    require(!awaited.empty(), "an answer has no request");
    awaited.mapped()(receipt);
  }

  ServiceHost& host;
  Outset outset;
  const std::unique_ptr<Errands> errands;
  bool is_dirty = false;          ///< something awaits the next cut
  std::uint64_t replaceable = 0;  ///< yet to be added to Saving::replaceable

 private:
  Buffer buffer_;
  std::uint64_t tickets_ = 0;
  std::unordered_map<std::uint64_t, std::function<void(const Receipt&)>> awaited_;
};

/// Waits for several things, and then calls back with the first fault.
class Gathering {
 public:
  explicit Gathering(Then then) : state_(std::make_shared<State>(State{std::move(then)})) {}

  /// One more thing to wait for.
  Then part() const {
    ++state_->awaited;
    return [state = state_](const std::string& fault) { state->arrive(fault); };
  }
  /// There are no more. It may call back at once.
  void close() const { state_->arrive({}); }

 private:
  struct State {
    Then then;
    std::size_t awaited = 1;
    std::string fault{};

    void arrive(const std::string& news) {
      if (fault.empty()) fault = news;
      if (--awaited == 0) then(fault);
    }
  };
  std::shared_ptr<State> state_;
};

}  // namespace plenum::dsm::keeper
