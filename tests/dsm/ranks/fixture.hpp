#pragma once

#include "support/ranks.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

namespace plenum::test {

using Body = std::function<void(Runtime&, const Group& world)>;

inline void on_world(const Body& body, const std::string& options = {}) {
  on_compute_ranks([&](Runtime& runtime) { body(runtime, runtime.world()); }, options);
}

/// Expects an exception of type E whose message names this rank and holds all the words.
template <class E = UsageError>
void expect_error(const std::function<void()>& call, const Group& world, const std::vector<std::string>& words) {
  try {
    call();
    ADD_FAILURE() << "no exception with " << testing::PrintToString(words);
  } catch (const E& error) {
    EXPECT_THAT(error.what(), testing::HasSubstr("rank " + std::to_string(world.rank())));
    for (const std::string& word : words) EXPECT_THAT(error.what(), testing::HasSubstr(word));
  }
}

}  // namespace plenum::test
