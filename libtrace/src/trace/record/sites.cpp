#include "trace/record/sites.hpp"

#include <unwind.h>

#include <algorithm>

#include "trace/record/modules.hpp"

namespace plenum::trace {
namespace {

constexpr std::uintptr_t word_bytes = sizeof(std::uintptr_t);

/// A frame's return address, and the end of the frame that it called, which holds that address.
struct Unwound {
  std::uintptr_t address, end;
};

/// From the frame that `caller` returns to.
std::vector<Unwound> unwind_from(std::uintptr_t base, std::uintptr_t caller) {
  struct Walk {
    std::uintptr_t base, caller;
    std::vector<Unwound> frames{};
  } walk{base, caller};
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* state) {
        auto& [from, first, frames] = *static_cast<Walk*>(state);
        const Unwound frame{_Unwind_GetIP(context), _Unwind_GetCFA(context)};
        if (!frames.empty() || (frame.address == first && frame.end > from)) frames.push_back(frame);
        return frames.size() < Sites::deepest ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
  return std::move(walk.frames);
}

}  // namespace

void Sites::find_bounds() {
  if (high_ != 0 && pthread_equal(thread_, pthread_self()) != 0) return;
  thread_ = pthread_self();
  pthread_attr_t attributes;
  void* start = nullptr;
  std::size_t size = word_bytes;
  if (pthread_getattr_np(thread_, &attributes) == 0) {
    pthread_attr_getstack(&attributes, &start, &size);
    pthread_attr_destroy(&attributes);
  }
  low_ = reinterpret_cast<std::uintptr_t>(start);
  high_ = low_ + size;
}

/// Calls from C and Fortran all have one caller, but a program tends to go from one place to the same next one.
const Sites::Stack& Sites::guess(std::uintptr_t base, std::uintptr_t caller) {
  const Stack*& next = successors_[(caller ^ std::uintptr_t{previous_} * 37) % successors_.size()];
  if (!is_current(*next, base, caller)) next = &find(base, caller);
  return *(lasts_[caller % lasts_.size()] = next);
}

const Sites::Stack& Sites::find(std::uintptr_t base, std::uintptr_t caller) {
  find_bounds();
  if (!is_on_stack(base, 0)) return unknown_;
  if (const Stack* known = look_up(base, caller)) return *known;
  return stacks_.size() < most ? learn(base, caller) : unknown_;
}

const Sites::Stack* Sites::look_up(std::uintptr_t base, std::uintptr_t caller) {
  auto found = forks_.find({nullptr, {0, caller}});
  while (found != forks_.end() && found->second.stack == nullptr) {
    const Fork& fork = found->second;
    found = forks_.end();
    for (auto offset = fork.offsets.begin(); offset != fork.offsets.end() && found == forks_.end(); ++offset) {
      if (is_on_stack(base, *offset)) found = forks_.find({&fork, {*offset, word_at(base + *offset)}});
    }
  }
  return found != forks_.end() ? found->second.stack : nullptr;
}

const Sites::Stack& Sites::learn(std::uintptr_t base, std::uintptr_t caller) {
  // Enough to get past unoptimised templates, Global Arrays or MPI's Fortran layer.
  constexpr std::size_t most_frames = 6;
  constexpr std::size_t most_sizes = 16;
  Stack& stack = stacks_.emplace_back(Stack{.caller = caller});
  Fork* fork = &forks_[{nullptr, {0, caller}}];
  std::vector<Frame> frames;
  const std::vector<Unwound> unwound = unwind_from(base, caller);
  for (std::size_t i = 0; i < unwound.size() && frames.size() < most_frames; ++i) {
    const std::uintptr_t address = unwound[i].address;
    if (i > 0) {
      std::uintptr_t place = unwound[i].end - word_bytes;
      if (place < unwound[i - 1].end || !is_on_stack(place, 0) || fork->offsets.size() == most_sizes) break;
      while (place > unwound[i - 1].end && word_at(place) != address) place -= word_bytes;
      if (word_at(place) != address) break;
      const Link& link = stack.links[stack.depth++] = {stack.reach = place - base, address};
      if (std::ranges::count(fork->offsets, link.offset) == 0) fork->offsets.push_back(link.offset);
      fork = &forks_[{fork, link}];
    }
    if (std::optional<Frame> frame = frame_at(address); frame && !is_plenum(frame->module))
      frames.push_back(std::move(*frame));
  }
  fork->stack = &stack;
  if (frames.empty()) return stack;
  const auto [entry, is_new] = numbers_.try_emplace(describe_frames(frames), numbers_.size() + 1);
  stack.number = entry->second;
  if (is_new) announce_(stack.number, entry->first);
  return stack;
}

}  // namespace plenum::trace
