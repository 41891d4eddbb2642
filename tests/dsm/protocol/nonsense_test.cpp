// Real messages, cut short or corrupted, given to the decoders, to servers and ranks, and to a guest's customs.

#include "dsm/server/customs.hpp"
#include "dsm/simulation/cluster.hpp"
#include "dsm/simulation/damage.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <mutex>

namespace plenum::test {
namespace {

using dsm::tag_of;
namespace message = dsm::message;

const ClusterSpec four_domains{.domains = {0, 1, 2, 3}, .fan_out = 1};

void use_everything(Rank& rank) {
  const Group world = rank.world();
  const auto array = world.array<std::int64_t>("a", 64, {.block = 4});
  const auto grid = world.array<std::int64_t, 2>("grid", {16, 4}, {.block = {4, 4}});
  const auto counter = world.variable<std::int64_t>("counter");
  auto mutex = world.mutex("m");
  const auto own = 16 * static_cast<std::size_t>(rank.number()), next = (own + 16) % 64;
  for (int round = 0; round < 3; ++round) {
    array.put(own, round);
    array.put(own + 13, round);
    grid.put({own / 4, 3}, round);
    array.accumulate(next + 1, 1);
    array.fetch_add(next + 2, 1);
    {
      const auto view = array.update({next + 8, next + 12});
      view(next + 9) = round;
    }
    world.barrier();
    std::array<std::int64_t, 3> values{};
    array.get({next + 12, next + 15}, values);
    for (const std::size_t row : {next / 4, (next / 4 + 8) % 16}) grid.get({{row, row + 3}, {3, 4}}, values);
    array.gather(std::array{(own + 48) % 64, (own + 53) % 64, next + 4}, values);
    for (std::size_t i = 0; i < 64; i += 4) array.get(i);
    counter.load();
    world.barrier();
    const std::scoped_lock lock(mutex);
    counter.fetch_add(1);
  }
  const Group half = world.split("half" + std::to_string(rank.number() % 2));
  const auto kept = half.array<std::int64_t>("kept", 8);
  world.barrier();
  rank.open_array<std::int64_t>("half" + std::to_string((rank.number() + 1) % 2) + "/kept").get(7);
  world.barrier();
}

template <class T>
Bytes bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

using Samples = std::map<std::uint8_t, std::vector<Buffer>>;

Samples real_messages() {
  Samples samples;
  Cluster cluster(four_domains, 1);
  cluster.tamper_with([&](dsm::Peer, std::uint8_t tag, Buffer& body) { samples[tag].emplace_back(Bytes(body)); });
  EXPECT_EQ(cluster.run(use_everything), "");
  return samples;
}

template <class M>
M decoded(Bytes body) {
  return dsm::unseal<M>({{body.size(), tag_of<M>(), 0, 0, 0}, body});
}

template <class M>
void damage_each(std::vector<Buffer>& bodies, Random& random) {
  if constexpr (!std::is_empty_v<M>) {
    SCOPED_TRACE(typeid(M).name());
    pack(bodies.emplace_back(), M{});  // some kinds are sent only after a loss
    for (int i = 0; i < 100; ++i) {
      Buffer body{Bytes(bodies[random.below(bodies.size())])}, again;
      decoded<M>(body);
      EXPECT_THROW(decoded<M>(Bytes(body).first(random.below(body.size()))), Corrupt);
      corrupt(body, random);
      try {
        pack(again, decoded<M>(body));
        EXPECT_EQ(again.size(), body.size());
      } catch (const Corrupt&) {
      }
    }
  }
}

TEST(Nonsense, OfEachKindIsRefusedOrReadAsJustItsBytes) {
  Samples samples = real_messages();
  EXPECT_GE(samples.size(), 35);
  Random random(1);
  std::apply([&]<class... M>(const M&...) { (damage_each<M>(samples[tag_of<M>()], random), ...); }, message::All{});
}

TEST(Nonsense, InAFlagAChoiceOrACountIsRefused) {
  Buffer bytes;
  pack(bytes, std::uint64_t{1} << 61 | dsm::service_count);
  pack(bytes, std::array<std::uint64_t, 2>{});
  EXPECT_THROW(unpacked<bool>(bytes), Corrupt);
  EXPECT_THROW(unpacked<dsm::ServiceId>(bytes), Corrupt);
  EXPECT_THROW(unpacked<std::vector<std::uint64_t>>(bytes), Corrupt);  // its size in bytes overflows to 16
  EXPECT_THROW(unpacked<std::vector<std::string>>(bytes), Corrupt);
}

/// How the job ends if the message of this kind with this number is changed on its way.
std::string run_with(std::uint8_t kind, std::size_t number, const std::function<void(Buffer&)>& change) {
  Cluster cluster(four_domains, 1);
  cluster.tamper_with([&](dsm::Peer, std::uint8_t tag, Buffer& body) {
    if (tag == kind && number-- == 0) change(body);
  });
  return cluster.run(use_everything);
}

template <class M, class F>
std::string run_changing(F change) {
  return run_with(tag_of<M>(), 0, [&](Buffer& body) {
    M changed = decoded<M>(body);
    change(changed);
    Buffer fresh;
    pack(fresh, changed);
    body = std::move(fresh);
  });
}

TEST(Nonsense, JustBeyondAnArrayStopsTheJobWithItsCause) {
  using testing::HasSubstr;
  Buffer op;
  const std::array<std::byte, 16> values{};
  dsm::append_op(op, {63, 2, dsm::Action::put}, values.data(), 8);
  EXPECT_THAT(run_changing<message::Write>([&](auto& m) { m.ops = op; }), HasSubstr("elements that its array lacks"));
  EXPECT_THAT(run_changing<message::Write>([](auto& m) { m.home = 4; }), HasSubstr("that the job lacks"));
  EXPECT_THAT(run_changing<message::Atomic>([](auto& m) { m.offset = 64; }), HasSubstr("elements that"));
  const std::uint64_t size = 64;
  const dsm::Slab beyond{63, {2, 1, 1, 1}, {1}};
  EXPECT_THAT(run_changing<message::Read>([&](auto& m) { m.items = bytes_of(beyond); }), HasSubstr("elements that"));
  EXPECT_THAT(run_changing<message::Gather>([&](auto& m) { m.items = bytes_of(size); }), HasSubstr("elements that"));
  EXPECT_THAT(run_changing<message::Watch>([&](auto& m) { m.slab = beyond; }), HasSubstr("elements that"));
  EXPECT_THAT(run_changing<message::FaceNews>([](auto& m) { m.bytes = m.bytes.subspan(1); }),
              HasSubstr("another size"));
  EXPECT_THAT(run_changing<message::Fetch>([](auto& m) { m.blocks = {{15, 2}}; }), HasSubstr("blocks that"));
  EXPECT_THAT(run_changing<message::Data>([](auto& m) { m.bytes = m.bytes.subspan(1); }), HasSubstr("ends early"));
  EXPECT_THAT(run_changing<message::ReadReply>([](auto& m) { m.bytes = {}; }), HasSubstr("ends early"));
}

TEST(Nonsense, CutShortStopsTheJob) {
  Random random(2);
  for (const auto& [kind, bodies] : real_messages()) {
    if (bodies.front().empty()) continue;
    const auto cut = [&](Buffer& body) { body.truncate(random.below(body.size())); };
    EXPECT_THAT(run_with(kind, 0, cut), testing::HasSubstr("ends early")) << int{kind};
  }
}

/// One that is still a message may go unnoticed. A wild access ends this program.
TEST(Nonsense, AboutArraysAndVariablesTouchesNoOtherMemory) {
  Random random(3);
  int refused = 0;
  for (const auto& [kind, bodies] : real_messages()) {
    if (kind < tag_of<message::Write>() || kind > tag_of<message::VariableReply>()) continue;
    for (int i = 0; i < 20; ++i) {
      const std::string end = run_with(kind, random.below(bodies.size()), [&](Buffer& body) { corrupt(body, random); });
      refused += end.starts_with("a server stopped") ? 1 : 0;
    }
  }
  EXPECT_GT(refused, 50);
}

class GuestAtCustoms : public testing::Test {
 protected:
  GuestAtCustoms() {
    found(
        {.id = 1, .spec = {.type = {8}, .shape = {8, 1, 1, 1}, .block = {4, 1, 1, 1}}, .stretches = {{1, 0}, {2, 1}}});
    found({.id = 2, .kind = dsm::ObjectKind::variable, .spec = {.type = {8}}, .stretches = {{1, 0}}});
  }

  void found(const dsm::Descriptor& object) {
    Buffer reply;
    dsm::seal(reply, message::Found{.object = object});
    customs.note_replies(reply);
  }
  template <class M>
  bool passes(const M& sent, dsm::Route route = {}) {
    Buffer stream;
    dsm::seal(stream, sent, route);
    bool passed = false;
    try {
      customs.admit(stream, [&](dsm::Envelope) { passed = true; });
    } catch (const Corrupt&) {
    }
    return passed;
  }
  void check_log(dsm::ObjectId array, int home, std::uint64_t offset, std::uint32_t count) {
    Buffer log;
    dsm::append_held_op(log, array, home, {offset, count, dsm::Action::put}, values.data(), 8);
    customs.check_log(log);
  }

  const std::array<std::byte, 32> values{};
  const dsm::Job job{.seats = {{0}, {1}}, .domains = 2};
  dsm::Customs customs{job, dsm::ServiceId::extension};
};

TEST_F(GuestAtCustoms, MaySendOnlyAnOutsidersMessagesAboutWhatItHasFound) {
  using Op = message::VariableOp;
  const auto may_read = [&](dsm::ObjectId array, int home, std::uint64_t offset, std::uint64_t count) {
    const dsm::Slab slab{offset, {count, 1, 1, 1}, {1}};
    return passes(message::Read{array, home, bytes_of(slab)});
  };
  EXPECT_TRUE(may_read(1, 1, 4, 4));
  EXPECT_FALSE(may_read(1, 1, 4, 5));
  EXPECT_FALSE(may_read(1, 2, 4, 4));
  EXPECT_FALSE(may_read(2, 0, 0, 1));
  EXPECT_FALSE(may_read(3, 0, 0, 1));
  EXPECT_TRUE(passes(message::Gather{1, 1, bytes_of(std::uint64_t{7})}));
  EXPECT_FALSE(passes(message::Gather{1, 1, bytes_of(std::uint64_t{8})}));
  EXPECT_FALSE(passes(message::Watch{1, 0, 1, {4}}));
  EXPECT_TRUE(passes(message::Atomic{1, 1, 7, {}}));
  EXPECT_FALSE(passes(message::Atomic{1, 0, 7, {}}));
  EXPECT_TRUE(passes(Op{2, 0, Op::store, false, 0, Bytes(values).first(8)}));
  EXPECT_FALSE(passes(Op{2, 0, Op::store, false, 0, values}));
  EXPECT_FALSE(passes(message::Lookup{2, "a"}));
  EXPECT_FALSE(passes(message::Abandon{"no reason"}));
  EXPECT_FALSE(passes(message::ForService{dsm::ServiceId::tracing, {}}));
  EXPECT_TRUE(passes(message::Detach{2}));
  EXPECT_FALSE(passes(message::Detach{2}));
  EXPECT_FALSE(passes(message::Sync{true}, {.to = 0}));
}

TEST_F(GuestAtCustoms, MayNotMakeTheServerWorkOrCopyWithoutBound) {
  EXPECT_TRUE(passes(message::Lookup{0, std::string(message::Lookup::longest_path, '/')}));
  EXPECT_FALSE(passes(message::Lookup{0, std::string(message::Lookup::longest_path + 1, '/')}));
  int loads = 0;
  while (passes(message::VariableOp{2, 0, message::VariableOp::load, false, 0, {}})) ++loads;
  EXPECT_EQ(loads, 256);
}

TEST_F(GuestAtCustoms, MayHoldBackOnlyWritesThatFitTheirHomes) {
  EXPECT_THROW(check_log(1, 0, 2, 3), Corrupt);
  EXPECT_THROW(check_log(1, 1, 8, 1), Corrupt);
  EXPECT_THROW(check_log(1, 0, 4, 1), Corrupt);
  EXPECT_TRUE(passes(message::Detach{1}));
  check_log(1, 1, 4, 4);
  EXPECT_THROW(check_log(1, 1, 4, 4), Corrupt);
}

}  // namespace
}  // namespace plenum::test
