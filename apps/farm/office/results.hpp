#pragma once

#include "farm/input/sweep.hpp"

#include <filesystem>

namespace plenum::farm {

/// The tree of --results: a folder for each row, named as GNU parallel names it, with stdout, stderr and seq.
class Results {
 public:
  /// Throws UsageError if a row's path would be too long. The other calls throw ResourceError.
  Results(const Settings& settings, const Sweep& sweep);

  /// Below the root, whatever the cells are, and another for each row.
  std::filesystem::path folder_of(std::size_t row) const;

  // Until a command has ended, its files' names end in .part.
  void begin(std::size_t row) const;
  void add(std::size_t row, Bytes out, Bytes err) const;
  /// Returns the size of the standard output.
  std::uint64_t finish(std::size_t row) const;

 private:
  std::string path_of(std::size_t row) const;

  std::filesystem::path root_;
  const Sweep& sweep_;
  std::vector<std::pair<std::string, std::size_t>> columns_;  // by name
  std::vector<bool> repeats_;                                 // whether an earlier row has the same path
};

}  // namespace plenum::farm
