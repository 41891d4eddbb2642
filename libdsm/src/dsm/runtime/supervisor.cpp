#include "dsm/runtime/supervisor.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <thread>

namespace plenum::dsm {

void warn_user(const std::string& text) {
  std::fputs(fmt::format("{}: {}\n", program_invocation_short_name, text).c_str(), stderr);
}

void Supervisor::report(const std::string& failure) const {
  if (active) warn_user(failure);
}

void Supervisor::end_soon(int status) const {
  if (!active) return;
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  exit_now(status);
}

void exit_now(int status) {
  std::cout.flush();
  std::fflush(stdout);
  std::_Exit(status);
}

}  // namespace plenum::dsm
