#include "sched/late/recruits.hpp"

#include "dsm/port/guest.hpp"
#include "sched/late/child.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <thread>

namespace plenum::sched {
namespace {

constexpr Time parting_time = std::chrono::seconds(1);

/// Beside this library's folder or this program, or else on the PATH.
std::string daemon_program() {
  Dl_info library{};
  std::error_code ignored;
  dladdr(reinterpret_cast<void*>(&daemon_program), &library);
  const std::filesystem::path folder = std::filesystem::absolute(library.dli_fname, ignored).parent_path();
  for (const auto& place : {folder / "../bin", folder / "../../bin",
                            std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path()}) {
    if (std::filesystem::exists(place / "plenum-worker", ignored)) return place / "plenum-worker";
  }
  return "plenum-worker";
}

std::vector<std::string> own_arguments() {
  std::vector<std::string> words;
  std::ifstream line("/proc/self/cmdline");
  for (std::string word; std::getline(line, word, '\0');) words.push_back(word);
  return words;
}

}  // namespace

pid_t spawn_worker(const Channel& far) {
  return start_child(std::filesystem::read_symlink("/proc/self/exe"), own_arguments(),
                     {fmt::format("{}=1", dsm::guest_variable)}, far.socket());
}

pid_t start_gateway(const Channel& far, const std::string& registry, const std::string& machine) {
  return start_child(daemon_program(), {"plenum-worker", "--gateway", registry, machine}, {}, far.socket());
}

Leavers::~Leavers() {
  constexpr std::chrono::milliseconds pause(2);
  while (!empty()) {
    std::this_thread::sleep_for(pause);
    reap(now_ + pause);
  }
}

void Leavers::add(pid_t child, Time now) {
  now_ = now;
  deadlines_[child] = now + parting_time;
}

void Leavers::reap(Time now) {
  now_ = now;
  std::erase_if(deadlines_, [now](const auto& entry) {
    if (base::has_ended(entry.first)) return true;
    if (now >= entry.second) base::end_group(entry.first);
    return now >= entry.second;
  });
}

}  // namespace plenum::sched
