#pragma once

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum::armci {

/// The call that catches this adds its own name, and the rank.
template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(fmt::format_string<Values...> text, Values&&... values) {
  throw UsageError(fmt::format(text, std::forward<Values>(values)...));
}

inline void check_count(const char* what, long long count) {
  if (count < 0) refuse("{} is {}, but cannot be negative", what, count);
}

template <class T>
T* given(const char* what, T* pointer) {
  if (pointer == nullptr) refuse("{} is a null pointer", what);
  return pointer;
}

inline void check_rank(int rank, int ranks, const char* among = "the job") {
  if (rank < 0 || rank >= ranks) refuse("there is no rank {}: {} has ranks 0 to {}", rank, among, ranks - 1);
}

}  // namespace plenum::armci
