#include "dsm/resuming/surroundings.hpp"

#include "base/background.hpp"
#include "base/file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>

namespace plenum::dsm {
namespace {

std::uint64_t number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::strtoull(text, nullptr, 10) : 0;
}

/// In seconds since 1970, or 0. Before release 23.02, Slurm does not put it in the environment.
std::int64_t slurm_end_time() {
  auto end = static_cast<long long>(number_in("SLURM_JOB_END_TIME"));
  const std::uint64_t job = number_in("SLURM_JOB_ID");
  if (end != 0 || job == 0) return end;
  const std::string command = fmt::format("SLURM_TIME_FORMAT=%s squeue -h -j {} -o %e 2>/dev/null", job);
  if (std::FILE* answer = popen(command.c_str(), "re")) {
    if (std::fscanf(answer, "%lld", &end) != 1) end = 0;
    pclose(answer);
  }
  return end;
}

/// From a file of /proc with lines such as "MemAvailable: 12 kB".
std::uint64_t bytes_listed(const char* file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(key)) return std::strtoull(line.c_str() + key.size(), nullptr, 10) << 10;
  }
  return 0;
}

class ThreadedVault final : public Vault {
 public:
  void start(std::function<void()> work) override {
    finish();
    thread_ = start_thread("plenum-keeper", std::move(work));
  }
  void finish() override { thread_ = {}; }

  /// The other ranks are taken to have as much memory of their own as this one.
  std::uint64_t room(std::uint64_t spare, std::uint64_t ranks) const override {
    spare -= std::min(spare, ranks * bytes_listed("/proc/self/status", "RssAnon:"));
    return std::min(spare, bytes_listed("/proc/meminfo", "MemAvailable:")) / 2;
  }

 private:
  std::jthread thread_;
};

}  // namespace

store::Identity own_identity() {
  store::Identity identity{program_invocation_short_name};
  std::ifstream executable("/proc/self/exe", std::ios::binary), words("/proc/self/cmdline");
  std::vector<char> block(std::size_t{1} << 20);
  while (executable.read(block.data(), std::ssize(block)).gcount() > 0)
    identity.build = store::checksum(identity.build, std::as_bytes(std::span(block).first(executable.gcount())));
  std::string word;
  for (std::getline(words, word, '\0'); std::getline(words, word, '\0');) identity.arguments.push_back(word);
  return identity;
}

std::optional<std::chrono::seconds> time_left_in_slurm() {
  using namespace std::chrono;
  const seconds left = seconds(slurm_end_time()) - ceil<seconds>(system_clock::now().time_since_epoch());
  return left > 0s && left < years(10) ? std::optional(left) : std::nullopt;
}

std::shared_ptr<Vault> make_vault() { return std::make_shared<ThreadedVault>(); }

}  // namespace plenum::dsm
