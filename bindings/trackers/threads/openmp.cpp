// The calls that GCC makes of OpenMP's directives.

#include "threads/order.hpp"

#include <utility>

namespace plenum::threads {
namespace {

/// The threads of one parallel region. The addresses of its bytes name their gates.
struct Team {
  void (*body)(void*);
  void* data;
  char start = 0, end = 0;
  std::array<char, 2> barriers{};  // in turn, since a quick thread may reach the next while a slow one is still leaving
};
struct Member {
  Team* team = nullptr;
  unsigned barriers = 0;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local Member member;

void take_part(void* state) {
  Team& team = *static_cast<Team*>(state);
  const Member outer = std::exchange(member, {&team});
  acquire(&team.start);
  team.body(team.data);
  release(&team.end);
  member = outer;
}

template <class... Rest>
auto run_team(auto next, void (*body)(void*), void* data, Rest... rest) {
  Team team{body, data};
  release(&team.start);
  const Synchronisation scope(nullptr, &team.end, Synchronisation::acquires);
  return next(take_part, &team, rest...);
}

const void* next_barrier() { return member.team != nullptr ? &member.team->barriers[member.barriers++ % 2] : nullptr; }

/// For all that has no object of its own.
constexpr char any_section = 0;

}  // namespace
}  // namespace plenum::threads

using namespace plenum::threads;

#define PLENUM_PARALLEL(name, parameters, ...) \
  extern "C" void name parameters { run_team(next_of<name>(#name), body, data, __VA_ARGS__); }
#define PLENUM_CHUNKED_LOOP(schedule)                                                                              \
  PLENUM_PARALLEL(GOMP_parallel_loop_##schedule,                                                                   \
                  (void (*body)(void*), void* data, unsigned threads, long begin, long end, long step, long chunk, \
                   unsigned flags),                                                                                \
                  threads, begin, end, step, chunk, flags)
#define PLENUM_RUNTIME_LOOP(schedule)                                                                                \
  PLENUM_PARALLEL(                                                                                                   \
      GOMP_parallel_loop_##schedule,                                                                                 \
      (void (*body)(void*), void* data, unsigned threads, long begin, long end, long step, unsigned flags), threads, \
      begin, end, step, flags)
#define PLENUM_LOCKS(suffix)                                                        \
  PLENUM_SYNCHRONISES(void, omp_set_##suffix, (void* lock), (lock), acquires, lock) \
  PLENUM_SYNCHRONISES(int, omp_test_##suffix, (void* lock), (lock), acquires, lock) \
  PLENUM_SYNCHRONISES(void, omp_unset_##suffix, (void* lock), (lock), releases, lock)

// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
PLENUM_PARALLEL(GOMP_parallel, (void (*body)(void*), void* data, unsigned threads, unsigned flags), threads, flags)
PLENUM_PARALLEL(GOMP_parallel_sections,
                (void (*body)(void*), void* data, unsigned threads, unsigned sections, unsigned flags),
                threads, sections, flags)
PLENUM_CHUNKED_LOOP(static)
PLENUM_CHUNKED_LOOP(dynamic)
PLENUM_CHUNKED_LOOP(guided)
PLENUM_CHUNKED_LOOP(nonmonotonic_dynamic)
PLENUM_CHUNKED_LOOP(nonmonotonic_guided)
PLENUM_RUNTIME_LOOP(runtime)
PLENUM_RUNTIME_LOOP(nonmonotonic_runtime)
PLENUM_RUNTIME_LOOP(maybe_nonmonotonic_runtime)

PLENUM_SYNCHRONISES(void, GOMP_barrier, (), (), both, next_barrier())
PLENUM_SYNCHRONISES(void, GOMP_loop_end, (), (), both, next_barrier())
PLENUM_SYNCHRONISES(void, GOMP_sections_end, (), (), both, next_barrier())
PLENUM_SYNCHRONISES(bool, GOMP_barrier_cancel, (), (), both, next_barrier())
PLENUM_SYNCHRONISES(bool, GOMP_loop_end_cancel, (), (), both, next_barrier())
PLENUM_SYNCHRONISES(bool, GOMP_sections_end_cancel, (), (), both, next_barrier())

PLENUM_SYNCHRONISES(void*, GOMP_single_copy_start, (), (), both, &any_section)
PLENUM_SYNCHRONISES(void, GOMP_single_copy_end, (void* data), (data), both, &any_section)
PLENUM_SYNCHRONISES(void, GOMP_critical_start, (), (), acquires, &any_section)
PLENUM_SYNCHRONISES(void, GOMP_critical_end, (), (), releases, &any_section)
PLENUM_SYNCHRONISES(void, GOMP_ordered_start, (), (), acquires, &any_section)
PLENUM_SYNCHRONISES(void, GOMP_ordered_end, (), (), releases, &any_section)
PLENUM_SYNCHRONISES(void, GOMP_critical_name_start, (void** name), (name), acquires, name)
PLENUM_SYNCHRONISES(void, GOMP_critical_name_end, (void** name), (name), releases, name)
PLENUM_LOCKS(lock)
PLENUM_LOCKS(lock_)
PLENUM_LOCKS(nest_lock)
PLENUM_LOCKS(nest_lock_)
// clang-format on
// NOLINTEND(readability-identifier-naming)
