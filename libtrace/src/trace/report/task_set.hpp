#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace plenum::trace {

/// Task numbers, as the fewest ranges that hold them.
class TaskSet {
 public:
  void add(std::uint64_t first, std::uint64_t count);
  void add(const TaskSet& other);
  /// Its tasks among the `count` from `first`.
  TaskSet within(std::uint64_t first, std::uint64_t count) const;
  TaskSet without(const TaskSet& other) const;

  bool empty() const { return ends_.empty(); }
  std::uint64_t size() const;
  /// "9-40, 52". A long list ends with how many ranges were left out.
  std::string text() const;

 private:
  std::map<std::uint64_t, std::uint64_t> ends_;  // by beginning; no two touch
};

}  // namespace plenum::trace
