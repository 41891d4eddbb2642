#include "dsm/resuming/tenancy.hpp"

#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

namespace plenum::dsm {
namespace {

using namespace std::chrono_literals;

const std::filesystem::path& made(const std::filesystem::path& directory) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  errno = error.value();
  if (error) throw_system_error("make the checkpoint directory", directory);
  return directory;
}

}  // namespace

Tenancy::Tenancy(std::filesystem::path directory, std::uint32_t launch, int domain)
    : directory_(std::move(directory)),
      name_{store::FileName::lock, {0, launch}, 0, static_cast<std::uint64_t>(domain)},
      file_(base::File::create(made(directory_) / name_.text())) {
  flock(file_.descriptor(), LOCK_EX);
}

Tenancy::~Tenancy() { unlink((directory_ / name_.text()).c_str()); }

void Tenancy::check_sole() const {
  // The processes of a job that has just been killed take a moment to go.
  const auto deadline = std::chrono::steady_clock::now() + 2s;
  for (const store::FileName& name : store::own_files(*store::open_directory(directory_))) {
    if (name.kind != store::FileName::lock || name.launch == name_.launch) continue;
    if (base::stays_locked(directory_ / name.text(), deadline)) {
      throw ResourceError(
          fmt::format("another job is using the checkpoint directory {}; wait for it to end, or give this one a "
                      "directory of its own",
                      directory_.string()));
    }
  }
}

std::vector<int> Tenancy::sharers() const {
  std::vector<int> domains;
  for (const store::FileName& name : store::own_files(*store::open_directory(directory_))) {
    if (name.kind == store::FileName::lock && name.launch == name_.launch)
      domains.push_back(static_cast<int>(name.part));
  }
  if (std::ranges::count(domains, name_.part) == 0)
    throw ResourceError(
        fmt::format("another job has just begun to use the checkpoint directory {}", directory_.string()));
  return domains;
}

}  // namespace plenum::dsm
