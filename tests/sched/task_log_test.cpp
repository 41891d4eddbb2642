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
        const dsm::WriteOp op{offset, static_cast<std::uint32_t>(1 + random() % (1 + random() % 100)),
                              dsm::Action(random() % 8)};
        Values values{}, read = shared[array];
        std::ranges::generate(values, random);
        log.write(array + 1, value_type, 0, op, bytes_at(values, 0));
        for (auto* memory : {&seen, &effect})
          dsm::perform(value_type, op.action, bytes_at((*memory)[array], offset), bytes_at(values, 0), op.count);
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

TEST(TaskLog, FollowsTheElementsWrittenAndNotTheCalls) {
  constexpr std::size_t least_merged = 4096;
  TaskLog log(least_merged);
  log.begin_task();
  Values one{1};
  for (std::uint64_t i = 0; i < 100'000; ++i) {
    // Neighbours with different operations, as for a sum, a least and a greatest value.
    log.write(1, value_type, 0, {i % 15, 1, dsm::Action(i % 3)}, bytes_at(one, 0));
    ASSERT_LT(log.bytes().size(), 2 * least_merged);
  }
}

}  // namespace
}  // namespace plenum::sched
