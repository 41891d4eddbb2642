#pragma once

#include "base/file.hpp"
#include "dsm/store/names.hpp"

namespace plenum::dsm {

/// A domain's hold on the job's directory: a file that it keeps locked.
class Tenancy {
 public:
  /// Makes the directory if need be. Throws ResourceError.
  Tenancy(std::filesystem::path directory, std::uint32_t launch, int domain);
  ~Tenancy();
  Tenancy(const Tenancy&) = delete;
  Tenancy& operator=(const Tenancy&) = delete;

  /// Throws ResourceError if another job holds the directory.
  void check_sole() const;
  /// Once every domain has its hold: those that see this directory too, sorted.
  std::vector<int> sharers() const;

 private:
  const std::filesystem::path directory_;
  const store::FileName name_;
  const base::File file_;
};

}  // namespace plenum::dsm
