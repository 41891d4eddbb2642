#include "threads/order.hpp"

#include "threads/survey.hpp"

#include <sched.h>

#include <algorithm>

namespace plenum::threads {
namespace {

constexpr std::uint32_t most_threads = trace::ThreadOrder::most_threads;

/// Stands for every object whose address has its hash.
struct Gate {
  std::atomic_flag is_busy;
  Epochs epochs{};
};

/// The calls that it watches take no context, so a process has one.
struct Tracker {
  std::atomic<const Survey*> survey = nullptr;  // once it has started
  std::atomic<std::uint32_t> numbered = 0;
  std::array<std::atomic<std::uint32_t>, most_threads> epochs{};
  std::array<Gate, 4093> gates{};
};
constinit Tracker tracker;

struct Self {
  trace::ThreadOrder order;
  bool is_numbered = false;  // from its first event on
  bool has_synchronised = true;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local Self self;

bool join(Epochs& into, const Epochs& from) {
  bool changed = false;
  for (std::uint32_t i = 0, used = std::min(tracker.numbered.load(), most_threads); i < used; ++i) {
    changed = changed || from[i] > into[i];
    into[i] = std::max(into[i], from[i]);
  }
  return changed;
}

void pass_gate(const void* object, auto visit) {
  Gate& gate = tracker.gates[reinterpret_cast<std::uintptr_t>(object) % tracker.gates.size()];
  while (gate.is_busy.test_and_set(std::memory_order_acquire)) sched_yield();
  visit(gate.epochs);
  gate.is_busy.clear(std::memory_order_release);
}

}  // namespace

bool is_tracked(const void* caller) {
  const Survey* survey = tracker.survey.load(std::memory_order_acquire);
  return survey != nullptr && !survey->is_plumbing(caller);
}

void release(Epochs& into) {
  if (self.is_numbered) self.order.after[self.order.number] = tracker.epochs[self.order.number].load();
  join(into, self.order.after);
  self.has_synchronised = true;
}

void acquire(const Epochs& from) {
  if (join(self.order.after, from)) self.has_synchronised = true;
}

void release(const void* object) {
  pass_gate(object, [](Epochs& epochs) { release(epochs); });
}

void acquire(const void* object) {
  pass_gate(object, [](const Epochs& epochs) { acquire(epochs); });
}

}  // namespace plenum::threads

void plenum_threads_start() {
  using namespace plenum::threads;
  static const Survey& survey = *new Survey;  // other threads may still ask it at exit
  tracker.survey = &survey;
}

const plenum::trace::ThreadOrder* plenum_threads_news() {
  using namespace plenum::threads;
  if (!self.has_synchronised) return nullptr;
  if (!self.is_numbered) self.order.number = tracker.numbered++ % most_threads;
  self.is_numbered = true;
  self.has_synchronised = false;
  self.order.epoch = ++tracker.epochs[self.order.number];
  self.order.is_incomplete = tracker.survey.load()->has_unseen_order();
  return &self.order;
}
