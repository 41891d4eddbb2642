#pragma once

#include <pthread.h>

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace plenum::trace {

/// Numbers the call stacks of one thread, from 1. Unwinding takes microseconds, so it is done once for each stack.
/// That shows where its return addresses lie, and from then on a few loads recognise it.
class Sites {
 public:
  static constexpr std::uint32_t none = 0, most = 0xffff;
  static constexpr std::size_t deepest = 16;
  /// Tells of a new site, as describe_frames() gives it.
  using Announce = std::function<void(std::uint32_t number, const std::string& frames)>;

  explicit Sites(Announce announce) : announce_(std::move(announce)) {
    lasts_.fill(&unknown_);
    successors_.fill(&unknown_);
  }

  /// Of the function that this is compiled into. It is `none` on a fiber, and for any beyond the most.
  [[gnu::always_inline]] std::uint32_t here() {
    const auto base = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    const auto caller = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
    const Stack* last = lasts_[caller % lasts_.size()];
    if (is_current(*last, base, caller)) [[likely]]
      return previous_ = last->number;
    return previous_ = guess(base, caller).number;
  }

 private:
  /// A return address, and its distance from the innermost frame.
  struct Link {
    std::uintptr_t offset, address;
    bool operator==(const Link&) const = default;
  };
  struct Stack {
    std::uintptr_t caller = 0;
    std::uintptr_t reach = 0;  // the last link's offset
    std::uint32_t number = none;
    std::uint32_t depth = 0;
    std::array<Link, deepest - 1> links{};
  };
  /// The stacks that begin alike. A frame whose size varies gives several offsets.
  struct Fork {
    std::vector<std::uintptr_t> offsets;
    const Stack* stack = nullptr;  // if they end here
  };
  struct Branch {
    const Fork* from;
    Link link;
    bool operator==(const Branch&) const = default;
  };
  struct Hash {
    std::size_t operator()(const Branch& branch) const {
      return reinterpret_cast<std::uintptr_t>(branch.from) * 31 + branch.link.address + branch.link.offset;
    }
  };

  [[gnu::no_sanitize_address]] static std::uintptr_t word_at(std::uintptr_t place) {
    return *reinterpret_cast<const std::uintptr_t*>(place);
  }
  bool is_on_stack(std::uintptr_t base, std::uintptr_t reach) const { return base >= low_ && base + reach < high_; }

  [[gnu::always_inline]] bool is_current(const Stack& stack, std::uintptr_t base, std::uintptr_t caller) const {
    if (stack.caller != caller || !is_on_stack(base, stack.reach)) return false;
    for (const Link& link : std::span(stack.links).first(stack.depth)) {
      if (word_at(base + link.offset) != link.address) return false;
    }
    return true;
  }

  const Stack& guess(std::uintptr_t base, std::uintptr_t caller);
  const Stack& find(std::uintptr_t base, std::uintptr_t caller);
  const Stack* look_up(std::uintptr_t base, std::uintptr_t caller);
  const Stack& learn(std::uintptr_t base, std::uintptr_t caller);
  void find_bounds();

  std::uintptr_t low_ = 0, high_ = 0;  // of the thread's stack
  std::uint32_t previous_ = none;
  std::array<const Stack*, 512> lasts_{}, successors_{};  // by the caller, and by that and the site before
  const Stack unknown_{};
  pthread_t thread_{};
  std::deque<Stack> stacks_;
  std::unordered_map<Branch, Fork, Hash> forks_;
  std::map<std::string, std::uint32_t> numbers_;
  Announce announce_;
};

}  // namespace plenum::trace
