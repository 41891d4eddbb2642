#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <vector>

namespace plenum::dsm {

/// Under `survive`, lets a server tell a rank that crashed from one that was killed. While it lives, a fatal signal of
/// the process's own making sets a flag, and then goes to the handler that it had before.
class CrashWitness {
 public:
  explicit CrashWitness(std::atomic<bool>& crashed);
  ~CrashWitness();
  CrashWitness(const CrashWitness&) = delete;
  CrashWitness& operator=(const CrashWitness&) = delete;

 private:
  static constexpr std::array faults{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};

  static void on_fault(int signal, siginfo_t*, void*);

  std::atomic<bool>& crashed_;
  std::array<struct sigaction, faults.size()> before_{};
  std::vector<char> stack_;  // for when the fault is that the stack is full
  CrashWitness* outer_;
};

}  // namespace plenum::dsm
