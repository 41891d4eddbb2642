#pragma once

#include <plenum/detail/fast_paths.hpp>

#include <ucontext.h>

#include <array>
#include <cstddef>
#include <functional>
#include <memory>

namespace plenum::test {

/// A function with a stack of its own, which runs only inside resume(). Its body must not throw. To Plenum it is a
/// thread.
class Fiber {
 public:
  explicit Fiber(std::function<void()> body);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  /// Runs it until it yields or ends.
  void resume();
  /// For the body: returns from resume().
  void yield();
  bool has_ended() const { return ended_; }

 private:
  static constexpr std::size_t stack_bytes = std::size_t{120} << 10;

  static void start(unsigned high, unsigned low);

  std::function<void()> body_;
  std::unique_ptr<std::byte[]> stack_{new std::byte[stack_bytes]};
  ucontext_t own_{}, caller_{};
  std::array<void*, 2> exceptions_{};  // the C++ runtime's record of those in flight, which is per thread
  detail::ThreadMark mark_;
  const void* caller_stack_ = nullptr;
  std::size_t caller_stack_bytes_ = 0;
  bool ended_ = false;
};

}  // namespace plenum::test
