#include "threads/order.hpp"

#include "threads/survey.hpp"

#include <algorithm>
#include <utility>

namespace plenum::threads {
namespace {

constexpr std::uint32_t most_threads = trace::ThreadOrder::most_threads;

/// Stands for every object whose address has its hash.
using Gate = std::array<std::atomic<std::uint32_t>, most_threads>;

/// The calls that it watches take no context, so a process has one.
struct Tracker {
  std::atomic<const Survey*> survey = nullptr;  // once it has started
  std::atomic<std::uint32_t> numbered = 0;
  std::array<std::atomic<std::uint32_t>, most_threads> epochs{};
  std::array<Gate, 4093> gates{};
  std::atomic<std::uint32_t> initialisers = 0;  // that have had events
};
constinit Tracker tracker;

struct Self {
  trace::ThreadOrder order;
  bool is_numbered = false;  // from its first event on
  bool has_synchronised = true;
  std::array<const void*, 8> taken{};  // the last few objects that it has acquired
  std::size_t acquires = 0;
  std::uint32_t initialisers_seen = 0, initialising = 0, epoch_before_initialiser = 0;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local Self self;

std::uint32_t threads_so_far() { return std::min(tracker.numbered.load(), most_threads); }

Gate& gate_for(const void* object) {
  return tracker.gates[reinterpret_cast<std::uintptr_t>(object) % tracker.gates.size()];
}

const Epochs& end_epoch() {
  if (self.is_numbered) self.order.after[self.order.number] = tracker.epochs[self.order.number].load();
  self.has_synchronised = true;
  return self.order.after;
}

void learn(const auto& epochs) {
  for (std::uint32_t i = 0, end = threads_so_far(); i < end; ++i) {
    const std::uint32_t epoch = epochs[i];
    if (epoch <= self.order.after[i]) continue;
    self.order.after[i] = epoch;
    self.has_synchronised = true;
  }
}

}  // namespace

bool is_tracked(const void* caller, const void* object) {
  const Survey* survey = tracker.survey.load(std::memory_order_acquire);
  return survey != nullptr && (!survey->is_plumbing(caller) || std::ranges::count(self.taken, object) > 0);
}

void release(Epochs& into) { into = end_epoch(); }

void acquire(const Epochs& from) { learn(from); }

void release(const void* object) {
  const Epochs& own = end_epoch();
  Gate& gate = gate_for(object);
  for (std::uint32_t i = 0, end = threads_so_far(); i < end; ++i) {
    for (std::uint32_t known = gate[i]; known < own[i] && !gate[i].compare_exchange_weak(known, own[i]);) {
    }
  }
}

void acquire(const void* object) {
  if (std::ranges::count(self.taken, object) == 0) self.taken[self.acquires++ % self.taken.size()] = object;
  learn(gate_for(object));
}

void begin_initialiser() {
  if (self.initialising++ > 0) return;
  self.epoch_before_initialiser = self.order.epoch;
  self.has_synchronised = true;
}

void end_initialiser() {
  --self.initialising;
  if (self.order.epoch == self.epoch_before_initialiser) return;
  release(&tracker.initialisers);
  ++tracker.initialisers;
}

}  // namespace plenum::threads

void plenum_threads_start() {
  using namespace plenum::threads;
  static const Survey& survey = *new Survey;  // other threads may still ask it at exit
  tracker.survey = &survey;
}

const plenum::trace::ThreadOrder* plenum_threads_news() {
  using namespace plenum::threads;
  if (const std::uint32_t now = tracker.initialisers; now != std::exchange(self.initialisers_seen, now))
    acquire(&tracker.initialisers);
  if (!self.has_synchronised) return nullptr;
  if (!self.is_numbered) self.order.number = tracker.numbered++ % most_threads;
  self.is_numbered = true;
  self.has_synchronised = false;
  self.order.epoch = ++tracker.epochs[self.order.number];
  self.order.unseen = tracker.survey.load()->unseen_order();
  return &self.order;
}
