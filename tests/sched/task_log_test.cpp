// A task's held writes, against plain memory.

#include "sched/worker/task_log.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace plenum::sched {
namespace {

using Values = std::array<std::int32_t, 300>;
const detail::Type value_type = detail::type_of<std::int32_t>();

std::byte* bytes_at(Values& values, std::size_t offset) { return reinterpret_cast<std::byte*>(&values[offset]); }

TEST(TaskLog, ReadsBackAndCommitsWhatPlainMemoryWouldHold) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    std::array<Values, 2> shared{};
    for (Values& array : shared) std::ranges::generate(array, random);
    auto committed = shared;
    TaskLog log(random() % 3000);
    for (int task = 0; task < 3; ++task) {
      log.begin_task();
      auto seen = shared, effect = committed;
      for (int step = 0; step < 100; ++step) {
        const std::size_t array = random() % 2, offset = random() % (1 + random() % 200);
        dsm::WriteOp op{offset, static_cast<std::uint32_t>(1 + random() % (1 + random() % 100)),
                        dsm::Action(random() % 8)};
        if (op.count <= 20 && random() % 2 == 0)
          std::tie(op.rows, op.stride) = std::pair(2 + random() % 3, 20 + random() % 5);
        Values values{}, read = shared[array];
        std::ranges::generate(values, random);
        log.write(array + 1, value_type, 0, op, bytes_at(values, 0));
        for (auto* memory : {&seen, &effect})
          dsm::perform(value_type, op.action, bytes_at((*memory)[array], offset), bytes_at(values, 0), op.plane());
        if (random() % 8 != 0) continue;
        log.overlay(array + 1, {0, read.size()}, bytes_at(read, 0));
        ASSERT_EQ(read, seen[array]) << "seed " << seed;
      }
      random() % 4 == 0 ? log.discard_task() : void(committed = effect);
    }
    dsm::for_each_held_op(log.bytes(), [&](const dsm::HeldOp& held, base::Bytes ops) {
      dsm::for_each_op(ops, value_type.size, [&](const dsm::WriteOp& op, const std::byte* values) {
        dsm::perform(value_type, op.action, bytes_at(shared[held.object - 1], op.offset), values, op.count);
      });
    });
    ASSERT_EQ(shared, committed) << "seed " << seed;
  }
}

TEST(TaskLog, CombinesTheAccumulatesOfTasksThatEndWell) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    TaskLog log;
    for (int report = 0; report < 3; ++report, log.clear()) {
      constexpr std::size_t tiles = 5;
      Values expected{}, committed{}, values{};
      for (int task = 0; task < 200; ++task) {
        log.begin_task();
        Values after = expected;
        for (int step = 0; step < 3; ++step) {
          const dsm::WriteOp op{random() % tiles * 4, 4, dsm::Action::sum, 0, 3, 50};
          std::ranges::generate(values, random);
          log.write(1, value_type, 0, op, bytes_at(values, 0));
          dsm::perform(value_type, op.action, bytes_at(after, op.offset), bytes_at(values, 0), op.plane());
        }
        random() % 4 == 0 ? log.discard_task() : void(expected = after);
      }
      std::size_t ops = 0;
      dsm::for_each_held_op(log.bytes(), [&](const dsm::HeldOp&, base::Bytes bytes) {
        const dsm::WriteOp op = dsm::take_op(bytes);
        dsm::perform(value_type, op.action, bytes_at(committed, op.offset), bytes.data(), op.plane());
        ++ops;
      });
      ASSERT_EQ(committed, expected) << "seed " << seed;
      ASSERT_EQ(ops, tiles) << "seed " << seed;
    }
  }
}

TEST(TaskLog, MovesNoAccumulateAheadOfItsTasksPut) {
  TaskLog log;
  Values one{1}, committed{};
  for (const auto& actions : {std::vector{dsm::Action::sum}, std::vector{dsm::Action::put, dsm::Action::sum}}) {
    log.begin_task();
    for (const dsm::Action action : actions) log.write(1, value_type, 0, {0, 1, action}, bytes_at(one, 0));
  }
  dsm::for_each_held_op(log.bytes(), [&](const dsm::HeldOp&, base::Bytes bytes) {
    const dsm::WriteOp op = dsm::take_op(bytes);
    dsm::perform(value_type, op.action, bytes_at(committed, 0), bytes.data(), 1);
  });
  EXPECT_EQ(committed[0], 2);
}

TEST(TaskLog, FollowsTheElementsWrittenAndNotTheCalls) {
  constexpr std::size_t least_merged = 4096;
  TaskLog log(least_merged);
  log.begin_task();
  Values one{1};
  for (std::uint64_t i = 0; i < 100'000; ++i) {
    // Neighbours with different operations, as for a sum, a least and a greatest value.
    log.write(1, value_type, 0, {i % 15, 1, dsm::Action(i % 3)}, bytes_at(one, 0));
    ASSERT_LT(log.size(), 2 * least_merged);
  }
}

}  // namespace
}  // namespace plenum::sched
