#pragma once

// Vector clocks for a process's threads. They run inside pthread_mutex_lock, and signal handlers, so they neither
// allocate nor lock. Wherever they are inexact they see too much order, which can hide a race but never invents one.

#include "trace/record/trackers.hpp"

#include <dlfcn.h>

#include <atomic>

namespace plenum::threads {

using Epochs = trace::ThreadOrder::Epochs;

/// Whether a call from this address is to be tracked: the tracker has started, and the caller is the program. A
/// function that ends by unlocking an `object` may return straight to Plenum, so one that the program has just taken
/// counts too.
bool is_tracked(const void* caller, const void* object);

/// All that this thread has done so far comes before whatever a thread does after a later acquire.
void release(Epochs& into);
void acquire(const Epochs& from);
/// The same, through any object that threads synchronise on.
void release(const void* object);
void acquire(const void* object);

/// Around what is done once, such as a static's initialiser. Other threads find it done without a call, so if it has
/// had events they come before whatever any thread does next.
void begin_initialiser();
void end_initialiser();

/// The function that `own` hides. A static's guard could itself need a mutex.
template <auto own>
auto next_of(const char* name, const char* version = nullptr) {
  static constinit std::atomic<void*> known = nullptr;
  void* next = known.load(std::memory_order_relaxed);
  if (next == nullptr) {
    if (version != nullptr) next = dlvsym(RTLD_NEXT, name, version);
    if (next == nullptr) next = dlsym(RTLD_NEXT, name);
    // A library that was loaded for one plugin alone is not among the next ones.
    if (void* openmp = next == nullptr ? dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD) : nullptr)
      next = dlsym(openmp, name);
    known.store(next, std::memory_order_relaxed);
  }
  return reinterpret_cast<decltype(own)>(next);
}

/// Around a call that lets go of an object, takes it, or both.
class Synchronisation {
 public:
  enum Way { releases = 1, acquires = 2, both = 3 };

  Synchronisation(const void* caller, const void* object, Way way)
      : object_(is_tracked(caller, object) ? object : nullptr), way_(way) {
    if (object_ != nullptr && way != acquires) release(object_);
  }
  ~Synchronisation() {
    if (object_ != nullptr && way_ != releases) acquire(object_);
  }
  Synchronisation(const Synchronisation&) = delete;
  Synchronisation& operator=(const Synchronisation&) = delete;

 private:
  const void* object_;
  Way way_;
};

}  // namespace plenum::threads

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PLENUM_SYNCHRONISES(result, name, parameters, arguments, way, object)                            \
  extern "C" result name parameters {                                                                    \
    const plenum::threads::Synchronisation scope(__builtin_return_address(0), object,                    \
                                                 plenum::threads::Synchronisation::way);                 \
    return plenum::threads::next_of<name>(                                                               \
        #name, std::string_view(#name).starts_with("pthread_cond") ? "GLIBC_2.3.2" : nullptr) arguments; \
  }
// NOLINTEND(bugprone-macro-parentheses)
