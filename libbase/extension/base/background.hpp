#pragma once

#include <pthread.h>

#include <csignal>
#include <thread>
#include <utility>

namespace plenum::inline base {

/// Starts a thread that the program's signal handlers never run on.
template <class F>
std::jthread start_thread(const char* name, F work) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::jthread thread(std::move(work));
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_setname_np(thread.native_handle(), name);
  return thread;
}

}  // namespace plenum::inline base
