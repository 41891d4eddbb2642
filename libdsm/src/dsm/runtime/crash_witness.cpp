#include "dsm/runtime/crash_witness.hpp"

#include <algorithm>

namespace plenum::dsm {
namespace {

// A signal handler takes no argument, and like this pointer belongs to the whole process.
std::atomic<CrashWitness*> witness = nullptr;

}  // namespace

CrashWitness::CrashWitness(std::atomic<bool>& crashed) : crashed_(crashed), outer_(witness.exchange(this)) {
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) != 0) {
    stack_.resize(std::size_t{256} << 10);
    stack = {stack_.data(), 0, stack_.size()};
    sigaltstack(&stack, nullptr);
  }
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (std::size_t i = 0; i < faults.size(); ++i) sigaction(faults[i], &action, &before_[i]);
}

CrashWitness::~CrashWitness() {
  for (std::size_t i = 0; i < faults.size(); ++i) {
    struct sigaction current {};
    sigaction(faults[i], nullptr, &current);
    if (current.sa_sigaction == on_fault) sigaction(faults[i], &before_[i], nullptr);
  }
  const stack_t none{nullptr, SS_DISABLE, 0};
  if (!stack_.empty()) sigaltstack(&none, nullptr);
  witness = outer_;
}

void CrashWitness::on_fault(int signal, siginfo_t* info, void*) {
  CrashWitness& self = *witness;
  self.crashed_ = true;
  sigaction(signal, &self.before_[std::ranges::find(faults, signal) - faults.begin()], nullptr);
  // An instruction that faulted does so again, and the next handler then gets its address.
  if (info->si_code <= 0 || signal == SIGTRAP || signal == SIGSYS) raise(signal);
}

}  // namespace plenum::dsm
