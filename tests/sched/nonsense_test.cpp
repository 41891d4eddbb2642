// A pool's messages, cut short or corrupted: given to the decoders, and by a late worker to a real server.

#include "dsm/simulation/damage.hpp"
#include "harbour.hpp"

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

/// Why the guest is dropped for sending this in place of its first report. The run must go on.
std::string dismissal_for(const std::function<Buffer(Report)>& say, RunKind kind = RunKind::map) {
  Harbour harbour(kind);
  harbour.receive(Harbour::greeting());
  const Report report = harbour.report_of(Harbour::guest);
  EXPECT_EQ(count(report.ran), 2);
  Buffer bytes;
  Harbour::add_frame(bytes, Stream{say(report)});
  harbour.receive(bytes);
  std::string reason = harbour.dismissal;
  EXPECT_EQ(harbour.finish(), Harbour::tasks);
  EXPECT_EQ(harbour.workers_joined, 1);
  return reason;
}

TEST(PoolNonsense, AnywhereInAWorkersConversationCostsOnlyThatWorker) {
  const std::vector<Buffer> inputs = sound_inputs();
  for (const Buffer& input : inputs) EXPECT_EQ(endure(input), "has left");
  test::Random random(3);
  std::set<std::string> reasons;
  for (int i = 0; i < 20'000; ++i) {
    Buffer input{Bytes(inputs[i % inputs.size()])};
    for (int damages = random.between(1, 3); damages > 0; --damages) test::corrupt(input, random);
    ASSERT_NO_THROW(reasons.insert(endure(input))) << "input " << i;
  }
  EXPECT_GT(std::ranges::count_if(reasons, [](const auto& reason) { return reason.starts_with(nonsense_mark); }), 20);
}

TEST(PoolNonsense, InSubtreesItemsAndTracesIsRefused) {
  const auto with_tree = [](Subtree tree) {
    return dismissal_for(
        [&](Report report) {
          report.subtrees = {tree};
          return Harbour::sealed(report);
        },
        RunKind::reduce);
  };
  EXPECT_EQ(with_tree({2, 1, Blob(8)}), "");
  EXPECT_NE(with_tree({2, 2, Blob(8)}), "");
  EXPECT_NE(with_tree({2, 1, Blob(4)}), "");
  EXPECT_NE(dismissal_for([](const Report&) { return Harbour::sealed(Report{.values = Blob(8)}); }, RunKind::explore),
            "");

  const auto is_refused = [](const Rows::Row& row) {
    try {
      decode_frame(encode_frame(Rows{{{static_cast<std::uint8_t>(trace::ObjectType::array), 1, "a"}}, {row}}));
      return false;
    } catch (const Corrupt&) {
      return true;
    }
  };
  EXPECT_FALSE(is_refused({0, 0, 0, 0, 8, 8, 1, 0, 0, 0, 0}));
  EXPECT_TRUE(is_refused({0, 0, 0, 0, 8, 8, 1, 0, 0, 1, 0}));
  EXPECT_TRUE(is_refused({-1, 0, 0, 0, 8, 8, 1, 0, 0, 0, 0}));
  EXPECT_TRUE(is_refused({0, 0, 0, 0, 8, 8, 1, 0, 0, 0, static_cast<std::uint16_t>(trace::Kind::barrier)}));
}

TEST(PoolNonsense, IsNotSeenInReportsThatArriveTogetherWithTheEndOfTheirArray) {
  Harbour harbour(RunKind::for_each);
  Buffer bytes = Harbour::greeting(), stream, log;
  dsm::seal(stream, dsm::message::Lookup{0, "a"});
  Harbour::add_frame(bytes, Stream{stream});
  harbour.receive(bytes);
  dsm::append_held_op(log, Harbour::array, 0, {0, 1, dsm::Action::put}, Blob(8).data(), 8);
  const std::uint64_t first = harbour.report_of(Harbour::guest).ran.at(0).begin;
  stream = Harbour::sealed(Report{.ran = {{first, first + 1}}}, log);
  stream.append(Harbour::sealed(Report{.ran = {{first + 1, first + 2}}}, log));
  dsm::seal(stream, dsm::message::Detach{Harbour::array});
  bytes.clear();
  Harbour::add_frame(bytes, Stream{stream});
  harbour.receive(bytes);
  EXPECT_EQ(harbour.dismissal, "");
}

TEST(PoolNonsense, OfRequestsThatPileUpIsRefused) {
  Harbour harbour;
  Buffer bytes = Harbour::greeting(), stream;
  dsm::seal(stream, dsm::message::Lookup{0, "v"});
  Harbour::add_frame(bytes, Stream{stream});
  stream.clear();
  dsm::seal(stream, dsm::message::VariableOp{Harbour::variable, 0, dsm::message::VariableOp::watch, false, 0, {}});
  for (int i = 0; i < 5000; ++i) Harbour::add_frame(bytes, Stream{stream});
  harbour.receive(bytes);
  EXPECT_EQ(harbour.dismissal, "sent nonsense: too many requests are under way");
  EXPECT_EQ(harbour.finish(), Harbour::tasks);
}

/// Releases that differ in any of this cannot work together. Raise protocol_version, and then change these numbers.
TEST(Protocol, HasNotChangedWithoutItsVersion) {
  using namespace dsm::message;
  using dsm::tag_of;
  Buffer replies;
  write(replies, ToWorker(Invitation{}));
  write(replies, ToWorker(Grant{}));
  dsm::seal(replies, Found{});
  for (const Frame& frame : {Frame(Welcome{}), Frame(Brief{}), Frame(Rows{{}, {{}}})})
    Harbour::add_frame(replies, frame);
  const std::vector<std::size_t> marks{protocol_version,
                                       Harbour::conversation(RunKind::reduce).size(),
                                       replies.size(),
                                       tag_of<Found>(),
                                       tag_of<ReadReply>(),
                                       tag_of<VariableReply>(),
                                       tag_of<ForService>(),
                                       std::variant_size_v<ToBroker>,
                                       std::variant_size_v<ToWorker>};
  EXPECT_EQ(marks, (std::vector<std::size_t>{1, 1281, 545, 14, 28, 36, 61, 15, 11}));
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
  EXPECT_EQ(after([](Report& r) { r.ran.push_back({1, 1}); }), "sent nonsense: a report has an empty range of tasks");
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
