// A pool's messages, cut short or corrupted: given to the decoders, and by a late worker to a real server.

#include "dsm/server/server.hpp"
#include "dsm/simulation/damage.hpp"
#include "dsm/simulation/plain_segment.hpp"
#include "sched/protocol/wire.hpp"
#include "sched/server/station.hpp"

#include <gtest/gtest.h>

namespace plenum::sched {
namespace {

template <class Variant>
void damage_each(const std::vector<Variant>& messages, Variant (*read)(Bytes&)) {
  ASSERT_EQ(messages.size(), std::variant_size_v<Variant>);
  test::Random random(1);
  for (int i = 0; i < 3000; ++i) {
    Buffer bytes, again;
    write(bytes, messages[i % messages.size()]);
    Bytes rest = Bytes(bytes).first(random.below(bytes.size()));
    EXPECT_THROW(read(rest), Corrupt);
    test::corrupt(bytes, random);
    try {
      write(again, read(rest = bytes));
      EXPECT_EQ(again.size() + rest.size(), bytes.size());
      EXPECT_EQ(*again.data(), *bytes.data());
    } catch (const Corrupt&) {
    }
  }
}

TEST(PoolNonsense, OfEachKindIsRefusedOrReadAsJustItsBytes) {
  const Intervals tasks{{0, 4}, {8, 9}};
  const std::vector<Subtree> trees{{4, 2, Blob(8)}};
  const FailureList failures{{{8, 1, 0}}, {"it failed"}};
  damage_each<ToBroker>({Join{1, tasks, {.path = "pool"}, {{tasks, tasks, "here"}}, Blob(8)},
                         Report{tasks, tasks, {}, true, Blob(32), trees, failures}, Fold{trees}, Watch{}, Leave{},
                         Grow{}, Available{}, More{}, Applied{}, Crashed{}, Halted{1, tasks}, Overran{}, Writes{},
                         Resolved{Blob(8), "it differs"}, Consumed{}},
                        read_to_broker);
  damage_each<ToWorker>(
      {Invitation{{.job = "job"}, {}}, Grant{tasks, Blob(40)}, Recall{tasks}, Fold{trees}, Progress{}, Verdict{},
       Settled{}, Outcome{tasks, {}, trees, failures}, Resolve{{{1, "cells"}}}, Delivery{tasks, Blob(40)}, Credit{}},
      read_to_worker);
}

TEST(PoolNonsense, InValueListsAndPiecesIsRefused) {
  EXPECT_THROW(ValueList(Blob(12), 8), Corrupt);
  EXPECT_THROW(ValueList(Blob(12), 0), Corrupt);
  EXPECT_THROW(ValueList(Blob(16, std::byte{1}), 0), Corrupt);
  EXPECT_THROW(ValueList(Blob(16), 8)[2], Corrupt);
  const auto assemble = [](std::initializer_list<std::uint64_t> totals) {
    Assembly assembly;
    for (const std::uint64_t total : totals) {
      Buffer piece;
      write_piece(piece, total, Blob(8));
      assembly.add(piece);
    }
  };
  assemble({16, 16, 8});
  EXPECT_THROW(assemble({12, 12}), Corrupt);
  EXPECT_THROW(assemble({24, 16}), Corrupt);
}

/// A server with one member, who is in a map, and one late worker.
class Harbour final : dsm::Environment {
 public:
  static constexpr int member = 0, guest = 1;
  static constexpr std::uint64_t tasks = 40;

  Harbour() {
    server_.add_service(dsm::ServiceId::extension, [this](dsm::ServiceHost& host) {
      return std::make_unique<Station>(host, Limits{}, std::make_unique<Door>(*this, *host.guests()));
    });
    Join join{.members = {{0, 1}}, .spec = {.kind = RunKind::map, .tasks = tasks, .value_size = 8, .job = "job"}};
    join.hiring.growth.spawned = 1;
    join.spec.settings.policy = Policy::self;
    tell(member, sealed(join));
    tell(guest, sealed(Available{}));
  }

  static Buffer sealed(const ToBroker& message, Bytes writes = {}) {
    Buffer bytes, stream;
    write(bytes, message);
    bytes.append(writes);
    dsm::seal(stream, dsm::message::ForService{dsm::ServiceId::extension, bytes});
    return stream;
  }
  Report report_of(int worker) {
    const Intervals held = std::exchange(grants_[worker], {});
    return {.ran = held, .wants_more = true, .values = Blob(8 * count(held))};
  }
  void tell(int worker, Buffer stream) {
    dsm::Inbox inbox;
    (worker == guest ? from_guest_ : inbox.stream()).append(stream);
    server_.begin_batch({});
    while (const auto envelope = inbox.next()) server_.receive({0, worker}, *envelope);
    server_.end_batch({}, [this](dsm::Peer to, Buffer& replies) { hear(to.rank, replies); });
  }
  /// The guest hangs up, and the member does all that is left. Returns the number of results.
  std::uint64_t finish() {
    hangs_up_ = true;
    for (std::uint64_t turn = 0; turn <= tasks && !results_; ++turn) tell(member, sealed(report_of(member)));
    return results_.value_or(0);
  }

  std::string dismissal;

 private:
  struct Door final : Gate {
    Door(Harbour& owner, dsm::GuestHost& guests) : harbour(owner), host(guests) {}
    std::vector<Machine> discover(const Hiring&, std::vector<std::string>&) override { return {}; }
    Endpoint request(const Machine&, const Hiring&) override { return guest; }
    void dismiss(Endpoint, const std::string& reason) override {
      if (!harbour.dismissal.empty()) return;
      harbour.dismissal = reason;
      host.dismiss(guest, dsm::Departure::lost, reason);
    }
    void poll(Time, Agency&) override {
      if (harbour.hangs_up_) dismiss(guest, "has left");
      try {
        if (harbour.dismissal.empty()) host.pass_on(guest, std::exchange(harbour.from_guest_, {}));
      } catch (const Corrupt& fault) {
        dismiss(guest, sent_nonsense(fault));
      }
    }
    Time deadline() const override { return never; }
    void deliver(Endpoint, Bytes stream) override { harbour.hear(guest, stream); }

    Harbour& harbour;
    dsm::GuestHost& host;
  };

  void hear(int worker, Bytes stream) {
    dsm::Inbox inbox;
    inbox.stream().append(stream);
    while (const auto envelope = inbox.next()) {
      if (envelope->header.tag != dsm::tag_of<dsm::message::ForService>()) continue;
      Bytes bytes = dsm::unseal<dsm::message::ForService>(*envelope).bytes;
      const ToWorker message = read_to_worker(bytes);
      if (const auto* grant = std::get_if<Grant>(&message)) grants_[worker] = grant->tasks;
      if (worker == member && std::holds_alternative<Outcome>(message)) results_ = bytes.size() / 8;
    }
  }

  dsm::Scratch& scratch(int) override { return scratch_; }
  void wake() override {}
  void kill(int, const std::string& reason) override { ADD_FAILURE() << reason; }
  void report(const std::string& text) override { ADD_FAILURE() << text; }
  void warn(const std::string& text) override { ADD_FAILURE() << text; }

  const dsm::Job job_{.seats = {{}}};
  test::PlainSegment segment_{64, 1 << 10};
  dsm::Board board_{};
  dsm::Scratch scratch_;
  Buffer from_guest_;
  std::array<Intervals, 2> grants_;
  std::optional<std::uint64_t> results_;
  bool hangs_up_ = false;
  dsm::Server server_{job_, 0, segment_, 0, board_, {}, *this};
};

/// Why the guest is dropped for sending this in place of its first report. The run must go on.
std::string dismissal_for(const std::function<Buffer(Report)>& say) {
  Harbour harbour;
  const Report report = harbour.report_of(Harbour::guest);
  EXPECT_EQ(count(report.ran), 1);
  harbour.tell(Harbour::guest, say(report));
  std::string reason = harbour.dismissal;
  EXPECT_EQ(harbour.finish(), Harbour::tasks);
  return reason;
}

TEST(PoolNonsense, DropsALateWorkerAndTheRunGoesOn) {
  const auto after = [](void (*change)(Report&)) {
    return dismissal_for([change](Report report) {
      change(report);
      return Harbour::sealed(report);
    });
  };
  EXPECT_EQ(after([](Report&) {}), "");
  EXPECT_EQ(after([](Report& r) { ++r.ran[0].end; }), "sent nonsense: a report is of tasks that were not the worker's");
  EXPECT_EQ(after([](Report& r) { r.values.clear(); }), "sent nonsense: a report has the wrong number of results");
  EXPECT_NE(after([](Report& r) { r.released = r.ran; }), "");
  EXPECT_NE(after([](Report& r) { r.stage = 1; }), "");
  EXPECT_NE(dismissal_for([](const Report& report) { return Harbour::sealed(report, Blob(40)); }), "");
  for (const ToBroker& message : std::vector<ToBroker>{Join{0, {{1, 2}}}, Applied{1}, Available{}, Fold{}, Crashed{}})
    EXPECT_NE(dismissal_for([&](const Report&) { return Harbour::sealed(message); }), "");

  test::Random random(2);
  int dropped = 0;
  for (int i = 0; i < 500; ++i) {
    const std::string reason = dismissal_for([&](const Report& report) {
      Buffer stream = Harbour::sealed(report);
      test::corrupt(stream, random);
      return stream;
    });
    dropped += reason.empty() ? 0 : 1;
  }
  EXPECT_GT(dropped, 250);
}

}  // namespace
}  // namespace plenum::sched
