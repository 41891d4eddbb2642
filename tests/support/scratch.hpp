#pragma once

#include <filesystem>
#include <string>

namespace plenum::test {

/// A new, empty temporary directory, removed with its contents at the end of the scope.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// The whole file, or nothing if it is missing.
std::string read_file(const std::filesystem::path& path);

}  // namespace plenum::test
