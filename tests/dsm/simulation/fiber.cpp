#include "dsm/simulation/fiber.hpp"

#include "dsm/rank/thread/threads.hpp"

#include <cxxabi.h>

#include <cstdint>
#include <utility>

// Present only under AddressSanitizer, which must be told when the stack changes.
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** state, const void* stack, std::size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* state, const void** old_stack, std::size_t* old_size);
}

namespace plenum::test {
namespace {

void before_switch(void** state, const void* stack, std::size_t size) {
  if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(state, stack, size);
}

void after_switch(void* state, const void** old_stack, std::size_t* old_size) {
  if (__sanitizer_finish_switch_fiber != nullptr) __sanitizer_finish_switch_fiber(state, old_stack, old_size);
}

}  // namespace

Fiber::Fiber(std::function<void()> body) : body_(std::move(body)) {
  getcontext(&own_);
  own_.uc_stack.ss_sp = stack_.get();
  own_.uc_stack.ss_size = stack_bytes;
  const auto address = reinterpret_cast<std::uint64_t>(this);
  makecontext(&own_, reinterpret_cast<void (*)()>(&start), 2, static_cast<unsigned>(address >> 32),
              static_cast<unsigned>(address));
  own_.uc_stack = {};  // or AddressSanitizer would forget the stack's red zones at each switch
}

void Fiber::start(unsigned high, unsigned low) {
  Fiber& self = *reinterpret_cast<Fiber*>(std::uint64_t{high} << 32 | low);
  after_switch(nullptr, &self.caller_stack_, &self.caller_stack_bytes_);
  self.body_();
  dsm::Threads::end_thread();
  self.ended_ = true;
  before_switch(nullptr, self.caller_stack_, self.caller_stack_bytes_);
  setcontext(&self.caller_);
}

void Fiber::resume() {
  auto& in_flight = *reinterpret_cast<std::array<void*, 2>*>(abi::__cxa_get_globals());
  void* state = nullptr;
  std::swap(in_flight, exceptions_);
  std::swap(detail::this_thread, mark_);
  before_switch(&state, stack_.get(), stack_bytes);
  swapcontext(&caller_, &own_);
  after_switch(state, nullptr, nullptr);
  std::swap(detail::this_thread, mark_);
  std::swap(in_flight, exceptions_);
}

void Fiber::yield() {
  void* state = nullptr;
  before_switch(&state, caller_stack_, caller_stack_bytes_);
  swapcontext(&own_, &caller_);
  after_switch(state, &caller_stack_, &caller_stack_bytes_);
}

}  // namespace plenum::test
